"""Whether a text says nothing that another does not, so that a briefing needs only one of them.

A wrong match loses a lesson, and a missed one only costs a line. So two clauses match only if they
differ in nothing but word endings, the place of a phrase, and the neutral words listed here.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from selfimprove.core import search_terms
from selfimprove.core.facts.signs import preamble_length
from selfimprove.memory import comparison
from selfimprove.memory.statements import Clause, read, vocabulary

_NEUTRAL = vocabulary(
    "any are avoid be directly here is our prefer remember that this use used uses you your"
)
_NEUTRAL_PHRASES = (
    "in this repo", "in this repository", "in this project", "for this repo", "for this project",
    "make sure to", "make sure", "be sure to", "remember to", "avoid using",
)  # fmt: skip
# With the next word, each makes a phrase that may stand anywhere: "before committing".
_RELATIONS = vocabulary(
    "after as at before by except for from if in into of on only over than then through to unless "
    "until via when while with without"
)


class _Meaning(NamedTuple):
    is_denial: bool
    words: tuple[str, ...]  # in order, as "A calls B" is not "B calls A"
    phrases: frozenset[tuple[str, str]]


def is_said(text: str, others: Iterable[str]) -> bool:
    """Tell whether one of the others says all that this text does."""
    return any(comparison.repeats(text, it) or _restates(text, it) for it in others)


def _restates(text: str, other: str) -> bool:
    """Tell whether the other has each clause. Bans may come in any order, but steps may not."""
    said, held = _meanings(text), _meanings(other)
    if not (said and all(map(held.__contains__, said))):
        return False
    steps = [it for it in said if not it.is_denial]
    return steps == [it for it in held if it in steps]


@lru_cache(maxsize=20_000)
def _meanings(text: str) -> tuple[_Meaning, ...]:
    clauses = read(text[preamble_length(text) :])  # "No, use pnpm" denies nothing
    return tuple(map(_meaning, clauses))


def _meaning(clause: Clause) -> _Meaning:
    words = _words(clause)
    phrases = frozenset(pair for pair in pairwise([*words, ""]) if pair[0] in _RELATIONS)
    rest = (pair[1] for pair in pairwise(["", *words]) if _RELATIONS.isdisjoint(pair))
    return _Meaning(clause.is_denial, tuple(rest), phrases)


def _words(clause: Clause) -> list[str]:
    """List a clause's words that are not neutral, as stems. Options and paths stay as they are."""
    text = f" {' '.join(clause.words)} "
    for phrase in _NEUTRAL_PHRASES:
        text = text.replace(f" {phrase} ", " ")
    words = (word for word in text.split() if word not in _NEUTRAL)
    return [" ".join(search_terms.in_order(it)) or it if it.isalpha() else it for it in words]
