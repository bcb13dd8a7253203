"""What agents and people say of a lesson. One that does harm goes to its owner."""

from datetime import datetime

from django.db import transaction

from learnings import lifecycle
from learnings.lessons import proof
from learnings.locks import lock_learning
from learnings.models import Feedback, Learning
from selfimprove.core import limits
from selfimprove.core.text import shorten
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict


@transaction.atomic
def give(
    learning: Learning, verdict: str, note: str, session: str, *, by: Actor, now: datetime
) -> None:
    """Record a verdict on a lesson.

    A person has one verdict in each session, so repeating it adds no weight.
    """
    by.require(Permission.RECORD)
    lock_learning(learning)
    if learning.lesson is None:
        raise Conflict("This learning has no lesson to give feedback on.")
    Feedback.objects.update_or_create(
        lesson=learning.lesson,
        user=by.user,
        session=session,
        defaults={"verdict": verdict, "note": note, "at": now},
    )
    proof.update_scores(Learning.objects.filter(pk=learning.pk))
    if verdict == Feedback.Verdict.HARMFUL and _is_in_doubt(learning):
        _ask_owner(learning, note, by, now)


def _is_in_doubt(learning: Learning) -> bool:
    """Say whether the complaints about a lesson outweigh its record of helping."""
    if learning.status in (Status.ESCALATED, Status.DISMISSED) or learning.archived_at:
        return False
    record = proof.of(learning)
    return 2 * record.harmful >= record.helpful


def _ask_owner(learning: Learning, note: str, by: Actor, now: datetime) -> None:
    """Escalate a learning whose lesson was reported to do harm."""
    who = f"{by.user}'s agent" if by.is_agent else str(by.user)
    why = f': "{shorten(" ".join(note.split()), limits.STEP_LENGTH)}"' if note else "."
    question = (
        f"The lesson did harm, according to {who}{why} "
        "Reword it, save it as it is, or dismiss this to stop serving it."
    )
    if learning.status == Status.RAW:
        lifecycle.move(learning, Status.REVIEWED, now=now)
    elif learning.status == Status.FIXED:
        lifecycle.promote(learning, now)
    lifecycle.move(learning, Status.ESCALATED, question, now=now, snoozed_until=None)
