"""Which learnings have earned an attempt. One-offs have not: they would bury the inbox."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import F, Max, Q, QuerySet

from learnings.models import Event, Learning
from learnings.models.learning import SEVERITY_RANK
from reviews.models import Draft
from selfimprove.core.evolution import Outcome
from selfimprove.core.vocabulary import LearningType, Severity, Status
from selfimprove.projects.models import Project

SPAN = timedelta(days=30)
EVENTS = 3
# Events that never recur are at most two a month, so no history has room for more.
_LOOKED_AT = 2_000


def learnings(project: Project) -> Iterator[Learning]:
    """The worst first, each read just before its turn."""
    waiting = project.learnings.filter(
        status=Status.REVIEWED, type__in=[LearningType.ERROR, LearningType.CORRECTION]
    )
    possible = waiting.filter(
        Q(reported=True) | Q(severity=Severity.CRITICAL) | Q(churn=False, count__gt=1)
    ).exclude(Q(pk__in=_being_repaired(project)) | Q(imported=True, count=1))
    # One on which the model's server always fails must not hold up the rest night after night.
    postponed = Max("timeline__at", filter=Q(timeline__from_status=Status.FIX_ATTEMPTED))
    in_turn = possible.annotate(postponed=postponed).order_by(
        F("postponed").asc(nulls_first=True), SEVERITY_RANK, "-count", "pk"
    )
    for pk in list(in_turn.values_list("pk", flat=True)):
        learning = possible.filter(pk=pk).first()
        if learning and (_is_urgent(learning) or recur(learning.events.all())):
            yield learning


def recur(events: QuerySet[Event]) -> bool:
    """Whether any one span holds enough events, or two sessions. No session counts as a new one."""
    recent: deque[datetime] = deque(maxlen=EVENTS)
    last_session = ""
    in_order = events.order_by("occurred_at").values_list("occurred_at", "session")
    for at, session in in_order[:_LOOKED_AT]:
        if recent and at - recent[-1] <= SPAN and (session != last_session or not session):
            return True
        recent.append(at)
        if len(recent) == EVENTS and at - recent[0] <= SPAN:
            return True
        last_session = session
    return False


def _being_repaired(project: Project) -> QuerySet[Learning]:
    """The evolver is at work, or its patch waits, or was taken and the mistake has not recurred."""
    taken = [Draft.Status.APPROVED, Draft.Status.APPLIED]
    patches = project.drafts.filter(
        Q(status=Draft.Status.DRAFT)
        | Q(status__in=taken, decided_at__gte=F("learning__last_seen")),
        kind=Draft.Kind.PATCH,
    )
    return project.learnings.filter(
        Q(repair__outcome=Outcome.RUNNING) | Q(pk__in=patches.values("learning"))
    )


def _is_urgent(learning: Learning) -> bool:
    """An imported one is old news, until it happens here."""
    return not learning.imported and (learning.reported or learning.severity == Severity.CRITICAL)
