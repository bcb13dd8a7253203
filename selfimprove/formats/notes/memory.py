"""MEMORY.md: each list item, row or paragraph is a fact, filed by the headings above it."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import unquote

from selfimprove.core import limits
from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import Category
from selfimprove.formats.notes import boilerplate, labels, outline, tables
from selfimprove.formats.notes.builder import TEMPLATE
from selfimprove.formats.notes.markdown import INSTRUCTIONS
from selfimprove.formats.notes.outline import Line, Section
from selfimprove.formats.notes.records import Fact, Format, Reading

_CATEGORIES = {
    Category.RULES: r"rule|convention|constraint|polic|never|always|lesson|security|规则|規則|教训",
    Category.BEHAVIORS: r"prefer|behavio|habit|style|pattern|workflow|feedback|偏好|习惯",
    Category.FINANCE: r"financ|budget|money|billing|财务",
    Category.RESEARCH: r"research|reference|reading|研究",
    Category.BOND: r"bond|\buser\b|people|family|identity|human|owner|about me|用户",
    Category.PROJECTS: r"project|项目",
}
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s++|(?<=[。！？；])|\n")
_TOPIC_LENGTH = 60
_POINTER = re.compile(r"(?:[^\[\n]{1,62}: )?\**\[[^\]]++\]\((?:\./)?((?:[\w. -]|%20)+\.md)\)")


def read(root: Section, reading: Reading) -> None:
    """Add a fact for each statement in a memory file."""
    _visit(root, None, reading)


def drop_pointers(readings: list[Reading]) -> None:
    """Drop an index's lines that point to a file that was read too, and report the others."""
    paths = {PurePosixPath(one.path) for one in readings if one.format}
    for index in (one for one in readings if one.format is Format.MEMORY):
        kept = []
        for record in index.records:
            pointer = _POINTER.match(record.text) if isinstance(record, Fact) else None
            if pointer and PurePosixPath(index.path).with_name(unquote(pointer[1])) in paths:
                continue
            if pointer:
                index.skip(record.line, f"{pointer[1]} is not here. Only this line was imported.")
            kept.append(record)
        index.records = kept


def add(fact: Fact, reading: Reading, topic: str = "") -> None:
    """Add a fact, or several if its text has to be cut between sentences."""
    prefix = f"{redact(topic)}: " if topic else ""
    text = redact(prefix + fact.text).removeprefix(prefix)
    room = limits.MEMORY_LENGTH - len(prefix)
    for piece in [text] if len(text) <= room else _pieces(text, room):
        if len(piece) <= room:
            reading.add(replace(fact, text=prefix + piece))
        else:
            reading.skip(
                fact.line,
                f"A memory entry holds {limits.MEMORY_LENGTH} characters at most, and one "
                f"sentence here has {len(piece):,}. Split it.",
            )


def _visit(section: Section, above: Category | None, reading: Reading) -> None:
    """Add the facts in a section and its subsections, in the category that headings give."""
    if section.level > 1 and boilerplate.is_instructions(section.heading) and _is_aside(section):
        reading.skip(section.number, INSTRUCTIONS)
        return
    named = (
        one
        for one, words in _CATEGORIES.items()
        if re.search(words, section.heading, re.IGNORECASE)
    )
    category = next(named, above) if section.level > 1 else None
    # "Port 5433" means nothing without the "Staging database" that it stood under.
    topic = section.heading.strip("*: ") if section.level > 1 else ""
    if len(topic) > _TOPIC_LENGTH:
        add(Fact(line=section.number, text=topic, category=category), reading)
        topic = ""
    for line, text, is_prose in sorted(_statements(section.lines)):
        if boilerplate.is_blank(text):
            reading.skip(line, TEMPLATE)
        elif is_prose and section.level <= 1 and section.children:
            reading.skip(line, "The file's introduction, not an entry.")
        else:
            add(Fact(line=line, text=text, category=category), reading, topic)
    for child in section.children:
        _visit(child, category, reading)


def _is_aside(section: Section) -> bool:
    """Check whether a section is about the file. "Structure" may be about the project."""
    return bool({"how", "template", "format", "contents"} & set(labels.words(section.heading)))


def _statements(lines: list[Line]) -> Iterator[tuple[int, str, bool]]:
    """Yield each statement with its line, and whether it is a paragraph."""
    items, others = outline.items(lines)
    yield from ((item[0].number, outline.text_of(item), False) for item in items)
    for is_table, run in groupby(others, key=tables.is_row):
        if is_table:
            for row in list(run)[2:]:
                yield row.number, " | ".join(filter(None, tables.cells(row))), False
        else:
            for paragraph in outline.paragraphs(list(run)):
                yield paragraph[0].number, outline.text_of(paragraph), True


def _pieces(text: str, room: int) -> list[str]:
    """Cut a text between sentences into pieces that fit the room."""
    pieces = [""]
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        if pieces[-1] and len(pieces[-1]) + len(sentence) >= room:
            pieces.append("")
        pieces[-1] = f"{pieces[-1]} {sentence}".lstrip()
    return pieces
