"""cyber-bye's tree, in which each file is one error, fix, improvement, memory entry or cron."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import yaml

from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import Category, ErrorType, LearningType, MemoryTag, Status
from selfimprove.formats.notes import boilerplate, dates, fields, labels, memory, outline, quoting
from selfimprove.formats.notes.builder import TEMPLATE, NoteBuilder, Place
from selfimprove.formats.notes.fields import Field
from selfimprove.formats.notes.labels import Role
from selfimprove.formats.notes.outline import Section
from selfimprove.formats.notes.records import Fact, Job, Note, Reading

_SLUG = re.compile(
    rf"(?P<day>\d{{4}}-\d\d-\d\d)-(?:(?P<type>{'|'.join(ErrorType)})-)?(?P<words>\S+)"
)
_SHELVES = {"raw": Status.RAW, "reviewed": Status.REVIEWED, "escalated": Status.ESCALATED}
_FOLDERS = {"errors", "fixes", "improvements", "bug-fixes", "patterns"}
_LINKS = ("errorslug", "originslug")
_JOB_STATUSES = {"active": "active", "": "active", "cancelled": "cancelled"}
_MEMORY = re.compile(r"^\W*+tag\W*:.*\n(?:.*\n){0,8}?\W*+content\W*:", re.IGNORECASE | re.MULTILINE)
_META = re.compile(r"^##\smeta[ \t]*$", re.IGNORECASE | re.MULTILINE)
_MEMORY_LABEL = re.compile(
    r"[-* ]*+(tag|updated|content|linked|repo|category)\**+:\**+ *+", re.IGNORECASE
)
# The tool writes these from its entries, so they hold none of their own.
_SUMMARIES = re.compile(r"#\W*+(?:nightly )?(?:review.log|improvement.journal)", re.IGNORECASE)


def recognises(path: PurePosixPath, text: str) -> bool:
    """Say whether a file is one of cyber-bye's entries, memories or crons."""
    is_placed = path.name.lower() == "entry.md" and not _FOLDERS.isdisjoint(path.parts[-4:])
    has_meta = _META.search(text) and re.search(
        r"^#\s(?:\d{4}-\d\d-\d\d-\S+ *$|Pattern:)", text, re.MULTILINE
    )
    is_error = re.match(r"\s*# Error:", text) and re.search(r"\*\*(?:Type|Timestamp)", text)
    return bool(is_placed or has_meta or is_error or _is_cron(text) or _MEMORY.search(text[:2_000]))


def is_summary(path: PurePosixPath, text: str) -> bool:
    """Say whether a file is one of cyber-bye's summary pages, or its index."""
    names = ("review_log.md", "improvement_journal.md", "stats.md", "soul.md", "index.json")
    return path.name.lower() in names or _SUMMARIES.match(text) is not None


def read(root: Section, text: str, builder: NoteBuilder) -> None:
    """Read a file's errors, fixes, memory entries or cron."""
    path = PurePosixPath(builder.reading.path)
    if _is_cron(text):
        _read_cron(root, text, builder)
        return
    is_memory = _MEMORY.search(text[:2_000]) and not _META.search(text)
    for entry in _entries(root):
        if is_memory:
            _read_memory(entry, path, builder)
        else:
            _read_entry(entry, path, builder)


def fold(readings: list[Reading]) -> None:
    """Make each fix and improvement a part of the error that it names, if that is here too."""
    notes = [(one, note) for one in readings for note in one.records if isinstance(note, Note)]
    owners = {note.source_id: note for _, note in notes if not _link(note)}
    for reading, note in sorted(notes, key=lambda pair: pair[1].status is Status.PROMOTED):
        if link := _link(note):
            if link in owners:
                _absorb(owners[link], note)
                reading.records.remove(note)
            else:
                owners[link] = note


def _entries(root: Section) -> list[Section]:
    """Find a file's entries, looking below a title that has none of an entry's parts."""
    titled = [one for one in root.children if one.level == 1]
    filled = [one for one in titled if one.children or any(f.name for f in fields.split(one.lines))]
    return filled or [root]


def _read_entry(entry: Section, path: PurePosixPath, builder: NoteBuilder) -> None:
    """Read an entry, taking its date and type from its folder's name."""
    found = fields.of_entry(entry)
    names = {labels.key(one.name) for one in found}
    kind, _, title = entry.heading.rpartition(": ")
    is_pattern = kind.casefold() == "pattern"
    if ("Generated", "selfimprove") in ((one.name, one.text) for one in found):
        return  # our own export's copy of what another file says, or a pattern that is found anew
    if entry.heading and (boilerplate.is_template(title) or boilerplate.is_blank(title)):
        builder.reading.skip(entry.number, TEMPLATE)
        return
    if not entry.level and not fields.roles(found):
        return
    slug = _SLUG.fullmatch(entry.heading) or _SLUG.fullmatch(path.parent.name)
    is_improvement = bool({"originslug", "sourcetype"} & names or "improvements" in path.parts[-3:])
    place = Place(
        entry.number,
        title="" if _SLUG.fullmatch(title) else re.sub(r"^(?i:error): ", "", entry.heading),
        date=slug["day"] if slug else "",
        source_id=slug[0] if slug else "",
        type=LearningType.INSIGHT if is_pattern or is_improvement else LearningType.ERROR,
    )
    note = builder.add(place, [_counted(one) if is_pattern else one for one in found])
    if note and not note.slug:
        if slug and slug["type"] and not note.error_type:
            note.error_type = ErrorType(slug["type"])
        if is_improvement or "bug-fixes" in path.parts[-3:]:
            note.status = Status.PROMOTED
        elif "errorslug" in names:
            note.status = Status.FIXED
        note.status = note.status or _SHELVES.get(path.parent.parent.name)


def _counted(one: Field) -> Field:
    """Take a "Frequency" field for the note's count."""
    return replace(one, role=Role.COUNT) if labels.key(one.name) == "frequency" else one


def _link(note: Note) -> str:
    """Return the slug of the error that a fix or improvement names, or ""."""
    slugs = (text for name, text in note.extras if labels.key(name) in _LINKS)
    return next(filter(_SLUG.fullmatch, slugs), "")


def _absorb(error: Note, part: Note) -> None:
    """Merge a fix or an improvement into its error's note."""
    if error.lesson == error.correction and part.lesson:  # it only stood in for a lesson
        error.lesson = ""
    for name in ("context", "issue", "cause", "correction", "lesson"):
        ours, theirs = getattr(error, name), getattr(part, name)
        if not ours:
            setattr(error, name, theirs)
        elif theirs not in ours:
            error.extras.append((f"{name.capitalize()} ({part.source_id or 'fix'})", theirs))
    error.extras += [one for one in part.extras if labels.key(one[0]) not in _LINKS]
    if part.status is Status.PROMOTED or error.status in (None, Status.RAW, Status.REVIEWED):
        error.status = part.status


def _read_memory(entry: Section, path: PurePosixPath, builder: NoteBuilder) -> None:
    runs: dict[str, list[outline.Line]] = {"": []}
    name = ""
    for line in entry.all_lines():
        if (label := _MEMORY_LABEL.match(line.text)) and label[1].lower() not in runs:
            name, line = label[1].lower(), line._replace(text=line.text[label.end() :])
        runs.setdefault(name, []).append(line)
    said = {name: fields.value(run) for name, run in runs.items()}
    text = said.get("content", "")
    if not text or (
        boilerplate.is_blank(text) and boilerplate.is_template(said.get("updated", ""))
    ):
        builder.reading.skip(entry.number, TEMPLATE)
        return
    tags = {labels.key(tag): tag for tag in MemoryTag}
    folders = [said.get("category", "").lower(), *reversed(path.parts[-3:-1])]
    fact = Fact(
        line=entry.number,
        source_id=entry.heading,
        text=text,
        tag=tags.get(labels.key(said.get("tag", ""))),
        category=next((Category(name) for name in folders if name in set(Category)), None),
        repo=said.get("repo", ""),
    )
    with suppress(dates.Unreadable):
        fact.updated = builder.calendar.read(said.get("updated", ""))
    memory.add(fact, builder.reading)


def _is_cron(text: str) -> bool:
    return (
        re.search(
            r"^(?:fire_once|schedule_ist):",
            outline.front_matter(text),
            re.MULTILINE | re.IGNORECASE,
        )
        is not None
    )


def _read_cron(root: Section, text: str, builder: NoteBuilder) -> None:
    try:
        loaded = yaml.load(outline.front_matter(text), yaml.BaseLoader)  # noqa: S506 - all strings
        head = {name.lower(): value for name, value in loaded.items() if isinstance(value, str)}
    except (yaml.YAMLError, RecursionError):
        builder.reading.skip(1, "The front matter is not YAML. Quote values that hold a colon.")
        return
    if head.get("type", "temp").lower() != "temp":
        builder.reading.skip(1, "A permanent cron. The nightly review's time is in Settings.")
        return
    name, time = head.get("name", ""), head.get("schedule_ist", "")
    if not dates.split(time)[1]:
        time = f"{head.get('schedule_date') or dates.split(name)[1]} {time}"
    try:
        due_at = builder.calendar.read(head.get("due_at") or f"{time} IST")
    except dates.Unreadable as error:
        builder.reading.skip(1, TEMPLATE if "YYYY" in time else str(error))
        return
    parts = [one for one in root.walk() if labels.key(one.heading) in ("task", "context")]
    message = "\n\n".join(quoting.restore(outline.text_of(part.all_lines())) for part in parts)
    status = _JOB_STATUSES.get(head.get("status", "").lower(), "completed")
    is_shelved = (
        status == "active" and "completed" in PurePosixPath(builder.reading.path).parts[-3:]
    )
    job = Job(
        line=1,
        source_id=name,
        purpose=redact(head.get("purpose") or name),
        due_at=due_at,
        message=redact(message),
        action=head.get("action", "reminder"),
        status="completed" if is_shelved else status,
    )
    builder.reading.add(job)
