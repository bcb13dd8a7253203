"""How much a term tells, by how few of a project's learnings hold it."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from math import log
from time import monotonic
from typing import Self

from learnings.search import fulltext
from selfimprove.core import search_terms
from selfimprove.projects.models import Project

# A young project has too few learnings to tell common words from rare. So it is taken to have this
# many more, of which a tenth hold each of the words that nearly every task is asked for in.
_UNSEEN = 100
# Past this, rarer is no more telling. It keeps a score's meaning the same as a project grows.
_RARE = 1 / 400
# A count this large is slow to take, and a few more or fewer barely move its weight.
_WORTH_KEEPING = 500
_KEPT_SECONDS = 300


@dataclass(frozen=True)
class Rarity:
    total: int
    counts: dict[str, int]

    @classmethod
    def of(cls, project: Project, asked: list[str]) -> Self:
        """Count how many of the project's learnings hold each of the terms."""
        everything = search_terms.label("project", project.pk)
        kept = _kept(project.pk, project.created_at, monotonic() // _KEPT_SECONDS)
        counts = {term: kept[term] for term in [everything, *asked] if term in kept}
        if unknown := [term for term in [everything, *asked] if term not in counts]:
            counts |= fulltext.count(everything, unknown)
            kept |= {term: counts[term] for term in unknown if counts[term] >= _WORTH_KEEPING}
        total = max(counts.values())
        del counts[everything]
        return cls(total, counts)

    def weight(self, term: str) -> float:
        """Give a term's inverse document frequency: 0 if it is in everything, 1 if it is rare."""
        total = self.total + _UNSEEN + 1
        holders = self.counts[term] + (_UNSEEN / 10 if term in search_terms.TASK_WORDS else 0)
        return min(1, log((holders + 0.5) / total) / log(max(1.5 / total, _RARE)))


@lru_cache(maxsize=32)
def _kept(project: int, created_at: datetime, period: float) -> dict[str, int]:
    """Give this process's large counts for a project, which start anew in each period."""
    return {}
