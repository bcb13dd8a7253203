"""learnings.jsonl: keenlycat's records, broken ones too, and the other schemas at that path."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from selfimprove.core.redaction import redact
from selfimprove.core.text import scrub
from selfimprove.formats.notes import fields, labels
from selfimprove.formats.notes.builder import NoteBuilder, Place
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.labels import Role

_KEENLYCAT = "timestamp type severity context issue correction lesson tags taskSlug".split()  # noqa: SIM905
_KEY = re.compile(r'[{,]\s*+"(\w++)"\s*+:\s*+')
_LAST_KEY = re.compile(r'"taskSlug"\s*+:\s*+"[^"]*+"\s*+\}\s*+$')
_GAP = re.compile(r"[\s\[\],]+")
_OPENS_RECORD = re.compile(r'\s*+\{\s*+"timestamp"')
# What auto-capture-error.sh writes for every failure.
_FILLER = re.compile(r"Review error and fix|Command '.*' failed, review error message for details")
_RECOGNITION_RECORDS = 20
_decoder = json.JSONDecoder(strict=False)


def is_notes(text: str) -> bool:
    """Tell notes from other JSON lines, such as a transcript, by their keys."""
    for _, (line, source) in zip(range(_RECOGNITION_RECORDS), _sources(text), strict=False):
        found = _fields(_parse(source) or {}, line)
        said, roles = fields.roles(found), {one.role for one in found}
        if Role.LESSON in said or (len(said - {Role.SUMMARY}) > 1 and Role.DATE in roles):
            return True
    return False


def read(text: str, builder: NoteBuilder) -> None:
    """Add a note for each record, and report the lines that cannot be read."""
    for line, source in _sources(text):
        if (record := _parse(source)) is None:
            if not source.startswith(("#", "//")):
                builder.reading.skip(line, "Not a JSON object, and too broken to rescue.")
        elif fields.roles(found := _fields(record, line)):
            kept = [one for one in found if not _FILLER.fullmatch(one.text)]
            source_id = redact(_text(record.get("id")))
            builder.add(
                Place(line, source_id=source_id, is_literal="taskslug" in map(labels.key, record)),
                kept,
            )
        else:
            builder.reading.skip(line, "A record with no context, issue, lesson or title.")


def _sources(text: str) -> Iterator[tuple[int, str]]:
    """Yield each record's text with its first line. A broken one may span several."""
    start, held = 0, list[str]()
    for number, line in enumerate(text.split("\n"), 1):
        if held and _begins_another(line, held):
            yield start, "\n".join(held).strip()
            held = []
        if held:
            held.append(line)
        elif whole := _whole_records(line):
            yield from ((number, source) for source in whole)
        elif line.lstrip().startswith("{"):
            start, held = number, [line]
        elif line.strip(" \t[],"):
            yield number, line.strip()
    if held:
        yield start, "\n".join(held).strip()


def _whole_records(line: str) -> list[str]:
    """Split a line into whole records. It may be an array, or lack a newline."""
    sources, at = [], 0
    while (at := _gap_end(line, at)) < len(line):
        try:
            record, end = _decoder.raw_decode(line, at)
        except (ValueError, RecursionError):
            return []
        if not isinstance(record, dict):
            return []
        sources.append(line[at:end])
        at = end
    return sources


def _gap_end(line: str, at: int) -> int:
    """Return the position after the gap between two records."""
    gap = _GAP.match(line, at)
    return gap.end() if gap else at


def _begins_another(line: str, held: list[str]) -> bool:
    """Check whether a line starts a record, and is not JSON that a broken one quotes."""
    if _LAST_KEY.search(held[-1]) or _OPENS_RECORD.match(line):
        return True
    if line.strip() == "{":
        return held[0] == line
    opens_alike = line.startswith('{"') and line.partition(":")[0] == held[0].partition(":")[0]
    return opens_alike or len(fields.roles(_fields(_whole(line) or {}, 0))) > 1


def _whole(source: str) -> dict[str, object] | None:
    """Parse a text as one JSON object, or return None if it is not one."""
    with suppress(ValueError, RecursionError):
        record, end = _decoder.raw_decode(source := source.strip())
        if isinstance(record, dict) and not source[end:].strip(" \n,]"):
            return record
    return None


def _parse(source: str) -> dict[str, object] | None:
    """Parse a record, rescuing it if it is broken."""
    return record if (record := _whole(source)) is not None else _rescue(source)


def _rescue(source: str) -> dict[str, object] | None:
    """Read a broken record by cutting it at its keys.

    One that breaks off is not rescued: half a lesson can mislead.
    """
    keys: dict[str, re.Match[str]] = {}
    # keenlycat's script escapes nothing, but it writes the same keys in the same order.
    expected = _KEENLYCAT if _OPENS_RECORD.match(source) else None
    for key in _KEY.finditer(source):
        if expected is None:
            keys.setdefault(key[1], key)
        elif key[1] in expected:
            keys[key[1]], expected = key, expected[expected.index(key[1]) + 1 :]
    if len(keys) < 2 or not source.endswith("}"):
        return None
    ends = [*(key.start() for key in keys.values()), len(source) - 1][1:]
    return {
        name: source[key.end() : end].strip(" \n,").removeprefix('"').removesuffix('"')
        for (name, key), end in zip(keys.items(), ends, strict=True)
    }


def _fields(record: dict[str, object], line: int) -> list[Field]:
    """Turn a record's members into labelled fields."""
    found = []
    for name, value in record.items():
        if name == "extras" and (pairs := _pairs(value)) is not None:
            found += [Field(label, text, line) for label, text in pairs]
        elif name != "id" and (text := _text(value)):
            found.append(Field(name, text, line, labels.role_of(name)))
    return found


def _pairs(value: object) -> list[tuple[str, str]] | None:
    """Return a list of name and text pairs, or None if the value is not one."""
    if isinstance(value, list) and all(isinstance(one, list) and len(one) == 2 for one in value):
        return [(_text(name), _text(text)) for name, text in value]
    return None


def _text(value: object) -> str:
    if isinstance(value, str):
        return scrub(value).strip()
    return "" if value in (None, [], {}) else json.dumps(value, ensure_ascii=False)
