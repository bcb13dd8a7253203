"""Undo a merge. Both learnings are as they were, but for what has happened to them since."""

from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F, Q

from learnings import authorship, lifecycle, retention, search, timeline, totals
from learnings.groups import regrouping, slugs
from learnings.lessons import versions
from learnings.locks import lock_learning
from learnings.models import Activity, Event, Learning, Lesson, Merge
from selfimprove.core.vocabulary import Status
from selfimprove.merging import changes
from selfimprove.merging.merges import JOINED
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project


@transaction.atomic
def unmerge(merge: Merge, *, by: Actor, now: datetime) -> Learning:
    """Bring the merged learning back under its id, with the later events of its kinds."""
    by.require(Permission.DECIDE)
    lock_project(by.project)
    if (current := Merge.objects.filter(pk=merge.pk).first()) is None:
        raise Conflict("This merge has been undone already.")
    if not current.can_undo:
        raise Conflict("This merge cannot be undone now. Undo a later merge first, or split it.")
    into, made = current.into, current.changes
    lock_learning(into)
    ours = made["changed"].pop(f"learnings.learning {into.pk}", {})
    is_quiet = ours.pop("count", [0, into.count])[1] == into.count  # no event has come since

    source = _restore_source(current, made)
    _take_back_words(into, ours)
    changes.revert_changed({f"learnings.learning {into.pk}": ours, **made["changed"]})
    _remove_created(made["created"])
    into.refresh_from_db()
    _return_lesson(source, into, made["deleted"][f"learnings.learning {source.pk}"]["lesson"], now)
    _return_events(source, into, made, is_quiet=is_quiet)
    authorship.forget_removed(into)
    into.timeline.filter(pk=current.line_id or 0).update(note=f"Merged in {source.slug}.")
    current.delete()
    timeline.add(into, f"Unmerged {source.slug}.", by=by, now=now)
    return source


def split(example: Event, *, whole_kind: bool, by: Actor, now: datetime) -> Learning:
    """Split events off. A kind that came with a merge of its own goes back by undoing that."""
    for merge in example.learning.merges.all() if whole_kind and example.key_id else []:
        came = Event.objects.filter(pk__in=merge.changes["events"]) if merge.can_undo else []
        if {event.key_id for event in came} - {None} == {example.key_id}:
            return unmerge(merge, by=by, now=now)
    return regrouping.split(example, by=by, now=now, whole_kind=whole_kind)


def _restore_source(merge: Merge, made: dict[str, Any]) -> Learning:
    """Put the merged learning's rows back, under a new slug if its own was taken."""
    row = made["deleted"][f"learnings.learning {merge.source_id}"]
    is_taken = merge.into.project.learnings.filter(slug=row["slug"]).exists()
    if is_taken:
        row["slug"] = f"merged-{merge.source_id}"
    try:
        changes.restore_deleted(made["deleted"])
    except IntegrityError as error:  # a restored backup may have given its ids to other rows
        raise Conflict("This merge can no longer be undone. Split its events off.") from error
    source = Learning.objects.get(pk=merge.source_id)
    if is_taken:
        source.slug = slugs.unused(source)
        source.save(update_fields=["slug"])
    return source


def _take_back_words(into: Learning, ours: dict[str, Any]) -> None:
    """Take the added paragraphs out of each joined text that has been changed since."""
    for field in ours.keys() & JOINED:
        old, new = ours[field]
        if getattr(into, field) != new:
            added = set(authorship.paragraphs(new)) - set(authorship.paragraphs(old))
            kept = [one for one in authorship.paragraphs(getattr(into, field)) if one not in added]
            Learning.objects.filter(pk=into.pk).update(**{field: "\n\n".join(kept)})
            del ours[field]


def _remove_created(names: list[str]) -> None:
    """Delete the rows that the merge made, but for a lesson that has been served or built on."""
    for row in filter(None, map(changes.find, names)):
        if isinstance(row, Lesson):
            is_built_on = Lesson.objects.filter(supersedes=row).exists()
            if is_built_on or row.deliveries.exists() or row.feedback.exists():
                continue
        if not isinstance(row, Activity):
            row.delete()


def _return_lesson(source: Learning, into: Learning, lesson: int | None, now: datetime) -> None:
    """Give the source its lesson back, and reopen whichever learning is left without one."""
    if into.lesson and into.lesson.learning_id != into.pk:
        versions.set_current(into, None)
    versions.set_current(source, source.lessons.filter(pk=lesson or 0).first())
    for learning in (source, into):
        if learning.status == Status.PROMOTED and not learning.lesson:
            lifecycle.revert(learning, Status.REVIEWED, "Its lesson is gone.", by=None, now=now)


def _return_events(
    source: Learning, into: Learning, made: dict[str, Any], *, is_quiet: bool
) -> None:
    """Move the source's events and keys back to it, and count both learnings again."""
    named = into.events.filter(pk__in=made["events"])
    into.keys.filter(pk__in=named.values("key")).update(learning=source)  # if regrouped since
    into.events.filter(Q(pk__in=made["events"]) | Q(key__learning=source)).update(learning=source)
    count = retention.count(source.events.all()) + made["imported_count"]
    Learning.objects.filter(pk=source.pk).update(count=count)
    Learning.objects.filter(pk=into.pk).update(count=F("count") - min(count, into.count))
    for learning in (source, into):
        if is_quiet:  # the dates are as they were, and an imported one's are not its events'
            learning.refresh_from_db()
            search.refresh(learning)
            totals.recount(learning.project, [learning.pk])
        else:
            regrouping.recount(learning, 0)
