"""Cutting an entry's lines into labelled fields."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from selfimprove.formats.notes import labels, outline, quoting
from selfimprove.formats.notes.labels import CONTENT, Role
from selfimprove.formats.notes.outline import Line, Section

_LABEL = re.compile(
    r" {0,3}(?P<bullet>[-*+] ++)?(?:[^\w\s*`>|#\[(\"'-]{1,3} *+)?"
    r"(?:(?P<mark>\*\*|__)(?P<bold>[^*:：\n]{1,60}?)(?:[:：] ?(?P=mark)|(?P=mark) ?[:：])"
    r"|(?P<plain>[^\W_][\w /()-]{0,39}+)(?::(?=\s|$|[^\x00-\x7f])|：)"
    r"|\*\*(?P<alone>[^*:：\n]{1,40})\*\*$)[ \t]*+"
)
_NEXT_ON_THE_LINE = re.compile(r" [|·] (?=\*\*[^*]{1,30}(?:\*\*:|:\*\*))")
_EXTRA = re.compile(r"extra: ?", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    """Text that has no label has no name."""

    name: str
    text: str
    line: int
    role: Role | None = None
    is_extra: bool = False  # our own export says so


def split(lines: Sequence[Line], *, any_name: bool = False) -> list[Field]:
    """Cut lines into fields. Unless `any_name`, a label has to be known or bold."""
    runs: list[tuple[Field, list[Line]]] = []
    for line in _one_label_each(lines):
        if label := _label(line, any_name):
            runs.append((label, [line._replace(text=label.text)]))
        elif runs and not _is_complete(*runs[-1], line):
            runs[-1][1].append(line)
        elif line.text and not line.is_rule:
            runs.append((Field("", "", line.number), [line]))
    return [replace(label, text=value(run)) for label, run in runs]


def of_entry(entry: Section) -> list[Field]:
    """List the fields of an entry's own lines, and then of its subsections."""
    return [*split(entry.lines), *(one for part in entry.children for one in of_part(part))]


def of_part(part: Section) -> list[Field]:
    """List the fields of one subsection of an entry."""
    name, role = part.heading.strip("*:： "), labels.role_of(part.heading)
    whole = Field(name, quoting.restore(outline.text_of(part.all_lines())), part.number, role)
    if extra := _EXTRA.match(part.heading):
        return [replace(whole, name=part.heading[extra.end() :], role=None, is_extra=True)]
    if role is Role.METADATA:
        return split(part.lines, any_name=True) + of_entry(replace(part, lines=[]))
    if role is Role.RESOLUTION:
        return [replace(whole, text=""), *map(_in_resolution, split(part.all_lines()))]
    inner = [] if role else of_entry(part)
    if not any(one.role in CONTENT for one in inner):
        return [whole]
    # One of several points under one entry: each of its texts says which point it belongs to.
    return [
        replace(one, text=f"{name}: {one.text}") if one.name else replace(one, name=name)
        for one in inner
    ]


def value(run: Sequence[Line]) -> str:
    """Join a field's lines. Only a text that starts below its label is unquoted."""
    text = outline.text_of(run)
    return text if run and run[0].text else quoting.restore(text)


def roles(found: Sequence[Field]) -> set[Role]:
    """Return the roles of the fields that hold content."""
    return {one.role for one in found if one.role in CONTENT}


def groups(found: Sequence[Field]) -> list[list[Field]]:
    """Group fields into entries that have no headings: the first label begins each."""
    first = next((one for one in found if one.role), None)
    grouped: list[list[Field]] = [[]]
    for one in found:
        if first and one is not first and one.name == first.name and roles(grouped[-1]):
            grouped.append([])
        grouped[-1].append(one)
    return grouped


def _label(line: Line, any_name: bool) -> Field | None:
    """Read a line's opening label as a field, or return None if it has none."""
    if line.is_code or not (match := _LABEL.match(line.text)):
        return None
    name = (match["bold"] or match["plain"] or match["alone"]).strip()
    is_marked = match["bold"] or (match["bullet"] and match["plain"])
    role = labels.likely_role(name) if is_marked and not any_name else labels.role_of(name)
    if role or match["bold"] or (any_name and match["plain"]):
        return Field(name, line.text[match.end() :], line.number, role)
    return None


def _one_label_each(lines: Sequence[Line]) -> Iterator[Line]:
    """Split the lines that hold several bold labels."""
    for line in lines:
        if line.is_code or not line.text.startswith("**"):
            yield line
        else:
            yield from (line._replace(text=part) for part in _NEXT_ON_THE_LINE.split(line.text))


def _is_complete(label: Field, run: list[Line], following: Line) -> bool:
    """Check whether a field has ended. A status or a date takes one line."""
    is_short = label.role is not None and label.role not in {*CONTENT, Role.RESOLUTION}
    return is_short and bool(run[0].text) and not following.text.startswith(" ")


def _in_resolution(one: Field) -> Field:
    """Give a field its role within a "Resolution" section."""
    if labels.key(one.name) in ("", "notes", "note") or one.role is Role.CORRECTION:
        return replace(one, role=Role.CORRECTION)
    return one if one.role in (Role.LESSON, Role.CAUSE) else replace(one, role=None)
