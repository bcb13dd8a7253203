"""Storing events, each once, in the learning of its kind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from learnings import capture_sql, retention, search, timeline, totals
from learnings.groups import grouping, slugs
from learnings.ingest.schemas import EventIn
from learnings.lessons import regressions
from learnings.models import Event, Learning
from learnings.search.index import INDEXED_EVENTS
from selfimprove.core import limits
from selfimprove.core.fingerprint import Fingerprint
from selfimprove.core.vocabulary import LearningType, Severity, Status
from selfimprove.projects.access import Actor
from selfimprove.projects.locks import turn
from selfimprove.projects.models import Project

_NOT_COLUMNS = {"id", "severity", "source", "occurred_at", "chosen_at", "awaits_scan", "fact"}


@dataclass(frozen=True)
class Receipt:
    learning: int | None
    duplicate: bool
    waiting: bool = False


@dataclass(frozen=True)
class _Arrival:
    event: Event
    kind: Fingerprint
    severity: Severity | None


def store(incoming: Sequence[EventIn], *, by: Actor, now: datetime) -> list[Receipt]:
    """Store and group events that need nobody's consent, and give a receipt for each."""
    arrivals = [_prepare(event, by, now) for event in incoming]  # before the lock is taken
    receipts = []
    fresh: list[_Arrival] = []
    timed: list[Event] = []
    with turn(by.project):
        known = _stored(by.project, [event.id for event in incoming])
        thinned = retention.find_thinned(by.project, (event.id for event in incoming))
        keys = grouping.Keys(by.project, (arrival.kind for arrival in arrivals))
        for arrival in arrivals:
            if learning := thinned.get(arrival.event.uid):
                receipts.append(Receipt(learning, duplicate=True))
                continue
            event = known.setdefault(arrival.event.uid, arrival.event)
            if event is arrival.event:
                key = keys.find(arrival.kind) or keys.create(
                    arrival.kind, _create_learning(arrival, by).pk
                )
                event.key_id, event.learning_id = key.pk, key.learning_id
                fresh.append(arrival)
            elif "chosen_at" in _complete(event, arrival.event, by.project):
                timed.append(event)
            receipts.append(Receipt(event.learning_id, duplicate=event is not arrival.event))
        if fresh:
            _add(fresh, by.project, now)
        regressions.record_repeats([*timed, *(one.event for one in fresh)], by.project, now)
    return receipts


def _stored(project: Project, uids: list[str]) -> dict[str, Event]:
    """Return the events that are already stored, by uid."""
    ids = capture_sql.stored_ids(project.pk, uids)
    found = Event.objects.filter(pk__in=ids).defer("output", "text") if ids else ()
    return {event.uid: event for event in found}


def _prepare(incoming: EventIn, by: Actor, now: datetime) -> _Arrival:
    """Build the unsaved event and its fingerprint from an incoming one."""
    event = Event(
        project_id=by.project.pk,
        uid=incoming.id,
        user_id=by.user.pk,
        source_path=incoming.source.path,
        source_line=incoming.source.line,
        occurred_at=incoming.occurred_at or now,
        received_at=now,
        **incoming.model_dump(mode="json", exclude=_NOT_COLUMNS),
    )
    if not incoming.awaits_scan:
        event.chosen_at = incoming.chosen_at or event.occurred_at
    kind = grouping.fingerprint_of(event)
    event.headline, event.subject = kind.headline, kind.subject[: limits.NAME_LENGTH]
    return _Arrival(event, kind, incoming.severity)


def _create_learning(first: _Arrival, by: Actor) -> Learning:
    """Start a learning for the first event of its kind."""
    event, kind = first.event, first.kind
    learning = Learning(
        project=by.project,
        title=kind.title,
        type=event.type,
        severity=first.severity or (Severity.LOW if kind.churn else Severity.MEDIUM),
        error_type=kind.error_type or "",
        area=kind.program[: limits.NAME_LENGTH],
        context=event.text,
        reported=event.type != LearningType.ERROR,
        churn=kind.churn,
        author=by.user,
        by_agent=by.is_agent,
        first_seen=event.occurred_at,
        last_seen=event.occurred_at,
        status_since=event.received_at,
    )
    learning.slug = slugs.unused(learning)
    learning.save()
    timeline.add(learning, "Captured the first event.", by=by, now=event.received_at)
    return learning


def _complete(stored: Event, replay: Event, project: Project) -> list[str]:
    """Add what a scan knows and the hook did not, and name those fields. Only the sender may."""
    if stored.user_id != replay.user_id:
        return []
    learned = [
        field
        for field in ("recovery", "source_path", "source_line", "chosen_at")
        if getattr(replay, field) and not getattr(stored, field)
    ]
    for field in learned:
        setattr(stored, field, getattr(replay, field))
    if stored.pk:
        stored.save(update_fields=learned)
        if "recovery" in learned:
            totals.events.add_recovery(project, stored)
    return learned


def _add(fresh: list[_Arrival], project: Project, now: datetime) -> None:
    """Insert the events, and bring their learnings up to date."""
    by_learning: dict[int, list[_Arrival]] = defaultdict(list)
    for arrival in fresh:
        by_learning[arrival.event.learning_id].append(arrival)
    renamed = {pk for pk, arrivals in by_learning.items() if _has_new_subject(pk, arrivals)}
    events = [arrival.event for arrival in fresh]
    with totals.adding(project, events):
        capture_sql.add(events)
    for pk, count, severity, status in capture_sql.counts_and_statuses(by_learning):
        arrivals = by_learning[pk]
        severities = {severity, *(arrival.severity for arrival in arrivals)}
        if (worst := next(one for one in Severity if one in severities)) != severity:
            Learning.objects.filter(pk=pk).update(severity=worst)
        if pk in renamed or count - len(arrivals) < INDEXED_EVENTS:
            search.refresh(Learning.objects.get(pk=pk))
        if status == Status.RESOLVED:
            regressions.escalate_if_recurred(
                pk, max(one.event.occurred_at for one in arrivals), now
            )


def _has_new_subject(learning: int, arrivals: list[_Arrival]) -> bool:
    """Say whether an event names a missing module or command that is new to the learning."""
    subjects = {arrival.event.subject for arrival in arrivals} - {""}
    return any(
        not Event.objects.filter(learning=learning, subject=subject).exists()
        for subject in subjects
    )
