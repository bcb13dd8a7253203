"""Split events off a learning, in a way that holds for later events too."""

from dataclasses import replace
from datetime import datetime

from django.db import transaction
from django.db.models import F, Max, Min, Q

from learnings import lifecycle, retention, search, timeline, totals
from learnings.groups import grouping, slugs
from learnings.guards import moving as guards
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Event, GroupKey, Learning
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.locks import lock_project


@transaction.atomic
def split(example: Event, *, by: Actor | None, now: datetime, whole_kind: bool = False) -> Learning:
    """Give this event's variant, or its whole kind, a learning of its own.

    With no actor, the review does it.
    """
    if by:
        by.require(Permission.DECIDE)
    lock_project(example.project)
    example.refresh_from_db()
    source, key = example.learning, example.key
    lock_learning(source)
    moving = source.events.filter(Q() if whole_kind else _like(example), key=key)
    if key is None or moving.count() == source.events.count():
        raise Invalid("There is nothing to split it from: all these events are alike.")

    learning = _start(example, source, now)
    if key.events.count() == moving.count() and source.keys.count() > 1:
        GroupKey.objects.filter(pk=key.pk).update(learning=learning)
    else:
        kind = grouping.fingerprint_of(example)
        key = grouping.Keys(source.project, [kind]).create(kind, learning.pk, example.variant)
    moving.update(learning=learning, key=key)
    timeline.add(source, f"Split off {learning.slug}.", by=by, now=now)
    timeline.add(learning, f"Split from {source.slug}.", by=by, now=now)
    _share_lesson(source, learning, now)
    guards.follow_split(source, learning, Scope.seen(learning).subjects)
    is_misnamed = source.title in (learning.title, example.headline)
    if is_misnamed and (left := source.events.exclude(key=None).first()):
        Learning.objects.filter(pk=source.pk).update(title=grouping.fingerprint_of(left).title)
    moved = retention.count(learning.events.all())
    recount(source, -moved)
    recount(learning, moved)
    return learning


def recount(learning: Learning, change: int) -> None:
    """Change the count by so many events, and take dates and totals from those that are left."""
    events = learning.events.all()
    spans = [
        rows.aggregate(first=Min("occurred_at"), last=Max("occurred_at"))
        for rows in (events, retention.like(events))
    ]
    times = [time for span in spans for time in span.values() if time]
    dates = {"first_seen": min(times), "last_seen": max(times)} if times else {}
    Learning.objects.filter(pk=learning.pk).update(count=F("count") + change, **dates)
    learning.refresh_from_db()
    totals.recount(learning.project, [learning.pk])
    search.refresh(learning)


def _like(example: Event) -> Q:
    """Match the events with the example's subject or, if it has none, its error line."""
    if example.subject:
        return Q(subject=example.subject)
    return Q(subject="", headline=example.headline)


def _start(example: Event, source: Learning, now: datetime) -> Learning:
    """Create the learning into which events like the example are split."""
    kind = grouping.fingerprint_of(example)
    learning = Learning(
        project=source.project,
        title=kind.title,
        type=example.type,
        severity=source.severity,
        error_type=kind.error_type or "",
        area=kind.program,
        churn=kind.churn,
        first_seen=example.occurred_at,
        last_seen=example.occurred_at,
        status_since=now,
    )
    learning.slug = slugs.unused(learning)
    learning.save()
    return learning


def _share_lesson(source: Learning, split_off: Learning, now: datetime) -> None:
    """Give the split-off learning the lesson, for the subjects that went with it."""
    if (lesson := source.lesson) is None:
        return
    scope = Scope.of(lesson)
    if not (moved := scope.subjects & Scope.seen(split_off).subjects):
        return
    versions.copy_with_scope(lesson, split_off, replace(scope, subjects=moved), now)
    if left := scope.subjects - moved:
        versions.copy_with_scope(lesson, source, replace(scope, subjects=left), now)
    else:
        versions.set_current(source, None)
        if source.status == Status.PROMOTED:
            lifecycle.revert(source, Status.REVIEWED, "Its lesson was split off.", by=None, now=now)
