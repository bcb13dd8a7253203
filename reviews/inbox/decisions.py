"""What an owner can decide about an open learning."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q

from learnings import lifecycle, timeline
from learnings.guards import decisions as guard_decisions
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Learning
from reviews.drafts import gate
from reviews.inbox import mistakes
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status
from selfimprove.projects import members
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid


@transaction.atomic
def resolve(
    learning: Learning, lesson: str, *, by: Actor, now: datetime, scope: Scope | None = None
) -> None:
    """Resolve a learning with a redacted lesson, or with none if it was fixed at the source."""
    _decide(learning, Status.RESOLVED, "" if lesson else "Fixed at the source.", by, now)
    if lesson:
        versions.write(learning, lesson, by=by, now=now, scope=scope)
    else:
        versions.set_current(learning, None)


@transaction.atomic
def dismiss(learning: Learning, *, by: Actor, now: datetime) -> None:
    """Dismiss a learning. It goes on counting, but asks nothing and teaches nothing.

    If the question was whether its lesson applies in another repo, the lesson stays as it is.
    """
    lock_learning(learning)
    if mistakes.offer(learning).kind == mistakes.Kind.OTHER_REPO:
        _decide(learning, Status.RESOLVED, "Left the lesson where it applied.", by, now)
        lifecycle.promote(learning, now)
    else:
        _decide(learning, Status.DISMISSED, "", by, now)


def settle(learning: Learning, status: Status, *, by: Actor, now: datetime) -> None:
    """Record a decision on a locked learning that asks for one, even if it is promoted."""
    if learning.status == Status.PROMOTED:
        lifecycle.decide_promoted(learning, status, by=by, now=now)
    else:
        _decide(learning, status, "", by, now)


@transaction.atomic
def undo(learning: Learning, *, by: Actor, now: datetime, read: int | None = None) -> None:
    """Return to the status and the lesson from before the last decision."""
    by.require(Permission.DECIDE)
    lock_learning(learning)
    timeline.require_unchanged(learning, read)
    if (decision := lifecycle.last_decision(learning)) is None:
        raise Conflict("There is no decision to undo.")
    lifecycle.revert(learning, Status(decision.from_status), "Undid the decision.", by=by, now=now)
    if decision.to_status == Status.RESOLVED:
        versions.set_current(learning, decision.lesson_before)
    guard_decisions.undo_decided_with(learning, decision.at)
    learning.repo_questions.filter(answered_at=decision.at).update(answered_at=None)
    for draft in learning.drafts.filter(decided_at=decision.at):
        with suppress(Conflict):  # somebody else decided on it, and the next review sees to it
            gate.reopen(draft, revision=draft.revision, by=by, now=now)


@transaction.atomic
def take_back(learning: Learning, *, by: Actor, now: datetime, read: int | None = None) -> None:
    """Undo this person's own decision or snooze, unless somebody else has worked on it since."""
    lock_learning(learning)
    timeline.require_unchanged(learning, read)
    decision = lifecycle.last_decision(learning)
    changes = learning.timeline.filter(is_comment=False, by_agent=False).exclude(by=None)
    last = changes.first()
    is_theirs = last is not None and last.by == by.user
    is_guards_alone = last and not (decision and decision.at == last.at)
    if (
        last
        and is_theirs
        and is_guards_alone
        and guard_decisions.undo_decided_with(learning, last.at)
    ):
        timeline.add(learning, "Undid the decision on its guard.", by=by, now=now)
    elif is_theirs and learning.snoozed_until:
        snooze(learning, None, by=by, now=now)
    elif is_theirs and decision and decision.by == by.user:
        undo(learning, by=by, now=now)
    else:
        raise Conflict("There is nothing of yours to undo.")


@transaction.atomic
def snooze(learning: Learning, until: datetime | None, *, by: Actor, now: datetime) -> None:
    """Hide a learning from the queue until the given time.

    With no time, bring it back.
    """
    if until and not now < until <= now + timedelta(days=limits.SNOOZE_DAYS):
        raise Invalid(f"Snooze it until a time in the next {limits.SNOOZE_DAYS} days.")
    note = "Ended the snooze."
    if until:
        note = f"Snoozed until {until.astimezone(by.project.zone):%Y-%m-%d %H:%M}."
    _set_while_open(learning, note, by, now, snoozed_until=until)


@transaction.atomic
def assign(learning: Learning, username: str, *, by: Actor, now: datetime) -> None:
    """Hand a learning to one owner.

    With no name, hand it back to all of them.
    """
    to = members.deciders(by.project).filter(username=username).first()
    if username and to is None:
        raise Invalid(f"{username} is not an owner or an admin of this project.")
    _set_while_open(learning, f"Assigned to {to or 'any owner'}.", by, now, assignee=to)


def _decide(learning: Learning, status: Status, note: str, by: Actor, now: datetime) -> None:
    """Move a learning to the status that an owner decided, and close its repo questions."""
    by.require(Permission.DECIDE)
    lock_learning(learning)
    lifecycle.move(learning, status, note, by=by, now=now, snoozed_until=None)
    learning.repo_questions.filter(answered_at=None).update(answered_at=now)


def _set_while_open(
    learning: Learning, note: str, by: Actor, now: datetime, **fields: object
) -> None:
    by.require(Permission.DECIDE)
    is_open = Q(status__in=lifecycle.OPEN) | Q(pk__in=mistakes.undecided(by.project))
    if not Learning.objects.filter(is_open, pk=learning.pk).update(**fields):
        raise lifecycle.AlreadyMoved("Somebody else decided this first. Look at it again.")
    timeline.add(learning, note, by=by, now=now)
    learning.refresh_from_db()
