"""self-review.md: a miss and its fix, under hopyky's headings or as TAG, MISS and FIX lines."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator
from dataclasses import replace

from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import LearningType
from selfimprove.formats.notes import boilerplate, fields, headings, labels, outline
from selfimprove.formats.notes.builder import TEMPLATE, NoteBuilder, Place, headline
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.labels import Role
from selfimprove.formats.notes.markdown import INSTRUCTIONS, STRAY
from selfimprove.formats.notes.outline import Line, Section

_MISS = re.compile(
    r"^(?:\W{0,8}(?i:miss)|.{0,80}\bTAG\b.{0,80}\b(?:MISS|HIT)|\W{0,8}HIT)\**+ ?[:：]", re.MULTILINE
)
_NEXT_LABEL = re.compile(r"[ |]++(?=\**+(?:TAG|MISS|FIX|HIT|KEEP)\**+:)")
_LABELLED = re.compile(r"\b(?:tag|miss|hit)\**+ ?[:：]", re.IGNORECASE)
# What happened, and what to do about it. A hit is a miss's opposite.
_EVENTS, _ADVICE = ("miss", "hit"), ("fix", "keep")


def recognises(text: str) -> bool:
    """Say whether a text is a self-review log.

    A file of lessons in which one entry has a miss is none.
    """
    if not _MISS.search(text):
        return False
    sections = list(outline.parse(text).walk())
    lines = (line for section in sections for line in section.lines if not line.is_code)
    misses = sum(_MISS.match(line.text) is not None for line in lines)
    return 3 * misses >= max(1, sum(section.level > 1 for section in sections))


def read(root: Section, builder: NoteBuilder) -> None:
    """Add a note for each miss and its fix."""
    place = Place(1)
    for section in root.walk():
        heading = headings.parse(section.heading)
        if not heading.date and section.level > 1 and boilerplate.is_instructions(section.heading):
            builder.reading.skip(section.number, INSTRUCTIONS)
            continue
        if boilerplate.is_template(section.heading):
            builder.reading.skip(section.number, TEMPLATE)
            continue
        place = _under(section, heading, place)
        is_preamble = section.level <= 1
        for date, lines in _dated_runs(section.lines):
            place = replace(place, date=date or place.date)
            for group in _groups(fields.split(lines)):
                if fields.roles(group) or (heading.title and not is_preamble and not place.tags):
                    _add(group, replace(place, line=group[0].line), heading.title, builder)
                elif not is_preamble or date:
                    builder.reading.skip(group[0].line, STRAY)


def _under(section: Section, heading: headings.Heading, above: Place) -> Place:
    """Work out an entry's place. Its tag follows the time, or is a heading of its own."""
    date = heading.date or (above.date.partition(" ")[0] if heading.clock else above.date)
    tag = re.sub(r"^tag\W+", "", heading.title, flags=re.IGNORECASE)
    is_tag = tag and ("|" in section.heading or tag != heading.title)
    date = f"{date} {heading.clock}".strip() if date else ""
    return replace(above, date=date, tags=(tag,) if is_tag else ())


def _dated_runs(lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    """Yield the lines after each "[ 2026-01-29 ]", with one label to a line."""
    date, run = "", list[Line]()
    for line in lines:
        start, rest = headings.take_start(line.text.removeprefix("- "))
        is_alone = not rest or _LABELLED.search(rest)
        if start.date and is_alone and not line.is_code:
            yield date, run
            date, run, line = start.date, [], line._replace(text=rest)
        parts = [line.text] if line.is_code else _NEXT_LABEL.split(line.text)
        run += [line._replace(text=part) for part in parts if part not in ("-", "*")]
    yield date, run


def _groups(found: list[Field]) -> list[list[Field]]:
    """Group fields into entries. A second miss begins another, as does the first label."""
    groups: list[list[Field]] = []
    opener, has_event = "", False
    for one in found:
        name = labels.key(one.name)
        if not groups or (name and not opener) or (has_event and name in (opener, *_EVENTS)):
            groups.append([])
            opener, has_event = name, False
        groups[-1].append(one)
        has_event |= name in _EVENTS
    return groups


def _add(group: list[Field], place: Place, title: str, builder: NoteBuilder) -> None:
    """Add an entry, with the miss as its title and the fix as its lesson."""
    events = [one for one in group if labels.key(one.name) in _EVENTS]
    others = [
        replace(one, role=Role.LESSON) if labels.key(one.name) in _ADVICE else one
        for one in group
        if one not in events
    ]
    if not events:
        builder.add(replace(place, title=title, type=None), group)
    elif boilerplate.is_blank(events[0].text):
        builder.reading.skip(place.line, TEMPLATE)
    else:
        kind = LearningType.SUCCESS if labels.key(events[0].name) == "hit" else LearningType.ERROR
        builder.add(
            replace(place, title=headline(redact(events[0].text)), type=kind), events + others
        )
