"""The link between a failure and the correction that a person typed after it.

Such a correction carries the failed call's id, so the link is read from the events and not stored.
"""

from django.db.models import Exists, OuterRef, QuerySet

from learnings.models import Event, Learning
from selfimprove.core.vocabulary import LearningType


def after(failures: QuerySet[Event], project: int | OuterRef) -> QuerySet[Event]:
    """Return the corrections that followed any of these failures."""
    same_call = failures.filter(
        type=LearningType.ERROR,
        call_id=OuterRef("call_id"),
        session=OuterRef("session"),
        user=OuterRef("user"),
    )
    return Event.objects.filter(
        Exists(same_call),
        learning__project=project,
        learning__type=LearningType.CORRECTION,
        call_id__gt="",
    )


def linked(learning: Learning) -> list[Learning]:
    """Return the corrections that followed a failure, or the failures before a correction."""
    if learning.type != LearningType.CORRECTION:
        events = after(learning.events.all(), learning.project_id)
    else:
        calls = learning.events.exclude(call_id="").values("call_id")
        if not calls.exists():
            return []
        events = learning.project.events.filter(
            type=LearningType.ERROR, call_id__in=calls, session__in=calls.values("session")
        )
    return list(Learning.objects.filter(pk__in=events.values("learning")).order_by("-last_seen"))
