"""Merge one learning into another."""

from datetime import datetime

from django.db import transaction

from learnings import cache, lifecycle, timeline
from learnings.groups.regrouping import recount
from learnings.guards import moving as guards
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_for_deletion, lock_learning
from learnings.models import Learning, Tag
from selfimprove.core.vocabulary import Severity, Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.locks import lock_project


@transaction.atomic
def merge(source: Learning, into: Learning, *, by: Actor, now: datetime) -> None:
    """Move everything to one learning, which keeps its status and, if it has one, its lesson."""
    by.require(Permission.DECIDE)
    if source == into or source.project_id != into.project_id:
        raise Invalid("Choose another learning of this project to merge into.")
    lock_project(by.project)
    cache.forget(by.project)
    lock_for_deletion(source)
    lock_learning(into)

    source.keys.update(learning=into)
    source.events.update(learning=into)
    source.passages.exclude(field="title").update(learning=into)
    timeline.hand_over(source, into)
    guards.hand_over(source, into)
    tags = [Tag(learning=into, name=tag.name) for tag in source.tags.all()]
    Tag.objects.bulk_create(tags, ignore_conflicts=True)
    _take_lessons(source, into, now)
    for field in ("context", "issue", "cause", "correction"):
        texts = dict.fromkeys([getattr(into, field), getattr(source, field)])
        setattr(into, field, "\n\n".join(filter(None, texts)))
    into.severity = next(worst for worst in Severity if worst in (source.severity, into.severity))
    into.reported |= source.reported
    into.by_agent = False  # an owner has shaped it, so it is no longer one agent's to edit
    timeline.add(into, f"Merged in {source.slug}: {source.title}", by=by, now=now)
    source.delete()
    into.save()
    recount(into, source.count)
    if into.lesson and into.status == Status.RESOLVED:
        lifecycle.promote(into, now)


def _take_lessons(source: Learning, into: Learning, now: datetime) -> None:
    """The source's lessons become later versions. An approved one beats one that is not."""
    ours, theirs = into.lesson, source.lesson
    versions.set_current(source, None)
    in_order = source.lessons.order_by("version")
    for version, lesson in enumerate(in_order, start=versions.next_version(into)):
        lesson.learning, lesson.version = into, version
        lesson.save(update_fields=["learning", "version"])
    if theirs is None:
        return
    if ours is None or (theirs.trust == Trust.APPROVED and ours.trust != Trust.APPROVED):
        into.lesson = theirs
    elif theirs.trust == Trust.APPROVED:  # wherever there was a lesson, there still is
        versions.copy_with_scope(ours, into, Scope.of(ours) | Scope.of(theirs), now)
