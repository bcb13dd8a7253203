"""Which learnings have earned an attempt. One-offs have not: they would bury the inbox."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.db.models import F, Max, Q, QuerySet

from learnings.groups import grouping
from learnings.models import Event, Learning
from learnings.models.learning import SEVERITY_RANK
from reviews.fixes import catalogue, recoveries
from reviews.models import Attempt, Draft
from selfimprove.core import limits
from selfimprove.core.evolution import Outcome
from selfimprove.core.vocabulary import LearningType, Severity, Status
from selfimprove.projects.models import Project

SPAN = timedelta(days=limits.DUE_DAYS)
# The latest events stand for the rest.
_SAMPLE = 100
# Events that never recur are at most two a month, so no history has room for more.
_LOOKED_AT = 2_000


def learnings(project: Project) -> Iterator[Learning]:
    """Yield the learnings that are due, the worst first, each read just before its turn."""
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
        if learning and is_due(learning):
            yield learning


def is_due(learning: Learning) -> bool:
    if _is_urgent(learning):
        return True
    is_answered = learning.lesson_id or learning.correction
    return recur(learning.events.all()) and bool(is_answered or not teaches_nothing(learning))


def teaches_nothing(learning: Learning) -> bool:
    """Tell whether what recurs is not one mistake that anybody could write a lesson for.

    That is so of churn, refusals, passing faults and tool errors that explain themselves. It is
    also so of failures that only look alike, such as three wrong paths, unless a fix is known.
    """
    events = list(learning.events.order_by("-occurred_at")[:_SAMPLE])
    alike: dict[str, list[Event]] = defaultdict(list)
    for event in reversed(events):
        entry = catalogue.entry_for(event.tool, event.headline)
        if not (entry and entry.is_self_evident):
            kind = grouping.fingerprint_of(event)
            if not (kind.churn or kind.is_passing):
                alike["" if entry else kind.instance].append(event)
    if any(len(same) == len(events) or _recur(map(_when, same)) for same in alike.values()):
        return False
    fix = recoveries.find(learning) if alike else None
    return bool(events) and not (fix and fix.lesson and _is_news(fix.lesson, learning))


def _is_news(advice: str, learning: Learning) -> bool:
    """Tell whether the project has not been offered this advice for another failure."""
    others = Attempt.objects.filter(learning__project=learning.project_id, lesson=advice)
    return not others.exclude(learning=learning).exists()


def recur(events: QuerySet[Event]) -> bool:
    """Tell whether any one span holds enough events or sessions."""
    return _recur(events.order_by("occurred_at").values_list("occurred_at", "session")[:_LOOKED_AT])


def _recur(in_order: Iterable[tuple[datetime, str]]) -> bool:
    """Say whether these sightings are enough events or sessions to count as recurring.

    An event with no session counts as a session of its own.
    """
    recent: deque[tuple[datetime, str | int]] = deque()
    for place, (at, session) in enumerate(in_order):
        recent.append((at, session or place))
        while at - recent[0][0] > SPAN:
            recent.popleft()
        sessions = {session for _, session in recent}
        if len(recent) >= limits.DUE_EVENTS or len(sessions) >= limits.DUE_SESSIONS:
            return True
    return False


def _when(event: Event) -> tuple[datetime, str]:
    """Return an event's time and session."""
    return event.occurred_at, event.session


def _being_repaired(project: Project) -> QuerySet[Learning]:
    """Return the learnings with a cycle at work, or a patch that waits or has held."""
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
    """Say whether the learning is due at once, without recurring.

    An imported one is old news, until it happens here.
    """
    return not learning.imported and (learning.reported or learning.severity == Severity.CRITICAL)
