"""The search box."""

from collections.abc import Sequence
from typing import overload

from django.db.models import QuerySet

from learnings.models import Learning
from learnings.search import fulltext
from selfimprove.core import search_terms
from selfimprove.core.text import scrub


class Results(Sequence[Learning]):
    """Matches in order of relevance. Only the slice that is asked for is loaded."""

    def __init__(self, learnings: QuerySet[Learning], ids: list[int]) -> None:
        self._learnings = learnings
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    @overload
    def __getitem__(self, index: int) -> Learning: ...
    @overload
    def __getitem__(self, index: slice) -> list[Learning]: ...
    def __getitem__(self, index: int | slice) -> Learning | list[Learning]:
        if isinstance(index, int):
            return self._learnings.get(pk=self._ids[index])
        found = self._learnings.in_bulk(self._ids[index])
        return [found[pk] for pk in self._ids[index] if pk in found]


def find(learnings: QuerySet[Learning], query: str) -> Results:
    """Those that hold every word of a search. The last word may be half typed."""
    if exact := list(learnings.filter(slug=scrub(query).strip()).values_list("pk", flat=True)):
        return Results(learnings, exact)
    words = search_terms.for_query(query)
    if not words or learnings.query.is_empty():
        return Results(learnings, [])
    return Results(learnings, fulltext.with_all(fulltext.Pool.of(learnings), words))
