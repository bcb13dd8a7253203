"""Guards that a machine learned from its person's failures, and every guard's test on history."""

from datetime import datetime

from django.db import transaction

from learnings import lifecycle, timeline
from learnings.guards import decisions, writing
from learnings.guards.schemas import HistoryIn, LearnedGuard
from learnings.ingest import submit
from learnings.locks import lock_learning
from learnings.models import Guard
from selfimprove.core import limits, safety
from selfimprove.core.redaction import MARK
from selfimprove.core.vocabulary import Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid
from selfimprove.projects.locks import lock_project

State = Guard.State


def store(sent: LearnedGuard, *, by: Actor, now: datetime) -> Guard:
    """Store or update this person's guard with that key. What a person has decided stays."""
    by.require(Permission.RECORD)
    own = by.project.guards.filter(author=by.user, key=sent.key)
    if not own.exists():
        _create(sent, by, now)
    with transaction.atomic():
        guard = own.get()
        decisions.lock(guard)
        if _is_undecided(guard) and sent.lesson and sent.has_fields:
            _reword(guard, sent)
        if sent.history:
            _save_test(guard, sent.history, by, now)
        if sent.retired and _is_undecided(guard):
            retire(guard, now)
        apply_tests(guard)
    return guard


@transaction.atomic
def record_test(guard: Guard, history: HistoryIn, *, by: Actor, now: datetime) -> None:
    """Replace the counts from one of this person's machines."""
    by.require(Permission.RECORD)
    decisions.lock(guard)
    _save_test(guard, history, by, now)
    apply_tests(guard)


def apply_tests(guard: Guard) -> None:
    """Put an `observed` guard on, or hold it as a proposal, by its own person's history."""
    if guard.trust == Trust.OBSERVED and _is_undecided(guard):
        guard.note = _objection(guard)
        guard.state = State.PROPOSED if guard.note else State.ON
        guard.save(update_fields=["note", "state"])


def retire(guard: Guard, now: datetime) -> None:
    guard.state, guard.asks = State.RETIRED, False
    guard.note = "The call that it warned about has worked."
    guard.revision += 1
    guard.save()
    if guard.learning:
        timeline.add(guard.learning, f"Retired guard {guard.pk}. {guard.note}", by=None, now=now)


def _is_undecided(guard: Guard) -> bool:
    """Say whether the guard is on or proposed, and nobody has approved it."""
    return not guard.is_approved and guard.state in (State.ON, State.PROPOSED)


def _create(sent: LearnedGuard, by: Actor, now: datetime) -> None:
    """Store a newly learned guard, and the failure that it was learned from."""
    if not (sent.event and sent.lesson and sent.has_fields and sent.repo):
        raise Invalid("A new learned guard needs its lesson, repo and event, and what it matches.")
    fields = sent.fields
    [receipt] = submit.submit_events([sent.event], by=by, now=now)
    with transaction.atomic():
        lock_project(by.project)
        learning = by.project.learnings.filter(pk=receipt.learning or 0).first()
        if learning is None:
            raise Invalid("Its failure has just been deleted.")
        lock_learning(learning)
        if by.project.guards.filter(author=by.user, key=sent.key).exists():
            return
        writing.require_room(by)
        guard = Guard(
            project=by.project,
            learning=learning,
            key=sent.key,
            fields=fields,
            text=sent.lesson,
            repo=sent.repo,
            trust=Trust.OBSERVED,
            source=Guard.Source.LEARNED,
            author=by.user,
            state=State.PROPOSED,
            created_at=now,
        )
        others = list(learning.guards.all())
        if twin := next((one for one in others if one.is_approved and one.covers(guard)), None):
            guard.state, guard.note = State.OFF, decisions.replaced_by(twin)
        guard.save()
        if not (others or learning.lesson_id):
            lifecycle.ask_again(learning, "A guard has been learned for it. Is it right?", now)


def _reword(guard: Guard, sent: LearnedGuard) -> None:
    """Update the guard's text and conditions, as a new revision, if they have changed."""
    if (guard.text, guard.fields) != (sent.lesson, sent.fields):
        guard.text, guard.fields, guard.revision = sent.lesson, sent.fields, guard.revision + 1
        guard.save()


def _save_test(guard: Guard, history: HistoryIn, by: Actor, now: datetime) -> None:
    counted = history.model_dump(exclude={"machine"}) | {"at": now}
    guard.tests.update_or_create(user=by.user, machine=history.machine, defaults=counted)


def _objection(guard: Guard) -> str:
    """Say why a learned guard may not go live by itself, or return ""."""
    tests = list(guard.tests.filter(user=guard.author_id or 0))
    calls, good = sum(test.calls for test in tests), sum(test.good for test in tests)
    matched = good + sum(test.failures for test in tests)
    if guard.source == Guard.Source.LEARNED:
        if danger := safety.objection(guard.text):
            return danger
        if MARK in guard.text:
            return "Part of its text was redacted."
        if good:
            return f"It would have stopped {good:,} good call{'s' if good > 1 else ''}."
    if calls >= limits.GUARD_SHARE_CALLS and matched > limits.GUARD_SHARE * calls:
        return f"It matches {matched:,} of {calls:,} past calls, which is too many to go unasked."
    return ""
