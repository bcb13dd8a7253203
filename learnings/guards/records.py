"""Storing what guards did on agents' machines, and acting on guards that are in the way."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto

from django.db import transaction
from django.db.models import Q

from learnings import timeline
from learnings.guards import access, counts, decisions, learned
from learnings.guards.schemas import RecordIn
from learnings.lessons import regressions
from learnings.models import Guard, GuardRecord, Learning, Lesson
from selfimprove.core import limits
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict

Kind, Outcome, State = GuardRecord.Kind, GuardRecord.Outcome, Guard.State


class Stored(Enum):
    NEW = auto()
    DUPLICATE = auto()
    UNKNOWN_GUARD = auto()


def store(records: Sequence[RecordIn], *, by: Actor, now: datetime) -> list[Stored]:
    """Store each record once. Sending one again may add its outcome."""
    by.require(Permission.RECORD)
    results = [Stored.UNKNOWN_GUARD] * len(records)
    places: dict[int | str, list[int]] = {}
    for place, record in enumerate(records):
        places.setdefault(record.guard, []).append(place)
    for name, its_places in places.items():
        if guard := _find(name, by):
            with suppress(Conflict), transaction.atomic():  # it has just been deleted
                decisions.lock(guard)
                for place in its_places:
                    results[place] = _store_one(guard, records[place], by, now)
                _react(guard, now)
    return results


def _find(name: int | str, by: Actor) -> Guard | None:
    """Find a guard that can have reached this person's agents, by its id or its key."""
    own = Q(author=by.user)
    named = Q(pk=name) if isinstance(name, int) else own & Q(key=name)
    found = access.visible(by).filter(named).first()
    return found if found and (found.is_approved or found.author_id == by.user.pk) else None


def _store_one(guard: Guard, record: RecordIn, by: Actor, now: datetime) -> Stored:
    fields = record.model_dump(include={"kind", "session", "call_id"})
    fields |= {"outcome": record.outcome, "occurred_at": min(record.occurred_at or now, now)}
    stored, is_new = guard.records.get_or_create(user=by.user, uid=record.id, defaults=fields)
    if record.outcome and not stored.outcome:
        guard.records.filter(pk=stored.pk).update(outcome=record.outcome)
    if is_new and guard.learning and record.session and stored.kind != Kind.ALLOW:
        where = {"session": record.session, "context": record.context}
        regressions.record_breach(guard.learning, **where, at=stored.occurred_at, now=now)
    return Stored.NEW if is_new else Stored.DUPLICATE


def _react(guard: Guard, now: datetime) -> None:
    """Act on a guard whose records show that it is in the way.

    Only what has happened since a person last decided on it counts against a guard.
    """
    if guard.state != State.ON:
        return
    records = guard.records.all()
    records = records.filter(occurred_at__gte=guard.decided_at) if guard.decided_at else records
    since = counts.total(records)
    if guard.is_approved:
        # A lesson whose guard is at work must not be offered for archiving as unused.
        Lesson.objects.filter(current_for=guard.learning_id or 0).update(used_at=now)
        _return_if_overridden(guard, since, now)
    elif guard.source != Guard.Source.LEARNED:
        if since.overrides >= limits.GUARD_OVERRIDES:
            guard.state, guard.asks = State.QUIET, True
            guard.note = f"It was overridden {since.overrides} times before anybody approved it."
            guard.save()
    elif records.filter(kind=Kind.OVERRIDE, outcome=Outcome.WORKED).exists():
        learned.retire(guard, now)
    elif since.stops and not (guard.asks or guard.decided_at):
        # It has been of use, so it is worth sharing, if there is anybody to share it with.
        guard.asks = guard.project.members.count() > 1
        guard.save()


def _return_if_overridden(guard: Guard, since: counts.Counts, now: datetime) -> None:
    """Send a guard that is mostly overridden back to its owner.

    It stays on, or an agent could get rid of it by sending records.
    """
    passed = since.overrides - since.overrides_failed + since.allowances
    if guard.asks or passed < limits.GUARD_RETURN_OVERRIDES or 2 * passed <= since.stops:
        return
    guard.asks = True
    guard.note = f"It was overridden or allowed {passed} times in {max(passed, since.stops)} stops."
    guard.save()
    if guard.learning:
        note = f"Guard {guard.pk} went back to its owner. {guard.note}"
        timeline.add(guard.learning, note, by=None, now=now)
        Learning.objects.filter(pk=guard.learning.pk).update(assignee=guard.decided_by)
