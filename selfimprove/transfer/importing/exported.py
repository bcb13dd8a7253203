"""Knowing a project's own learnings when its export comes back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, timedelta

from django.db.models import QuerySet
from django.db.models.functions import TruncSecond

from learnings.models import Event, Learning, Lesson
from selfimprove.projects.models import Project
from selfimprove.transfer.importing.entries import NoteIn

Mark = tuple[object, ...]
_SECOND = timedelta(seconds=1)


def marks(project: Project, notes: Sequence[NoteIn], batch: int | None) -> set[Mark]:
    """Collect the marks of the learnings, from outside this import, that these notes could be."""
    named = project.learnings.filter(slug__in=[note.slug for note in notes if note.slug])
    found: set[Mark] = set(named.values_list("slug", "title"))
    if times := {note.first_seen for note in notes if note.first_seen and _is_bare(note)}:
        others = project.learnings.exclude(origins__batch=batch or 0)
        span = others.filter(first_seen__gte=min(times), first_seen__lt=max(times) + _SECOND)
        same = span.annotate(second=TruncSecond("first_seen", tzinfo=UTC)).filter(second__in=times)
        found |= _bare_marks(same, {note.context for note in notes})
    return found


def mark(note: NoteIn) -> Mark:
    """Identify a note by its slug or, as learnings.jsonl has none, by its time and words."""
    if _is_bare(note):
        return note.first_seen, note.context, note.lesson
    return note.slug, note.title


def _is_bare(note: NoteIn) -> bool:
    """Say whether a note has no slug, id, extras or status."""
    return not (note.slug or note.source_id or note.extras or note.status)


def _bare_marks(learnings: QuerySet[Learning], contexts: set[str]) -> set[Mark]:
    """Every mark that an export, now or earlier, may have given these learnings.

    A captured failure is exported with its latest command, and a lesson may have changed since.
    """
    commands, lessons = defaultdict(set), defaultdict(set)
    events = Event.objects.filter(learning__in=learnings, command__in=contexts).order_by()
    for pk, command in events.values_list("learning", "command").distinct():
        commands[pk].add(command)
    for pk, text in Lesson.objects.filter(learning__in=learnings).values_list("learning", "text"):
        lessons[pk].add(text)
    return {
        (first_seen.replace(microsecond=0), said, lesson)
        for pk, first_seen, context, title in learnings.values_list(
            "pk", "first_seen", "context", "title"
        )
        for said in (context or title, *commands[pk])
        for lesson in ("", *lessons[pk])
    }
