"""What a person decides about a guard. A decision names the revision that was read."""

from datetime import datetime
from typing import Any

from django.db import transaction

from learnings import lifecycle, timeline
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Guard, Learning, Lesson
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Forbidden

State = Guard.State

_UNDONE = ("trust", "state", "note", "asks", "follows_lesson", "action", "repo")


class Stale(Conflict):
    def __init__(self) -> None:
        super().__init__("This guard has changed since you read it. Read it again.")


@transaction.atomic
def approve(guard: Guard, *, revision: int, by: Actor, now: datetime, **changes: Any) -> None:
    """Switch a guard on for all who may see it.

    Its words become the lesson if none is approved.
    """
    _require_decider(guard, by)
    lock(guard)
    if guard.revision != revision:
        raise Stale
    is_unchanged = all(getattr(guard, name) == value for name, value in changes.items())
    if is_unchanged and guard.is_approved and guard.effective_state == State.ON and not guard.asks:
        return
    if guard.learning:
        if "text" in changes:
            _reword(guard, guard.learning, changes["text"], by, now)
        is_as_learned = not (guard.is_approved or "text" in changes)
        changes = _join_lesson(guard, guard.learning, is_as_learned, by, now) | changes
        if changes["follows_lesson"]:
            changes["repo"] = ""
    _decide(guard, "Approved", by, now, trust=Trust.APPROVED.value, state=State.ON, **changes)
    switch_off_twins(guard, by, now)


@transaction.atomic
def switch_off(guard: Guard, *, by: Actor, now: datetime) -> None:
    """Stop applying a guard.

    An agent token can do so only to its own person's unapproved guards.
    """
    lock(guard)
    if not by.is_agent:
        _require_decider(guard, by)
    elif guard.is_approved or guard.author_id != by.user.pk:
        raise Forbidden("Only an owner can switch this guard off.")
    if guard.state != State.OFF:
        _decide(guard, "Switched off", by, now, state=State.OFF)


@transaction.atomic
def leave_out(guard: Guard, *, by: Actor, now: datetime) -> None:
    """Leave a guard unapproved when its lesson is approved.

    One that reminds its own person's agents goes on.
    """
    _require_decider(guard, by)
    lock(guard)
    if guard.trust == Trust.OBSERVED and guard.state == State.ON:
        _decide(guard, "Did not share", by, now)
    else:
        switch_off(guard, by=by, now=now)


@transaction.atomic
def delete(guard: Guard, *, by: Actor, now: datetime) -> None:
    """Delete a guard that is off.

    A machine may learn it again, which switching it off prevents.
    """
    _require_decider(guard, by)
    lock(guard)
    if guard.state != State.OFF:
        raise Conflict("This guard is not off. Switch it off first.")
    if guard.learning:
        timeline.add(guard.learning, f"Deleted guard {guard.pk}.", by=by, now=now)
    guard.delete()


def undo_decided_with(learning: Learning, at: datetime) -> int:
    """Restore the guards that were decided at that moment and not since, and return how many."""
    decided = learning.guards.filter(decided_at=at, before_decision__isnull=False)
    for guard in decided:
        restored = guard.before_decision | {"revision": guard.revision + 1, "before_decision": None}
        Guard.objects.filter(pk=guard.pk).update(decided_at=None, decided_by=None, **restored)
    return len(decided)


def may_decide(guard: Guard, by: Actor) -> bool:
    """Say whether this person may decide on the guard.

    A person's own rule is theirs to decide, whatever their role.
    """
    return by.may_decide if guard.learning_id else not by.is_agent and guard.author == by.user


def takes_lessons_words(guard: Guard) -> bool:
    """Tell whether approving it as it stands would have it give the lesson in place of its text."""
    lesson = guard.learning.lesson if guard.learning else None
    if lesson is None or lesson.source == Lesson.Source.CATALOGUE or lesson.text == guard.text:
        return False
    return guard.is_said_by(lesson.text) and _is_covered(guard, lesson)


def lock(guard: Guard) -> None:
    """Read the guard and its learning again, and keep both unchanged until the transaction ends."""
    learning = guard.learning
    if learning:
        lock_learning(learning)
    try:
        guard.refresh_from_db(from_queryset=Guard.objects.select_for_update(no_key=True))
    except Guard.DoesNotExist as error:
        raise Conflict("This guard has just been deleted.") from error
    if learning and guard.learning_id == learning.pk:
        guard.learning = learning


def _require_decider(guard: Guard, by: Actor) -> None:
    if not may_decide(guard, by):
        by.require(Permission.DECIDE)
        raise Forbidden("Only its own person can decide on this guard.")


def _reword(guard: Guard, learning: Learning, text: str, by: Actor, now: datetime) -> None:
    """Give a guard new words.

    If it spoke with its lesson's, they are the lesson's too.
    """
    if guard.follows_lesson and guard.approved_lesson:
        versions.write(learning, text, by=by, now=now)
    guard.text = text


def _join_lesson(
    guard: Guard, learning: Learning, is_as_learned: bool, by: Actor, now: datetime
) -> dict[str, Any]:
    """See that the learning has an approved lesson, and give what the guard takes from it.

    A learning's failures may be about several paths or programs. A guard about one of them keeps
    its own words, and its own repo unless that is all of the lesson's scope.
    """
    if learning.status == Status.DISMISSED or learning.archived_at:
        raise Conflict(f"{guard.lapse} Bring that back first.")
    lesson = learning.lesson
    if not (lesson and lesson.trust == Trust.APPROVED):
        scope = _first_scope(guard, learning)
        if learning.status == Status.ESCALATED:
            lifecycle.move(learning, Status.RESOLVED, by=by, now=now, snoozed_until=None)
        lesson = versions.write(learning, guard.text, by=by, now=now, scope=scope)
    is_its_scope = lesson.repos == [guard.repo]
    is_said = lesson.text == guard.text and _is_covered(guard, lesson)
    follows = guard.follows_lesson or is_said or (is_as_learned and takes_lessons_words(guard))
    return {"follows_lesson": follows, "repo": "" if is_its_scope else guard.repo}


def _is_covered(guard: Guard, lesson: Lesson) -> bool:
    """Say whether the lesson applies in the guard's repo."""
    return not (guard.repo and lesson.repos) or guard.repo in lesson.repos


def switch_off_twins(guard: Guard, by: Actor, now: datetime) -> None:
    """Switch off the guards that do the same as this newly shared one.

    Teammates' machines may have learned the same guard, which is now everyone's.
    """
    if guard.learning:
        for other in guard.learning.guards.exclude(pk=guard.pk).exclude(state=State.OFF):
            if guard.covers(other) and not other.is_approved:
                _decide(other, "Replaced", by, now, state=State.OFF, note=replaced_by(guard))


def replaced_by(guard: Guard) -> str:
    """Write the note for a guard that this one has replaced."""
    return f"Guard {guard.pk} does the same, for everyone."


def _first_scope(guard: Guard, learning: Learning) -> Scope:
    """Return the scope in which the guard was shown to hold.

    One whose lesson is gone holds where that did.
    """
    last = learning.lessons.filter(trust=Trust.APPROVED).first() if guard.is_approved else None
    repos = guard.repos or (last.repos if last else [])
    return Scope(Scope.usual(learning, guard.text).subjects, frozenset(repos))


def _decide(guard: Guard, verb: str, by: Actor, now: datetime, **changes: Any) -> None:
    """Save a decision as the guard's next revision, keeping what an undo needs."""
    guard.before_decision = {name: getattr(guard, name) for name in _UNDONE}
    guard.note, guard.asks, guard.decided_by, guard.decided_at = "", False, by.user, now
    guard.revision += 1
    for name, value in changes.items():
        setattr(guard, name, value)
    guard.save()
    if guard.learning:
        timeline.add(guard.learning, f"{verb} guard {guard.pk}.", by=by, now=now)
