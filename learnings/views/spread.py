"""How a learning's events are spread over sessions, repos and error lines."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min

from learnings import cache, retention
from learnings.lessons.scope import Scope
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
        return sum(kind["events"] for kind in self.kinds)


def of(learning: Learning) -> Spread:
    return cache.of_learning(learning, "spread", lambda: _count(learning))


def _count(learning: Learning) -> Spread:
    captured = learning.events.exclude(key=None)

    def by(*columns: str) -> Any:
        return captured.values(*columns).annotate(events=Count("pk"), example=Min("pk"))

    variants = by("key__signature", "subject", "headline")
    return Spread(
        sessions=retention.sessions(learning),
        repos=sorted(Scope.seen(learning).repos),
        kinds=list(by("key__signature").order_by("example")),
        variants=list(variants.order_by("-events", "example")[:VARIANTS]),
    )
