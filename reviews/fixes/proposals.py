"""The lesson that an escalation's form starts with. It is served only if an owner accepts it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Length
from django.db.models.lookups import LessThanOrEqual

from learnings.groups import replies
from learnings.models import Event, Learning
from reviews.models import Attempt, Suggestion
from selfimprove.core import corrections, limits, safety
from selfimprove.core.vocabulary import LearningType

_failures = Event.objects.filter(learning=OuterRef(OuterRef("pk")))
_replies = replies.after(_failures, OuterRef("project")).filter(
    LessThanOrEqual(Length("text"), limits.PROPOSAL_LENGTH)
)
# What `best` has to know of a learning's events, as annotations.
CLUES = {"reply": Subquery(_replies.order_by("-occurred_at").values("text")[:1])}


def suggested(learning: Learning) -> Suggestion:
    """Return the reviewer's suggestion while it is on offer, else an empty one."""
    suggestion: Suggestion | None = getattr(learning, "suggestion", None)
    return (
        suggestion if suggestion and suggestion.proposal and not learning.lesson else Suggestion()
    )


def best(learning: Learning, attempt: Attempt, clues: Mapping[str, Any]) -> str:
    """Return the proposal, or "" if nothing is known. It never holds an error's own words."""
    if learning.lesson:
        return learning.lesson.text
    if learning.correction:
        return learning.correction
    if written := suggested(learning).proposal:
        return written
    if attempt.lesson and not attempt.flag:
        return attempt.lesson
    if learning.type == LearningType.CORRECTION:
        return learning.context
    said = corrections.instruction_in(clues.get("reply") or "")
    return "" if safety.danger(said) else said
