"""From labelled fields to a note, whichever format they stood in. No field is dropped."""
# ruff: noqa: RUF001

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter

from selfimprove.core import limits
from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import ErrorType, LearningType, Status
from selfimprove.formats.notes import boilerplate, dates, directives, labels, values
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.labels import CONTENT, Role
from selfimprove.formats.notes.records import Note, Reading

NO_LESSON = "It was imported with no lesson, so agents get nothing from it. Label one `Rule:`."
TEMPLATE = "A template or a placeholder, not an entry."

# Each attribute of a note, how it is read, and from which fields. The last that has it wins.
_FILING = (
    ("slug", values.name, [Role.SLUG]),
    ("type", values.learning_type, [Role.TYPE, Role.LEARNING_TYPE]),
    ("error_type", values.error_type, [Role.TYPE, Role.ERROR_TYPE]),
    ("severity", values.severity, [Role.SEVERITY]),
    ("status", values.status, [Role.STATUS, Role.OWN_STATUS]),
    ("area", values.name, [Role.AREA]),
    ("task_slug", values.name, [Role.TASK_SLUG]),
    ("repo", values.name, [Role.REPO]),
    ("count", values.count, [Role.COUNT]),
)
ByRole = dict[Role | None, list[Field]]
# What our own exports write only because cyber-bye's template asks for it.
_FILLED_IN = ("Category", "fix_entry")
_LAST_WORD = re.compile(r"[!-~]+$")
_LABEL_WITHIN = re.compile(r"\*\*(?P<name>[^*:\n]{1,20})(?::\*\*|\*\*:) *+(?P<text>.+)")
_ONE_WORD = re.compile(r"[!-~]+")  # as in "Action: watch", which files an entry and teaches nothing
_SENTENCE = re.compile(r".{20,}?(?:[.!?](?= [A-Z])|[。！？])")


@dataclass(frozen=True)
class Place:
    """What is known of an entry from where it stands: its heading, its id, its file."""

    line: int
    title: str = ""
    date: str = ""
    source_id: str = ""
    type: LearningType | None = None
    tags: tuple[str, ...] = ()
    is_literal: bool = False  # a program wrote it, so an empty field is meant to be


@dataclass
class NoteBuilder:
    """Adds the notes of one file to its reading."""

    reading: Reading
    calendar: dates.Calendar

    def add(self, place: Place, fields: Sequence[Field]) -> Note | None:
        """Build a redacted note from an entry's fields and add it, unless it is a template."""
        # Before a title is cut from a text, or a field's name is parted from its value.
        place = replace(place, title=redact(place.title), tags=tuple(map(redact, place.tags)))
        fields = list(map(_redacted, fields))
        is_ours = any(one.role is Role.SLUG and values.is_slug(one.text) for one in fields)
        if not (is_ours or place.is_literal) and _is_unfilled(place, fields):
            self.reading.skip(place.line, TEMPLATE)
            return None
        note = Note(line=place.line, source_id=place.source_id, tags=list(place.tags))
        by_role: ByRole = defaultdict(list)
        for one in fields:
            by_role[one.role].append(one)
        try:
            used = self._date(note, place, by_role)
        except dates.Ambiguous as error:
            self.reading.skip(place.line, str(error))
            return None
        note.type = place.type or _likely_type(by_role)
        used |= _classify(note, by_role, is_ours) | _set_texts(note, place, by_role, is_ours)
        note.extras += [
            (one.name, one.text)
            for one in fields
            if one not in used and one.name and (one.text or (is_ours and not one.role))
        ]
        if not (note.lesson or is_ours or place.is_literal or note.type is LearningType.REQUEST):
            self.reading.skip(place.line, NO_LESSON)
        self.reading.add(note)
        return note

    def _date(self, note: Note, place: Place, by_role: ByRole) -> set[Field]:
        """Set a note's first and last dates, and return the fields that were used for them."""
        logged = [one for one in by_role[Role.DATE] if not dates.is_clock(one.text)]
        clock = next((one for one in by_role[Role.DATE] if dates.is_clock(one.text)), None)
        heading = Field("", f"{place.date} {clock.text}" if clock else place.date, place.line)
        stated = [*by_role[Role.FIRST_SEEN], *logged, *([heading] if place.date else [])]
        note.first_seen, used = self._first_readable(stated)
        note.last_seen, used_too = self._first_readable(by_role[Role.LAST_SEEN], needed=False)
        return used | used_too

    def _first_readable(
        self, stated: list[Field], *, needed: bool = True
    ) -> tuple[datetime | None, set[Field]]:
        """Return the first date that can be read, and the fields that say no more than it does."""
        moments: dict[Field, datetime] = {}
        problems: list[tuple[int, dates.Unreadable]] = []
        for one in stated:
            try:
                moments[one] = self.calendar.read(one.text)
            except dates.Unreadable as error:
                problems += [] if boilerplate.is_blank(one.text) else [(one.line, error)]
        for line, problem in problems:
            if needed and not moments and isinstance(problem, dates.Ambiguous):
                raise problem
            self.reading.skip(line, f"{problem} The entry was read without it.")
        if not moments:
            return None, set()
        first = next(iter(moments.values()))
        that_day = {one: at for one, at in moments.items() if at.date() == first.date()}
        exact = next((at for at in that_day.values() if at.tzinfo or at.hour or at.minute), first)
        return exact, set(that_day)


def headline(text: str) -> str:
    """Make a title of the first line, or of a long one's first sentence."""
    line = text.strip().partition("\n")[0].removeprefix("- ").replace("**", "").strip()
    if len(line) > limits.TITLE_LENGTH and (sentence := _SENTENCE.match(line[:1_000])):
        line = sentence[0]
    if len(line) <= limits.TITLE_LENGTH:
        return line
    # Never inside a word: the server could not recognise half a token.
    return _LAST_WORD.sub("", line[: limits.TITLE_LENGTH - 1]).rstrip() + "…"


def _redacted(one: Field) -> Field:
    """Redact a field with its name: "Password" may be all that gives its value away."""
    label = "" if one.role or not one.name else f"{one.name}: "
    text = redact(label + one.text)
    text = text[len(label) :] if text.startswith(label) else redact(one.text)
    return replace(one, name=redact(one.name) if label else one.name, text=text)


def _is_unfilled(place: Place, fields: Sequence[Field]) -> bool:
    """Say whether an entry is a template that nobody has filled in."""
    said = [one.text for one in fields if one.role in CONTENT or not one.role]
    if any(one.role is Role.DATE and boilerplate.is_template(one.text) for one in fields):
        return True
    return all(map(boilerplate.is_blank, [text for text in said if text] or [place.title]))


def _likely_type(by_role: ByRole) -> LearningType:
    return LearningType.ERROR if by_role[Role.ISSUE] else LearningType.INSIGHT


def _classify(note: Note, by_role: ByRole, is_ours: bool) -> set[Field]:
    """Set a note's type, status and the like, and return the fields that were taken whole."""
    used = set()
    for attribute, read, sources in _FILING:
        for one in (one for role in sources for one in by_role[role][:1]):
            if (value := read(one.text)) is not None and (is_ours or attribute != "slug"):
                setattr(note, attribute, value)
                used |= {one} if values.is_whole(one.text, value) else set()
            elif is_ours:
                used.add(one)
    for one in by_role[Role.TAGS]:
        note.tags += values.tags(one.text)
        used.add(one)
    if is_ours:
        if any(one.text == "none" for one in by_role[Role.ERROR_TYPE]):
            note.error_type = None
        used |= {one for one in by_role[None] if one.name in _FILLED_IN and not one.is_extra}
        return used | {*by_role[Role.TYPE], *by_role[Role.STATUS], *by_role[Role.DATE]}
    if by_role[Role.RESOLUTION] and note.status is None:
        note.status = Status.RESOLVED
    if note.type is LearningType.CORRECTION:
        note.error_type = note.error_type or ErrorType.USER_CORRECTION
    return used


def _set_texts(note: Note, place: Place, by_role: ByRole, is_ours: bool) -> set[Field]:
    """Set a note's texts from its fields, and return the fields that were used."""
    by_role[Role.CORRECTION] += [one for one in by_role[Role.RESOLUTION] if one.text]
    text = {role: _joined(by_role[role]) for role in CONTENT}
    used = {one for role in CONTENT - {Role.INSIGHT} for one in by_role[role]}
    note.context, note.issue, note.cause = text[Role.CONTEXT], text[Role.ISSUE], text[Role.CAUSE]
    note.correction, note.lesson = text[Role.CORRECTION], text[Role.LESSON]
    if is_ours:
        note.title = text[Role.TITLE] or text[Role.SUMMARY]
        return used

    prose = _joined([one for one in by_role[None] if not one.name])
    named = text[Role.TITLE] or text[Role.SUMMARY] or place.title
    said = (prose, note.context, note.issue, note.lesson, note.correction, text[Role.INSIGHT])
    note.title = headline(
        next(filter(None, (named, *said, *(one.text for one in by_role[None]))), "")
    )
    if not (note.lesson or place.is_literal or note.type is LearningType.REQUEST):
        if rules := _rules_within(by_role):
            note.lesson = rules
        elif text[Role.INSIGHT] and not _ONE_WORD.fullmatch(text[Role.INSIGHT]):
            # "How to apply" is about a rule that stands before it.
            applies = any(labels.key(one.name) == "howtoapply" for one in by_role[Role.INSIGHT])
            rule = (prose or named) if applies else ""
            note.lesson = "\n\n".join(filter(None, [rule, text[Role.INSIGHT]]))
            used.update(by_role[Role.INSIGHT])
        elif note.correction:
            note.lesson = note.correction
        elif unlabelled := _rule_under_unknown_label(by_role):
            note.lesson = unlabelled
        elif note.type is not LearningType.ERROR:
            note.lesson = text[Role.SUMMARY] or _stated(named, prose or note.context)
            prose = prose if text[Role.SUMMARY] else ""
    untitled = [one for one in (text[Role.TITLE], text[Role.SUMMARY], named) if one != note.title]
    told = "\n\n".join(filter(None, dict.fromkeys([*untitled, prose, note.context])))
    note.context = told or note.title
    if place.title not in ("", named):
        note.extras.append(("Heading", place.title))
    return used


def _rule_under_unknown_label(by_role: ByRole) -> str:
    """Find the rule that follows an entry's problem under a label that is not known.

    It is worded as a directive or, in a language that cannot be judged, the only such field.
    """
    after = min((one.line for one in by_role[Role.ISSUE]), default=None)
    later = [one for one in by_role[None] if after is not None and one.line > after and one.name]
    later = [one for one in later if one.text and not _ONE_WORD.fullmatch(one.text)]
    if rules := [one for one in later if directives.is_directive(one.text)]:
        return _joined(rules)
    return later[0].text if len(later) == 1 and not later[0].name.isascii() else ""


def _rules_within(by_role: ByRole) -> str:
    """Find the rules whose label stands in the middle of a line."""
    fields = sorted((one for some in by_role.values() for one in some), key=attrgetter("line"))
    found = (match for one in fields for match in _LABEL_WITHIN.finditer(one.text))
    return "\n\n".join(one["text"] for one in found if labels.role_of(one["name"]) is Role.LESSON)


def _stated(title: str, prose: str) -> str:
    """Join an unlabelled entry into its lesson. The heading is often the heart of it."""
    return f"{title.rstrip('.:')}: {prose}" if title and prose else title or prose


def _joined(fields: list[Field]) -> str:
    """Join the fields' distinct texts as paragraphs."""
    return "\n\n".join(dict.fromkeys(one.text for one in fields if one.text))
