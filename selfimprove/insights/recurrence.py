"""Whether mistakes come back, and what was seen around each lesson. It claims no cause."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import median
from typing import Any

from django.db.models import Count, DateField, F, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Trunc

from learnings import cache, lifecycle, retention
from learnings.lessons import proof
from learnings.models import Activity, Event, Learning, ThinnedEvent
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.models import Project

LISTED = 10
BREAKDOWNS = {"repo": "repo", "runtime": "runtime", "error_type": "learning__error_type"}

_MISTAKES = [LearningType.ERROR, LearningType.CORRECTION]
_FIGURES = {
    "failures": Count("pk"),
    "firsts": Count("learning", distinct=True, filter=Q(occurred_at=F("learning__first_seen"))),
}


@dataclass(frozen=True)
class Rate:
    """A repeat is any mistake but the first of its learning."""

    name: str | date
    failures: int
    repeats: int

    @property
    def percent(self) -> int:
        return round(100 * self.repeats / self.failures) if self.failures else 0


@dataclass(frozen=True)
class Recurring:
    learning: Learning
    events: int
    sessions: int


@dataclass(frozen=True)
class Observed:
    learning: Learning
    record: proof.Record


@dataclass(frozen=True)
class Waits:
    """From a question reaching the inbox to an owner's decision."""

    decided: int
    median_seconds: float | None
    longest_seconds: float | None


@dataclass(frozen=True)
class Insights:
    counted_at: datetime
    total: Rate
    step: str
    over_time: list[Rate]
    recurring: list[Recurring]
    held: list[Observed]
    not_measured: list[Observed]
    failed: list[Observed]
    missed: list[Observed]
    by: dict[str, list[Rate]]
    waits: Waits


def of(project: Project, days: int, now: datetime, **narrowed: str) -> Insights:
    """For so many days, or with 0 all time. `narrowed` names a repo, a runtime or an error type."""
    name = ("insights", days, sorted(narrowed.items()))
    return cache.of_project(project, name, lambda: _count(project, days, now, narrowed))


def has_lately(project: Project, days: int, now: datetime) -> bool:
    recent = project.learnings.filter(last_seen__gte=now - timedelta(days=days))
    return recent.filter(type__in=_MISTAKES, churn=False).exists()


def _count(project: Project, days: int, now: datetime, narrowed: dict[str, str]) -> Insights:
    since = now - timedelta(days=days) if days else None
    only = {BREAKDOWNS[name]: value for name, value in narrowed.items() if value}
    # Without the churn of compiling and testing, which is how code gets written.
    ever = project.events.filter(type__in=_MISTAKES, learning__churn=False, **only)
    events = ever.filter(occurred_at__gte=since) if since else ever
    thinned = retention.like(ever) if project.thinned_at else ThinnedEvent.objects.none()
    thinned = thinned.filter(occurred_at__gte=since) if since else thinned
    learnings = project.learnings.all()
    if only:
        learnings = learnings.filter(pk__in=ever.values("learning"))
    records = proof.records(learnings.exclude(status=Status.DISMISSED), since)
    start = since or events.aggregate(first=Min("occurred_at"))["first"] or now
    step = "day" if (now - start).days <= 31 else "week" if (now - start).days <= 190 else "month"
    return Insights(
        counted_at=now,
        total=_rate("all", thinned.count(), **events.aggregate(**_FIGURES)),
        step=step,
        over_time=_over_time(events, thinned, project, start, now, step),
        recurring=_recurring(events, thinned),
        held=_top(
            records,
            lambda it: 0 if it.repeated or it.harmful or not it.measured else it.held + it.helpful,
        ),
        not_measured=_top(records, lambda it: 0 if it.measured else it.sessions + it.helpful),
        failed=_top(records, lambda it: it.repeated + it.harmful),
        missed=_top(records, lambda it: it.missed),
        by={name: _by(events, thinned, field) for name, field in BREAKDOWNS.items()},
        waits=_waits(learnings, since),
    )


def _rate(name: str | date, thinned: int, failures: int = 0, firsts: int = 0) -> Rate:
    """A learning's first event is never thinned."""
    return Rate(name, thinned + failures, thinned + failures - firsts)


def _rates(events: QuerySet[Event, Any], thinned: QuerySet[ThinnedEvent, Any]) -> dict[Any, Rate]:
    """Each lists the one value that its rows are grouped by."""
    whole = {name: counts for name, *counts in events.annotate(**_FIGURES)}
    more = dict(thinned.annotate(Count("pk")))
    return {name: _rate(name, more.get(name, 0), *whole.get(name, ())) for name in {*whole, *more}}


def _by(events: QuerySet[Event], thinned: QuerySet[ThinnedEvent], field: str) -> list[Rate]:
    rates = _rates(events.values_list(field), thinned.values_list(f"example__{field}"))
    return sorted(rates.values(), key=lambda rate: (-rate.failures, rate.name))[:LISTED]


def _over_time(
    events: QuerySet[Event],
    thinned: QuerySet[ThinnedEvent],
    project: Project,
    start: datetime,
    now: datetime,
    step: str,
) -> list[Rate]:
    """One for each step, the empty ones too."""
    period = Trunc("occurred_at", step, output_field=DateField(), tzinfo=project.zone)
    so_far = events.filter(occurred_at__lte=now)
    counted = _rates(so_far.values_list(period), thinned.values_list(period))
    first, last = (moment.astimezone(project.zone).date() for moment in (start, now))
    days = (first + timedelta(days=number) for number in range((last - first).days + 1))
    starts = dict.fromkeys(_start_of(step, day) for day in days)
    return [counted.get(day) or Rate(day, 0, 0) for day in starts]


def _start_of(step: str, day: date) -> date:
    return day - timedelta(days={"day": 0, "week": day.weekday(), "month": day.day - 1}[step])


def _recurring(events: QuerySet[Event], thinned: QuerySet[ThinnedEvent]) -> list[Recurring]:
    counts, sessions = Counter[int](), Counter[int]()
    named = Count("session", distinct=True, filter=~Q(session=""))
    ended = Count("pk", filter=Q(counts_session=True))
    for pk, more, in_sessions in (
        *events.values_list("learning").annotate(events=Count("pk"), sessions=named),
        *thinned.values_list("example__learning").annotate(events=Count("pk"), sessions=ended),
    ):
        counts[pk] += more
        sessions[pk] += in_sessions
    ids = sorted((pk for pk in counts if counts[pk] > 1), key=lambda pk: (-counts[pk], pk))[:LISTED]
    learnings = Learning.objects.in_bulk(ids)
    return [Recurring(learnings[pk], counts[pk], sessions[pk]) for pk in ids if pk in learnings]


def _top(records: dict[int, proof.Record], weigh: Callable[[proof.Record], int]) -> list[Observed]:
    weighed = sorted((-weigh(record), pk) for pk, record in records.items() if weigh(record))
    ids = [pk for _, pk in weighed[:LISTED]]
    learnings = Learning.objects.select_related("lesson").exclude(lesson=None).in_bulk(ids)
    return [Observed(learnings[pk], records[pk]) for pk in ids if pk in learnings]


def _waits(learnings: QuerySet[Learning], since: datetime | None) -> Waits:
    """A decision that was undone and made again counts once, when it was last made."""
    questions = Activity.objects.filter(
        learning=OuterRef("learning"), to_status=Status.ESCALATED, by=None, pk__lt=OuterRef("pk")
    )
    decisions = Activity.objects.filter(
        Q(at__gte=since) if since else Q(),
        learning__in=learnings,
        from_status=Status.ESCALATED,
        to_status__in=lifecycle.DECISIONS,
    ).annotate(asked=Subquery(questions.values("at")[:1]))
    rows = decisions.order_by("pk").values_list("learning", "asked", "at")
    waits = {(pk, asked): (at - asked).total_seconds() for pk, asked, at in rows if asked}.values()
    return Waits(len(waits), median(waits) if waits else None, max(waits, default=None))
