"""Noticing that a mistake came back. Times are when things happened, not when they arrived."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from django.db.models import Q, QuerySet

from learnings import capture_sql, lifecycle, totals
from learnings.lessons import proof
from learnings.models import Delivery, Event, Learning
from learnings.models.lesson import REPEATED
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.models import Project


def record_repeats(events: list[Event], project: Project, now: datetime) -> None:
    """Mark the deliveries whose mistake these new events repeat."""
    sessions = {event.session for event in events if event.type == LearningType.ERROR} - {""}
    if not (warned := capture_sql.sessions_with_lessons(sessions)):
        return
    uids = [event.uid for event in events if event.session in warned]
    find_repeats(project.events.filter(uid__in=uids), project, now)


def find_repeats(events: QuerySet[Event], project: Project, now: datetime) -> None:
    """Mark the deliveries that these events repeated anyway, and reopen what has regressed."""
    failures = events.filter(type=LearningType.ERROR, chosen_at__isnull=False)
    _judge(_mark_repeats(list(failures.select_related("key").order_by("pk")), project), now)


def record_breach(
    learning: Learning, *, session: str, context: str, at: datetime, now: datetime
) -> None:
    """Count a repeat that left no failure, such as a call that the lesson's guard stopped."""
    held = Delivery.objects.filter(
        Q(dropped_at=None) | Q(dropped_at__gt=at),
        lesson__learning=learning,
        session=session,
        context=context,
        at__lt=at,
        breached_at=None,
    )
    with totals.lessons.following(learning.project, [(learning.pk, session)]):
        is_breach = held.update(breached_at=at)
    if is_breach:
        _judge({learning}, now)


def _judge(repeated: set[Learning], now: datetime) -> None:
    """Rescore the repeated lessons, and reopen those that failed in enough sessions."""
    if repeated:
        proof.update_scores(Learning.objects.filter(pk__in=[one.pk for one in repeated]))
    for learning in (one for one in repeated if one.status in (Status.PROMOTED, Status.RESOLVED)):
        if (repeats := sessions_repeated(learning, learning.status_since)) >= limits.DUE_SESSIONS:
            why = f"It was repeated in {repeats} sessions after its lesson was shown."
            if learning.guards.exists():
                why += " A call that its guard stopped counts too."
            reopen(learning, f"{why} What would work better?", now)


def escalate_if_recurred(pk: int, happened_at: datetime, now: datetime) -> None:
    """Escalate a learning that was fixed at the source and has had another event."""
    fixed_at_source = Learning.objects.filter(pk=pk, status=Status.RESOLVED, lesson=None)
    for learning in fixed_at_source.filter(status_since__lt=happened_at):
        why = "It happened again after it was fixed at the source."
        reopen(learning, f"{why} What should the agent do?", now)


def _mark_repeats(failures: list[Event], project: Project) -> set[Learning]:
    """Mark the deliveries that a failure repeated anyway, and give their learnings."""
    by_session: dict[str, list[Event]] = defaultdict(list)
    for failure in failures:
        by_session[failure.session].append(failure)
    unbroken = Delivery.objects.filter(
        session__in=by_session, repeated_by=None, lesson__learning__project=project
    ).select_related("lesson__learning")
    broken = []
    for delivery in unbroken:
        repeats = (event for event in by_session[delivery.session] if _repeats(event, delivery))
        if repeat := next(repeats, None):
            delivery.repeated_by = repeat
            broken.append(delivery)
    sessions = [(delivery.lesson.learning_id, delivery.session) for delivery in broken]
    with totals.lessons.following(project, sessions):
        for delivery in broken:
            delivery.save(update_fields=["repeated_by"])
    return {delivery.lesson.learning for delivery in broken}


def _repeats(event: Event, delivery: Delivery) -> bool:
    """Say whether the agent made the lesson's mistake while it had the lesson."""
    assert event.chosen_at
    triggered_it = bool(delivery.call_id) and event.call_id == delivery.call_id
    was_dropped = delivery.dropped_at is not None and delivery.dropped_at < event.chosen_at
    is_after = event.context == delivery.context and event.chosen_at > delivery.at
    if triggered_it or was_dropped or not is_after:
        return False
    lesson = delivery.lesson
    has_same_key = event.key is not None and event.key.key_hash == delivery.key_hash
    same_failure = (
        event.learning_id == lesson.learning_id
        or (lesson.learning.reported and has_same_key)
        or lesson.learning.quotes(event.headline, event.subject)
    )
    return same_failure and (
        not event.subject or event.subject in (lesson.subjects or [event.subject])
    )


def sessions_repeated(learning: Learning, since: datetime) -> int:
    """Count the sessions in which the present lesson was shown and did not help."""
    repeated = Delivery.objects.filter(
        REPEATED,
        Q(repeated_by__occurred_at__gt=since) | Q(breached_at__gt=since),
        lesson__current_for=learning,
    )
    return repeated.values("session").distinct().count()


def reopen(learning: Learning, why: str, now: datetime) -> None:
    """Escalate a learning as a regression."""
    with suppress(lifecycle.AlreadyMoved):
        lifecycle.move(learning, Status.ESCALATED, why, now=now, regressed=True, snoozed_until=None)
