"""What a mistake has cost, by which the inbox is ordered."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet, Sum
from django.template.defaultfilters import pluralize

from learnings.models import Learning, LearningTotal
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity, Status

# In failed calls. Each new session has to find the way out again, where a retry has not.
_SESSION = 3
_MINUTE = 1
_WEIGHTS = {Severity.HIGH.value: 2, Severity.LOW.value: 0.5}
# Lower comes first: regressions, then what is critical, then the rest.
REGRESSION, CRITICAL, USUAL = range(3)

Rank = tuple[int, float]


@dataclass(frozen=True)
class Cost:
    sessions: int = 1
    calls: int = 1
    seconds: int = 0  # from each failure to the call that worked, where that is known

    def __str__(self) -> str:
        told = f"{self.calls:,}× in {self.sessions:,} session{pluralize(self.sessions)}"  # noqa: RUF001
        return f"{told}, {self.seconds // 60:,} min" if self.seconds >= 60 else told


def rank(at: datetime, cost: Cost | None = None, weight: float = 1, tier: int = USUAL) -> Rank:
    """Return the key by which an item is ordered in the inbox.

    A cost counts half as much for each half-life since it was last paid.
    """
    cost = cost or Cost()
    points = _SESSION * cost.sessions + cost.calls + _MINUTE * cost.seconds / 60
    # As a logarithm, so that the order does not depend on today's date.
    half_lives = at.toordinal() / limits.COST_HALF_LIFE_DAYS
    return tier, -(math.log2(max(1, points) * weight) + half_lives)


def ranked(learnings: QuerySet[Learning]) -> list[tuple[int, Rank, Cost]]:
    """Give each learning's id, rank and cost, in order. Of equals, the longest waiting is first."""
    columns = ("pk", "count", "last_seen", "severity", "regressed", "status")
    rows = list(learnings.order_by("status_since", "pk").values_list(*columns))
    costs = _costs(learnings)
    found = []
    for pk, count, last_seen, severity, regressed, status in rows:
        tier = CRITICAL if severity == Severity.CRITICAL else USUAL
        tier = REGRESSION if regressed and status == Status.ESCALATED else tier
        sessions, seconds = costs.get(pk, (1, 0))
        cost = Cost(sessions, count, seconds)
        found.append((pk, rank(last_seen, cost, _WEIGHTS.get(severity, 1), tier), cost))
    return sorted(found, key=lambda one: one[1])


def in_order(learnings: QuerySet[Learning]) -> list[int]:
    """Return the learnings' ids in the inbox's order."""
    return [pk for pk, _, _ in ranked(learnings)]


def fetch(ids: Iterable[int]) -> list[Learning]:
    """Read those learnings, and keep their order."""
    wanted = list(ids)
    found = Learning.objects.select_related("assignee").in_bulk(wanted)
    return [found[pk] for pk in wanted if pk in found]


def _costs(learnings: QuerySet[Learning]) -> dict[int, tuple[int, int]]:
    """Give each learning's sessions and seconds. An event with no session is one of its own."""
    totals = LearningTotal.objects.filter(learning__in=learnings.values("pk"))
    rows = totals.values_list("learning").annotate(
        own=Sum("sessions") + Sum("sessionless"), lost=Sum("seconds")
    )
    return {pk: (max(1, sessions), seconds) for pk, sessions, seconds in rows}
