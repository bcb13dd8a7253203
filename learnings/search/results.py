"""The search box."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import overload

from django.db.models import Exists, OuterRef, Q, QuerySet

from learnings.models import Event, Learning
from learnings.search import fulltext
from learnings.search.index import INDEXED_OUTPUTS
from selfimprove.core import search_terms
from selfimprove.core.text import scrub

_TEXTS = ("command", "output", "text")
# The database finds a word inside others too. So many of a learning's hits are read to tell.
_CHECKED_EVENTS = 20
_CHUNK = 500


class Results(Sequence[Learning]):
    """Matches in order. Only the slice that is asked for is loaded."""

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


def find(learnings: QuerySet[Learning], query: str, order: Sequence[str] = ()) -> Results:
    """Find the learnings that hold every word, the best first unless an order is given.

    The last word may be half typed.
    """
    if exact := list(learnings.filter(slug=scrub(query).strip()).values_list("pk", flat=True)):
        return Results(learnings, exact)
    words, starts = search_terms.for_typing(query)
    if not starts or learnings.query.is_empty():
        return Results(learnings, [])
    ids = fulltext.with_all(fulltext.Pool.of(learnings), words, starts)
    ids += _in_later_events(learnings, words, starts, found=set(ids))
    if order and ids:
        found = set(ids)
        ids = [pk for pk in learnings.order_by(*order).values_list("pk", flat=True) if pk in found]
    return Results(learnings, ids)


def _in_later_events(
    learnings: QuerySet[Learning], words: list[str], starts: list[str], found: set[int]
) -> list[int]:
    """Find further learnings by an event that holds every word, as only the first are indexed.

    Indexing each event would slow the hooks, which an agent waits for, to speed up a search.
    """
    large = learnings.filter(count__gt=INDEXED_OUTPUTS).order_by("-last_seen")
    unfound = [pk for pk in large.values_list("pk", flat=True) if pk not in found]
    wanted = [*map(_holds, words), reduce(or_, map(_holds, starts))]
    more: list[int] = []
    for pk in _with_such_events(unfound, wanted):
        events = Event.objects.filter(*wanted, learning=pk).values_list(*_TEXTS)
        if any(_matches("\n".join(texts), words, starts) for texts in events[:_CHECKED_EVENTS]):
            more.append(pk)
    return more


def _with_such_events(ids: list[int], wanted: list[Q]) -> Iterator[int]:
    """Yield the ids of those learnings that have an event meeting every condition."""
    such = Exists(Event.objects.filter(*wanted, learning=OuterRef("pk")))
    for start in range(0, len(ids), _CHUNK):
        chunk = Learning.objects.filter(such, pk__in=ids[start : start + _CHUNK])
        yield from chunk.order_by("-last_seen").values_list("pk", flat=True)


def _holds(term: str) -> Q:
    """Match an event that may hold the term. A stem's last letter can differ from the word's."""
    start = term[:-1] if len(term) > 3 and term[-1] in "ie" else term
    # SQLite ignores the case of ASCII letters only.
    cases = {start} if start.isascii() else {start, start.capitalize(), start.upper()}
    return reduce(or_, (Q(**{f"{name}__icontains": one}) for name in _TEXTS for one in cases))


def _matches(text: str, words: list[str], starts: list[str]) -> bool:
    """Say whether the text holds every word, and a word with one of these starts."""
    terms = {*search_terms.for_index(text), *search_terms.spellings(text)}
    return terms.issuperset(words) and any(term.startswith(tuple(starts)) for term in terms)
