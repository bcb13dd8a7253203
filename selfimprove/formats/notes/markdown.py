"""Finding the entries of a Markdown file, whether they have ids or no schema at all.

An entry is a heading, a list item, a row of a table or a run of labels. Any other heading only
groups entries, and may give them its date.
"""
# ruff: noqa: RUF001

import re
from collections.abc import Sequence
from dataclasses import replace

from selfimprove.core.vocabulary import LearningType
from selfimprove.formats.notes import boilerplate, fields, headings, labels, outline, tables, values
from selfimprove.formats.notes.builder import TEMPLATE, NoteBuilder, Place
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.headings import Heading
from selfimprove.formats.notes.labels import CONTENT, Role
from selfimprove.formats.notes.outline import Line, Section
from selfimprove.formats.notes.records import Format

INSTRUCTIONS = "Instructions for the file, not an entry."
SECTION_OF_INSTRUCTIONS = f"{INSTRUCTIONS} If it is one, add a date to its heading."
INTRODUCTION = "Text under the title. If it is an entry, give it a heading or a date."
STRAY = "Text that belongs to no entry."

_BOLD_TITLE = re.compile(r"\*\*(?P<title>[^*]{3,200})\*\*[\s:：.–—-]*+")
_FENCED_ENTRY = re.compile(r"#{2,4} \[(?:LRN|ERR|FEAT)-\d")
_TOPIC_WORDS = 3
_FIXED_TYPES = (LearningType.ERROR, LearningType.REQUEST)
_COLLECTIONS = {"lessons", "learnings", "patterns", "rules", "mistakes", "gotchas", "entries"}


def read(root: Section, builder: NoteBuilder, kind: LearningType | None) -> None:
    """Add a Markdown file's entries. `kind` is what the file as a whole is about."""
    _Finder(root, builder).visit(root, Place(1, type=kind))
    for line in (line for section in root.walk() for line in section.lines if line.is_code):
        if _FENCED_ENTRY.match(line.text):
            builder.reading.skip(line.number, "An entry inside a code fence counts as an example.")


class _Finder:
    def __init__(self, root: Section, builder: NoteBuilder) -> None:
        self.builder, self.skip = builder, builder.reading.skip
        self.headings = {
            one.number: headings.parse(one.heading) for one in root.walk() if one.level
        }
        dated = [one for one in root.walk() if self.heading(one).date and self.heading(one).title]
        # "2026-03-04: Release" is an entry with parts in one file, and a day of entries in another.
        self.dates_group = 2 * sum(map(self._only_groups, dated)) > len(dated)

    def heading(self, section: Section) -> Heading:
        return self.headings[section.number] if section.level else Heading("")

    def visit(self, section: Section, above: Place) -> None:
        """Read a section as one entry or as a group of entries, or skip it as boilerplate."""
        heading = self.heading(section)
        date = f"{heading.date or above.date} {heading.clock}".strip()
        place = replace(
            above,
            line=section.number,
            title=heading.title,
            source_id=heading.source_id,
            date=date if heading.date or above.date else "",
            type=heading.type or above.type,
        )
        if boilerplate.is_template(section.heading):
            self._skip_section(section, TEMPLATE, above)
        elif section.level > 1 and self._is_instructions(section):
            self._skip_section(section, SECTION_OF_INSTRUCTIONS, above)
        elif heading.source_id or self._is_entry(section):
            self._entry(section, place, above)
        else:
            self._group(section, replace(place, title=""))

    def _is_instructions(self, section: Section) -> bool:
        return boilerplate.is_instructions(section.heading) and not self._is_marked(section)

    def _is_marked(self, section: Section) -> bool:
        """Say whether a section's heading has an id or a date."""
        heading = self.heading(section)
        return bool(heading.source_id or heading.date)

    def _skip_section(self, section: Section, reason: str, above: Place) -> None:
        """Skip a template or instructions, but read the real entries added below them."""
        self.skip(section.number, reason)
        is_example = "example" in section.heading.casefold() or "示例" in section.heading
        for child in section.children[is_example:]:
            if self._is_marked(child):
                self.visit(child, above)

    def _is_entry(self, section: Section) -> bool:
        heading, parts = self.heading(section), section.children
        if not section.level or any(map(self._is_marked, parts)):
            return False
        named = [part for part in parts if labels.role_of(part.heading)]
        roles = {labels.role_of(part.heading) for part in named if not _is_collection(part.heading)}
        if section.level == 1:
            return len(roles) > 1 and 2 * len(named) > len(parts)
        if len(roles) > 1 or (named and len(named) == len(parts) and heading.title):
            return True
        if heading.date and heading.title:
            return not (self.dates_group and self._only_groups(section))
        if heading.clock or (heading.is_numbered and not parts):
            return True
        return bool(heading.title) and not parts and not _is_list_of_entries(section)

    def _only_groups(self, section: Section) -> bool:
        """Say whether a section has no fields of its own, only subsections that are entries."""
        parts = section.children
        return (
            bool(parts)
            and not fields.roles(fields.split(section.lines))
            and not any(labels.role_of(part.heading) for part in parts)
            and all(
                self.heading(part).is_numbered or fields.roles(fields.of_entry(part))
                for part in parts
            )
        )

    def _entry(self, section: Section, place: Place, above: Place) -> None:
        """Add a section as an entry, then visit the subsections that have ids of their own."""
        others = [part for part in section.children if self.heading(part).source_id]
        parts = [part for part in section.children if not self.heading(part).source_id]
        found = fields.of_entry(replace(section, children=parts))
        if self.heading(section).is_numbered:
            self.builder.add(place, found)
        elif any(one.text for one in found) or self._is_marked(section):
            self._add(*_with_label(place, found))
        for other in others:
            self.visit(other, above)

    def _add(self, place: Place, found: list[Field]) -> None:
        """Add an entry. Where entries have ids, text with no id, date or label is skipped."""
        has_ids = self.builder.reading.format is Format.DOT_LEARNINGS
        if has_ids and not (place.source_id or place.date or fields.roles(found)):
            self.skip(place.line, "Text with no id, date or label, among entries that have ids.")
        else:
            self.builder.add(place, found)

    def _group(self, section: Section, place: Place) -> None:
        """Read the entries in a section's subsections, and among its own lines."""
        records = self.builder.reading.records
        before = len(records)
        for child in self._with_their_parts(section.children):
            self.visit(child, place)
        is_title = section.level <= 1 and not place.date
        self._add_loose_entries(section.lines, place, is_title, has_entries=len(records) > before)

    def _with_their_parts(self, sections: list[Section]) -> list[Section]:
        """Attach a part such as "Summary" to the entry before it at the same level."""
        whole: list[Section] = []
        for section in sections:
            is_part = labels.role_of(section.heading) and not _is_collection(section.heading)
            if whole and is_part and self.heading(whole[-1]).source_id:
                whole[-1].children += [replace(section, children=[]), *section.children]
            else:
                whole.append(section)
        return whole

    def _add_loose_entries(
        self, lines: list[Line], place: Place, is_title: bool, *, has_entries: bool
    ) -> None:
        """Add the entries among lines that stand under no heading of their own."""
        rows, lines = tables.take_rows(lines)
        for row in rows:
            self.builder.add(replace(place, line=row[0].line), row)
        items, others = outline.items(lines)
        if _are_labelled(lines, items):
            for group in fields.groups(fields.split(lines)):
                self.builder.add(replace(place, line=group[0].line), group)
            return
        lead_in = outline.text_of([one for one in others if items and one < items[0][0]])
        is_explained = boilerplate.introduces_instructions(lead_in)
        for item in items:
            at, found = _item(item, place)
            is_bare = not (at.date or at.title or fields.roles(found))
            if is_title and ((has_entries and is_bare) or (is_explained and not at.date)):
                self.skip(at.line, INSTRUCTIONS)
            else:
                self._add(at, found)
        unread = []
        for paragraph in outline.paragraphs(others):
            at, found = _item(paragraph, place)
            if at.source_id or at.date != place.date or (at.date and not (items or has_entries)):
                self.builder.add(at, found)
            elif not boilerplate.is_blank(outline.text_of(paragraph)):
                unread.append(at.line)
        # Most files begin with one paragraph that says what they are for.
        for line in unread if not is_title or len(unread) > 1 else []:
            self.skip(line, INTRODUCTION if is_title else STRAY)


def _is_collection(heading: str) -> bool:
    """Say whether a heading has a word that names a collection of entries."""
    return not _COLLECTIONS.isdisjoint(labels.words(heading))


def _is_list_of_entries(section: Section) -> bool:
    """Check whether a heading is a topic, such as "Testing", over several entries."""
    rows, lines = tables.take_rows(section.lines)
    items, others = outline.items(lines)
    is_topic = len(labels.words(section.heading)) <= _TOPIC_WORDS and section.heading.isascii()
    is_topic = is_topic or _is_collection(section.heading) or len(section.heading) <= 8
    if _are_labelled(lines, items):
        groups = fields.groups(fields.split(lines))
        return len(groups) > 1 and all(len(group) > 1 for group in groups)
    if rows:
        return is_topic
    places = [_item(item, Place(0))[0] for item in items]
    are_headed = len(items) > 1 and all(one.title or one.date or one.source_id for one in places)
    return bool(items) and len(outline.paragraphs(others)) <= 1 and (is_topic or are_headed)


def _are_labelled(lines: Sequence[Line], items: list[list[Line]]) -> bool:
    """Check whether the lines are fields, and not items that each have fields."""
    nested = {line.number for item in items for line in item[1:]}
    found = [one for one in fields.split(lines) if one.role and one.line not in nested]
    starts = {item[0].number for item in items}
    labelled_items = sum(one.line in starts for one in found)
    is_outside = any(one.line not in starts and one.role in CONTENT for one in found)
    return is_outside or (bool(fields.roles(found)) and 2 * labelled_items >= len(items))


def _item(lines: list[Line], above: Place) -> tuple[Place, list[Field]]:
    """Read a list item or a paragraph, which may begin with an id, a date or a bold title."""
    first, *rest = lines
    heading, text = headings.take_start(first.text)
    title = ""
    if (bold := _BOLD_TITLE.match(text)) and not labels.role_of(bold["title"]):
        inner = headings.parse(bold["title"])
        title, text = inner.title, text[bold.end() :]
        heading = heading if heading.date or heading.source_id else inner
    date = heading.date or above.date
    place = replace(
        above,
        line=first.number,
        title=title,
        date=f"{date} {heading.clock}".strip() if date else "",
        source_id=heading.source_id,
        type=heading.type or above.type,
    )
    return place, fields.split([first._replace(text=text), *rest])


def _with_label(place: Place, found: list[Field]) -> tuple[Place, list[Field]]:
    """Move the category or command's name that follows an id from the title to a field."""
    is_label = any(one.role in (Role.SUMMARY, Role.TITLE, Role.SLUG) for one in found)
    kind = None if place.type in _FIXED_TYPES else values.learning_type(place.title)
    if not place.source_id or not (is_label or (kind and " " not in place.title)):
        return place, found
    label = Field("Label", place.title, place.line)
    is_ours = any(one.role is Role.SLUG for one in found)
    kept = [] if is_ours or place.title.casefold() == kind else [label]
    return replace(place, title="", type=kind or place.type or LearningType.INSIGHT), kept + found
