"""The statuses of a learning, and the only code that changes them."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from learnings import timeline
from learnings.models import Activity, Learning
from selfimprove.core.vocabulary import ErrorType, Status
from selfimprove.projects import areas, members
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict

AT_ONCE = 500
DECISIONS = {Status.RESOLVED, Status.DISMISSED}
OPEN = {Status.RAW, Status.REVIEWED, Status.FIX_ATTEMPTED, Status.ESCALATED}
NEXT = {
    Status.RAW: {Status.REVIEWED, *DECISIONS},
    Status.REVIEWED: {Status.FIX_ATTEMPTED, Status.ESCALATED, Status.PROMOTED, *DECISIONS},
    Status.FIX_ATTEMPTED: {Status.FIXED, Status.ESCALATED, Status.REVIEWED, *DECISIONS},
    Status.ESCALATED: DECISIONS,
    Status.FIXED: {Status.PROMOTED},
    Status.RESOLVED: {Status.PROMOTED, Status.ESCALATED},
    Status.PROMOTED: {Status.ESCALATED},
    Status.DISMISSED: set(),
}


class AlreadyMoved(Conflict):
    """The status is no longer the one that the change was meant for."""


def move(
    learning: Learning,
    to: Status,
    note: str = "",
    *,
    by: Actor | None = None,
    now: datetime,
    **fields: object,
) -> None:
    """Change the status, and any fields with it, unless it has changed since it was read."""
    if to not in NEXT[Status(learning.status)]:
        raise AlreadyMoved(f"This learning is already {learning.status}, so it cannot be {to}.")
    _change(learning, to, timeline.entry(learning.pk, note, by=by, now=now), fields)


def decide_promoted(learning: Learning, to: Status, *, by: Actor, now: datetime) -> None:
    """Resolve or dismiss a promoted learning whose lesson or guard still waited for a person."""
    _change(
        learning,
        to,
        timeline.entry(learning.pk, "", by=by, now=now),
        {"promoted_to": "", "snoozed_until": None},
    )


def promote(learning: Learning, now: datetime) -> None:
    """File a learning that has its lesson under bug fixes or improvements."""
    shelf = promotion_target(learning)
    note = f"Filed under {shelf.label.lower()}."
    move(learning, Status.PROMOTED, note, now=now, promoted_to=shelf.value)


def promotion_target(learning: Learning) -> Learning.PromotedTo:
    is_bug = learning.error_type in (ErrorType.CODE_BUG, ErrorType.LOGIC_ERROR)
    return Learning.PromotedTo.BUG_FIXES if is_bug else Learning.PromotedTo.IMPROVEMENTS


def revert(learning: Learning, to: Status, note: str, *, by: Actor | None, now: datetime) -> None:
    """Go back to an earlier status, and so to the place in the queue that it had."""
    reached = learning.timeline.filter(to_status=to, by=None).first()
    undone = timeline.entry(learning.pk, note, by=by, now=now)
    shelf = promotion_target(learning).value if to == Status.PROMOTED else ""
    _change(
        learning, to, undone, {"promoted_to": shelf, "status_since": reached.at if reached else now}
    )


def ask_again(learning: Learning, question: str, now: datetime) -> bool:
    """Put an open escalation to its owner anew, as there is now a proposal. Say if it was one."""
    if learning.status != Status.ESCALATED:
        return False
    asked = timeline.entry(learning.pk, question, by=None, now=now)
    _change(learning, Status.ESCALATED, asked, {"snoozed_until": None})
    return True


def last_decision(learning: Learning) -> Activity | None:
    """Find the decision that the learning's status still rests on, if a person made one."""
    shelving = Q(to_status=Status.PROMOTED, by=None)  # with a person, it is an undo
    moves = learning.timeline.exclude(Q(to_status="") | shelving)
    last = moves.first()
    return last if last and last.to_status in DECISIONS else None


@transaction.atomic
def mark_reviewed(learnings: QuerySet[Learning], now: datetime) -> int:
    """Mark some raw learnings as reviewed at once, and return how many.

    Capture waits while it does.
    """
    locked = learnings.filter(status=Status.RAW).select_for_update()
    raw = list(locked.values_list("pk", flat=True)[:AT_ONCE])
    Learning.objects.filter(pk__in=raw).update(status=Status.REVIEWED, status_since=now)
    Activity.objects.bulk_create(
        Activity(learning_id=pk, at=now, from_status=Status.RAW, to_status=Status.REVIEWED)
        for pk in raw
    )
    return len(raw)


@transaction.atomic
def _change(learning: Learning, to: Status, activity: Activity, fields: dict[str, object]) -> None:
    """Write the new status and its timeline entry, unless somebody else moved it first."""
    changes = {"status": to.value, "status_since": activity.at, **fields}
    # Of two people or workers who read the same status, only the first finds it unchanged.
    if not Learning.objects.filter(pk=learning.pk, status=learning.status).update(**changes):
        raise AlreadyMoved("Somebody else decided this first. Look at it again.")
    activity.from_status, activity.to_status = learning.status, to
    activity.lesson_before_id = learning.lesson_id
    activity.save()
    for name, value in changes.items():
        setattr(learning, name, value)
    if to is Status.ESCALATED and activity.by is None:  # an undo leaves it with whoever had it
        _find_owner(learning, activity.at)


def _find_owner(learning: Learning, now: datetime) -> None:
    """Leave an escalation with an assignee who can still decide.

    Otherwise it goes by its area.
    """
    learning.refresh_from_db(fields=["assignee", "area"])  # a review read them long ago
    if not members.deciders(learning.project).filter(pk=learning.assignee_id or 0).exists():
        learning.assignee = areas.owner(learning.project, learning.area)
        learning.save(update_fields=["assignee"])
        if learning.assignee:
            timeline.add(learning, f"Assigned to {learning.assignee}.", by=None, now=now)
