"""The way in for every format: which one a file is in, and what it holds."""

import re
from pathlib import PurePosixPath

from selfimprove.core import limits, synced
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import LearningType
from selfimprove.formats.notes import (
    cyber_bye,
    dates,
    instructions,
    jsonl,
    markdown,
    memory,
    outline,
    self_review,
    topics,
)
from selfimprove.formats.notes.builder import NoteBuilder
from selfimprove.formats.notes.recognition import is_named, recognise
from selfimprove.formats.notes.records import Allowance, Format, Reading, Skipped

_LIST_ITEM = re.compile(rf"^{outline.BULLET.pattern}", re.MULTILINE)
_KINDS = {
    LearningType.ERROR: r"errors?\b|错误",
    LearningType.REQUEST: r"feature.requests?\b|功能",
    LearningType.CORRECTION: r"corrections?\b",
}


def read_bytes(
    path: str,
    content: bytes,
    *,
    chosen: bool = True,
    beside_index: bool = False,
    allowance: Allowance | None = None,
) -> Reading:
    """Read a UTF-8 file. Only keenlycat's may be damaged, as it cuts characters in the middle."""
    text = content.decode(errors="replace")
    if b"\0" in content[:100]:
        reason = "It is UTF-16, or not text. Save it as UTF-8."
        return (
            unread(path, 1, reason) if chosen or beside_index or is_named(path) else Reading(path)
        )
    reading = read(path, text, chosen=chosen, beside_index=beside_index, allowance=allowance)
    if reading.format is None or "\ufffd" not in text:
        return reading
    for number, line in enumerate(content.split(b"\n"), 1):
        if line.decode(errors="ignore").encode() != line:
            if reading.format is not Format.JSONL:
                return unread(path, number, "This line is not UTF-8. Save the file as UTF-8.")
            reading.skip(number, "Bytes that are not UTF-8. The record was read without them.")
    return reading


def read(
    path: str,
    text: str,
    *,
    chosen: bool = True,
    beside_index: bool = False,
    allowance: Allowance | None = None,
) -> Reading:
    """Read a file's entries. One that was not `chosen` by name has to show that it holds notes.

    Any file `beside_index`, which is a memory folder's MEMORY.md, does.
    """
    text = scrub(text.removeprefix("\ufeff"))
    if not path.endswith((".json", ".jsonl")):
        text = synced.without_block(text)
    found = recognise(path, text, chosen=chosen, beside_index=beside_index)
    reading = Reading(path, found, allowance=allowance or Allowance())
    if reading.format in (None, Format.FULL, Format.SUMMARY):
        if text.strip() and reading.format is None and (chosen or is_named(path)):
            reading.skip(0, "Not notes in any format that can be imported.")
        return reading
    reading.allowance.spend(lines=text.count("\n"))
    reading.allowance.spend(list_items=len(_LIST_ITEM.findall(text)))
    spaced = text.replace("\xa0", " ")  # rules get pasted from web pages
    builder = NoteBuilder(reading, dates.Calendar(text))
    match reading.format:
        case Format.JSONL:
            jsonl.read(text, builder)
        case Format.CYBER_BYE:
            cyber_bye.read(outline.parse(text), text, builder)
        case Format.SELF_REVIEW:
            self_review.read(outline.parse(text), builder)
        case Format.MEMORY:
            memory.read(outline.parse(text), reading)
        case Format.TOPIC:
            topics.read(outline.parse(spaced), spaced, reading)
        case Format.INSTRUCTIONS:
            instructions.read(outline.parse(spaced), spaced, reading)
        case _:
            root = outline.parse(text)
            markdown.read(root, builder, _kind(path, root))
    reading.records.sort(key=lambda record: record.line)
    reading.skipped.sort(key=lambda skipped: skipped.line)
    return reading


def together(readings: list[Reading]) -> list[Reading]:
    """Join the entries that are spread over several files."""
    cyber_bye.fold([one for one in readings if one.format is Format.CYBER_BYE])
    memory.drop_pointers(readings)
    return readings


def unread(path: str, line: int, reason: str) -> Reading:
    """Build the result for a file that could not be read, with the reason."""
    return Reading(path, skipped=[Skipped(path, line, reason)])


def too_large(size: int) -> str:
    """Word the reason for skipping a file that is over the size limit."""
    return f"It has {size:,} bytes, and the limit is {limits.IMPORT_FILE_BYTES:,}. Split it."


def _kind(path: str, root: outline.Section) -> LearningType | None:
    """Guess the type of a file's entries from its name or its title."""
    names = [PurePosixPath(path).name, *(one.heading for one in root.children if one.level == 1)]
    kinds = (
        kind
        for name in names
        for kind, words in _KINDS.items()
        if re.match(words, name, re.IGNORECASE)
    )
    return next(kinds, None)
