"""How a learning's events are spread over sessions, repos and error lines."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Min, Sum

from learnings.models import Learning

VARIANTS = 30


@dataclass(frozen=True)
class Spread:
    sessions: int
    repos: list[str]
    kinds: list[Any]  # each with its signature, an example and its events
    variants: list[Any]

    @property
    def captured(self) -> int:
        """Count the learning's captured events."""
        return sum(kind["events"] for kind in self.kinds)


def of(learning: Learning) -> Spread:
    """Count a learning's events by session, repo, kind and error line."""
    by_repo = dict(learning.totals.values_list("repo").annotate(Sum("sessions")))
    kinds = learning.variants.values("key__signature").annotate(
        events=Sum("events"), example=Min("example")
    )
    variants = learning.variants.values("headline", "events", "example")
    return Spread(
        sessions=sum(by_repo.values()),
        repos=sorted(filter(None, by_repo)),
        kinds=list(kinds.order_by("example")),
        variants=list(variants.order_by("-events", "example")[:VARIANTS]),
    )
