"""Merge one learning into another, losing nothing, and record how to undo that."""

from datetime import datetime

from django.db import transaction
from django.db.models import Min

from learnings import authorship, lifecycle, retention, timeline, totals
from learnings.groups.regrouping import recount
from learnings.guards import moving as guards
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_for_deletion, lock_learning
from learnings.models import Learning, Lesson, Merge
from reviews.models import Draft
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity, Status, Trust
from selfimprove.merging import changes
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.locks import lock_project

JOINED = ("context", "issue", "cause", "correction")
# These were about the source alone. They come back with it.
_NOT_MOVED = {"reviews.Attempt", "reviews.Notification", "transfer.Origin"}


@transaction.atomic
def merge(source: Learning, into: Learning, *, by: Actor, now: datetime) -> Merge:
    """Move everything to one learning, which keeps its status and, if it has one, its lesson."""
    by.require(Permission.DECIDE)
    if source == into or source.project_id != into.project_id:
        raise Invalid("Choose another learning of this project to merge into.")
    lock_project(by.project)
    lock_for_deletion(source)
    lock_learning(into)
    _require_served(source, into)
    ids = [source.pk, into.pk]
    record = Merge(
        into=into, source_id=source.pk, slug=source.slug, title=source.title, author=source.author
    )
    before, events = changes.read(ids), _describe_events(source)

    source.events.update(learning=into)
    timeline.hand_over(source, into)
    guards.hand_over(source, into)
    _take_words(source, into)
    _take_lessons(source, into, now)
    _take_drafts(source, into)
    _take_other_rows(source, into)
    totals.events.remove(by.project, [source.pk])
    source.delete()
    into.save()
    recount(into, source.count)
    if into.lesson and into.status == Status.RESOLVED:
        lifecycle.promote(into, now)

    made = changes.between(before, changes.read(ids, also=before))
    record.changes = made | events | {"into": into.pk}
    record.line = timeline.entry(
        into.pk, f"Merged in {source.slug}: {source.title}", by=by, now=now
    )
    record.line.save()
    record.save()
    return record


def _require_served(source: Learning, into: Learning) -> None:
    """Refuse to merge into an archived learning, or to bury a lesson in a dismissed one."""
    if into.archived_at:
        raise Invalid("That learning is archived. Restore it first, or merge it into this one.")
    if into.status == Status.DISMISSED and _served_lesson(source):
        raise Invalid(
            "That learning is dismissed, so this one's lesson would no longer be served. "
            "Dismiss this one first, or merge that one into this."
        )


def _served_lesson(learning: Learning) -> Lesson | None:
    return None if learning.archived_at or learning.status == Status.DISMISSED else learning.lesson


def _describe_events(source: Learning) -> dict[str, object]:
    """Name one event of each kind, by which the rest are found, and each that has no kind."""
    firsts = source.events.exclude(key=None).values("key").annotate(first=Min("pk")).order_by()
    written = source.events.filter(key=None).values_list("pk", flat=True)
    return {
        "events": [*firsts.values_list("first", flat=True), *written],
        "imported_count": source.count - retention.count(source.events.all()),
    }


def _take_words(source: Learning, into: Learning) -> None:
    """Add the source's text, with its authorship, to the learning that it is merged into."""
    known = set(source.passages.values_list("field", "text"))
    captured = authorship.new_passages(source, {}, source.author, by_agent=True)
    source.passages.filter(field="title").delete()
    source.passages.update(learning=into)
    for passage in captured:
        if passage.field in JOINED and (passage.field, passage.text) not in known:
            passage.learning = into
            passage.save()
    for field in JOINED:
        texts = dict.fromkeys([getattr(into, field), getattr(source, field)])
        setattr(into, field, "\n\n".join(filter(None, texts)))
    if into.task_slug and source.task_slug not in ("", into.task_slug):
        into.tags.get_or_create(name=source.task_slug[: limits.TAG_LENGTH])
    for field in ("task_slug", "area", "error_type", "assignee"):
        setattr(into, field, getattr(into, field) or getattr(source, field))
    into.severity = next(worst for worst in Severity if worst in (source.severity, into.severity))
    into.reported |= source.reported
    into.by_agent = False  # an owner has shaped it, so it is no longer one agent's to edit


def _take_lessons(source: Learning, into: Learning, now: datetime) -> None:
    """Make the source's lessons later versions. An approved one beats one that is not."""
    ours, theirs = into.lesson, _served_lesson(source)
    versions.set_current(source, None)
    in_order = source.lessons.order_by("version")
    for version, lesson in enumerate(in_order, start=versions.next_version(into)):
        lesson.learning, lesson.version, lesson.imported = into, version, False
        lesson.save(update_fields=["learning", "version", "imported"])
    if theirs is None:
        return
    if ours is None or (theirs.trust == Trust.APPROVED and ours.trust != Trust.APPROVED):
        into.lesson = theirs
    elif theirs.trust == Trust.APPROVED or ours.trust != Trust.APPROVED:
        # Wherever there was a lesson, there still is.
        versions.copy_with_scope(ours, into, Scope.of(ours) | Scope.of(theirs), now)


def _take_drafts(source: Learning, into: Learning) -> None:
    """Move the source's drafts to the learning that it is merged into.

    A learning has one of each kind, so a second goes on by itself.
    """
    for draft in source.drafts.all():
        if into.drafts.filter(kind=draft.kind).exists():
            draft.learning = draft.lesson = None
        else:
            # The review would make it again from the other lesson, and so void its approval.
            is_approved = draft.status == Draft.Status.APPROVED
            draft.is_edited |= is_approved and draft.lesson_id != into.lesson_id
            draft.learning = into
        draft.save()


def _take_other_rows(source: Learning, into: Learning) -> None:
    """Move whatever else points to the source, unless the other has its like already."""
    for model, field in changes.pointers():
        if model._meta.label not in _NOT_MOVED:
            for row in model._base_manager.filter(**{field.name: source}):
                changes.update_if_unique(row, **{field.name: into})
