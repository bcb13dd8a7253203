"""Whether mistakes come back, and what they cost. It is read from the running totals."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import QuerySet, Sum

from learnings.models import Learning, LearningTotal
from selfimprove.core.vocabulary import MISTAKES
from selfimprove.insights.selection import BREAKDOWNS, LISTED, Selection
from selfimprove.projects.models import Project

_SUMS = (Sum("events"), Sum("firsts"), Sum("seconds"))


@dataclass
class Rate:
    """A repeat is any mistake but the first of its learning."""

    name: str | date
    failures: int = 0
    repeats: int = 0
    seconds: int = 0  # from each failure to the call that worked, where that is known
    calls: int = 0
    # On the days, and in the runtimes, for which calls were counted. Others would inflate the rate.
    repeats_among_calls: int = 0

    def add(self, events: int, firsts: int, seconds: int) -> None:
        self.failures += events
        self.repeats += events - firsts
        self.seconds += seconds

    @property
    def percent(self) -> int:
        """Return the percentage of failures that were repeats."""
        return round(100 * self.repeats / self.failures) if self.failures else 0

    @property
    def per_thousand_calls(self) -> float | None:
        return round(1_000 * self.repeats_among_calls / self.calls, 1) if self.calls else None


@dataclass(frozen=True)
class Recurring:
    learning: Learning
    events: int
    sessions: int
    seconds: int


@dataclass(frozen=True)
class Recurrence:
    total: Rate
    step: str
    over_time: list[Rate]  # one for each step, the empty ones too
    recurring: list[Recurring]
    by: dict[str, list[Rate]]


def of(asked: Selection) -> Recurrence:
    """Count failures, repeats and calls: in all, by period and by breakdown."""
    totals = asked.project.totals.filter(asked.of_mistakes())
    mistakes = list(totals.values_list("day", "runtime").annotate(*_SUMS))
    counts = asked.project.call_counts.filter(asked.of_days()).values_list("day", "runtime")
    calls = {(day, runtime): made for day, runtime, made in counts.annotate(Sum("calls"))}
    known = [asked.today, *(row[0] for row in (*mistakes, *calls))]
    first = asked.since.date() if asked.since else min(known)
    span = (asked.today - first).days
    step = "day" if span <= 31 else "week" if span <= 190 else "month"
    starts = {day: _start_of(step, day) for day in (first + timedelta(n) for n in range(span + 1))}
    total, periods = Rate("all"), {start: Rate(start) for start in starts.values()}

    def rates(day: date) -> tuple[Rate, Rate]:
        """Return the rates that a day counts in: the total and its period's."""
        return total, periods[starts[min(day, asked.today)]]  # a new zone may leave a later day

    for day, runtime, events, firsts, seconds in mistakes:
        for rate in rates(day):
            rate.add(events, firsts, seconds)
            rate.repeats_among_calls += events - firsts if (day, runtime) in calls else 0
    for (day, _), made in calls.items():
        for rate in rates(day):
            rate.calls += made
    return Recurrence(total, step, list(periods.values()), _recurring(asked), _by(asked))


def has_lately(project: Project, days: int, now: datetime) -> bool:
    """Say whether the project has had a mistake in so many days."""
    recent = project.learnings.filter(last_seen__gte=now - timedelta(days=days))
    return recent.filter(type__in=MISTAKES, churn=False).exists()


def _start_of(step: str, day: date) -> date:
    """Return the first day of the day's week or month, or the day itself."""
    return day - timedelta(days={"day": 0, "week": day.weekday(), "month": day.day - 1}[step])


def _by(asked: Selection) -> dict[str, list[Rate]]:
    """Count failures and repeats for each value of each breakdown, the largest first."""
    totals = asked.project.totals.filter(asked.of_mistakes()).values_list(*BREAKDOWNS)
    found: dict[str, dict[str, Rate]] = defaultdict(dict)
    for *names, events, firsts, seconds in totals.annotate(*_SUMS):
        for breakdown, name in zip(BREAKDOWNS, names, strict=True):
            found[breakdown].setdefault(name, Rate(name)).add(events, firsts, seconds)
    return {
        breakdown: sorted(found[breakdown].values(), key=lambda rate: (-rate.failures, rate.name))
        for breakdown in BREAKDOWNS
    }


def _recurring(asked: Selection) -> list[Recurring]:
    """List the mistakes made most. The largest learnings set a bar that rules most others out."""
    learnings = asked.project.learnings.filter(count__gt=1).order_by("-count")
    largest = list(learnings.values_list("pk", "count")[: 2 * LISTED])
    most = _most(asked, [pk for pk, _ in largest])
    bar = most[-1][1] if len(most) == LISTED else 0
    if largest and largest[-1][1] >= bar:
        rest = learnings.filter(count__gte=bar).exclude(pk__in=[pk for pk, _ in largest])
        most = sorted(most + _most(asked, rest), key=lambda row: (-row[1], row[0]))[:LISTED]
    found = Learning.objects.in_bulk([row[0] for row in most])
    return [Recurring(found[pk], *sums) for pk, *sums in most if pk in found]


def _most(
    asked: Selection, learnings: list[int] | QuerySet[Learning]
) -> list[tuple[int, int, int, int]]:
    """List the most repeated of these learnings, with their events, sessions and seconds."""
    totals = LearningTotal.objects.filter(asked.of_mistakes(), learning__in=learnings)
    summed = totals.values_list("learning").annotate(
        times=Sum("events"), begun=Sum("sessions"), lost=Sum("seconds")
    )
    return list(summed.filter(times__gt=1).order_by("-times", "learning")[:LISTED])
