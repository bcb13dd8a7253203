"""What each guard would have stopped in the past, and what it has stopped since."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum
from django.template.defaultfilters import pluralize

from learnings.models import Guard, GuardRecord, GuardTest

Kind, Outcome = GuardRecord.Kind, GuardRecord.Outcome

_COUNTS = {
    "stops": Count("pk", filter=Q(kind=Kind.STOP)),
    "heeded": Count("pk", filter=Q(kind=Kind.STOP, outcome=Outcome.WORKED)),
    "overrides": Count("pk", filter=Q(kind=Kind.OVERRIDE)),
    "overrides_failed": Count("pk", filter=Q(kind=Kind.OVERRIDE, outcome=Outcome.FAILED)),
    "allowances": Count("pk", filter=Q(kind=Kind.ALLOW)),
}


@dataclass(frozen=True)
class Counts:
    stops: int = 0
    heeded: int = 0  # stops after which the agent did something else, and that worked
    overrides: int = 0
    overrides_failed: int = 0  # the call failed, as the guard had said
    allowances: int = 0

    @property
    def prevented(self) -> int:
        """Count the stops after which the call was not made anyway, nor allowed."""
        return max(0, self.stops - self.overrides - self.allowances)


@dataclass(frozen=True)
class History:
    calls: int
    failures: int
    good: int


@dataclass(frozen=True)
class Counted:
    guard: Guard
    counts: Counts
    history: History | None  # None until a machine has tested it

    @property
    def in_words(self) -> str:
        """Describe the guard, its state and what it has done, on one line."""
        did = self.counts
        return (
            f"{' '.join(self.guard.words.split())} ({self.guard.effective_state}: "
            f"{_plural(did.stops, 'stop')}, {did.heeded:,} heeded, "
            f"{_plural(did.overrides, 'override')}, {did.allowances:,} allowed)"
        )

    @property
    def tested(self) -> str:
        """Describe the guard's test on history in a sentence."""
        if (past := self.history) is None:
            return "Not tested on history yet: `selfimprove guard test` does that."
        calls = _plural(past.calls, "past call")
        if self.guard.source != Guard.Source.LEARNED:
            return f"It matches {past.failures + past.good:,} of {calls}."
        good = _plural(past.good, "good call") if past.good else "no good call"
        return f"Of {calls}, it would have stopped {_plural(past.failures, 'failure')} and {good}."


def total(records: QuerySet[GuardRecord]) -> Counts:
    """Add up guard records into one set of counts."""
    return Counts(**records.aggregate(**_COUNTS))


def count(guards: Iterable[Guard], wanted: Q | None = None) -> list[Counted]:
    """Add their counts to guards, in two queries."""
    listed = list(guards)
    records = GuardRecord.objects.filter(wanted or Q(), guard__in=listed)
    counts = {row[0]: Counts(*row[1:]) for row in records.values_list("guard").annotate(**_COUNTS)}
    tests = GuardTest.objects.filter(guard__in=listed).values_list("guard")
    sums = tests.annotate(Sum("calls"), Sum("failures"), Sum("good"))
    histories = {row[0]: History(*row[1:]) for row in sums}
    return [Counted(one, counts.get(one.pk, Counts()), histories.get(one.pk)) for one in listed]


@dataclass(frozen=True)
class Summary:
    total: Counts
    busiest: list[Counted]


def summarise(guards: QuerySet[Guard], wanted: Q, most: int) -> Summary:
    """Add up the wanted records of those guards, and list the ones that stopped most."""
    records = GuardRecord.objects.filter(wanted, guard__in=guards)
    busiest = records.values_list("guard").annotate(stops=_COUNTS["stops"]).order_by("-stops")
    counted = count(guards.filter(pk__in=[pk for pk, _ in busiest[:most]]), wanted)
    return Summary(total(records), sorted(counted, key=lambda one: -one.counts.stops))


def _plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"
