"""Whether a lesson matches a prompt so strongly that it may be given unasked."""

from math import sqrt

from learnings.search import Match, Ranking
from selfimprove.core import search_terms

# The match in this place shows what the prompt's words score by chance, and this share of its
# score is taken off the others'.
_CHANCE_PLACE = 8
_CHANCE = 0.5
# What must be left, per square root of the prompt's weight: a long prompt meets more words by luck.
_STRONG = 1.9
# A match this near a strong one is as likely to be the right one.
_NEAR = 0.8
# A short prompt has few words to score with. Half of its weight will do, if one of the words is
# as rare as any can be or the score is this many times chance.
_MUCH, _STANDS_OUT = 0.5, 4
# Two rare words that stand side by side in a sentence or two name its topic.
_RARE, _BRIEF = 0.8, 12


def strong(ranking: Ranking) -> list[Match]:
    """Return the matches that are strong enough to be given unasked."""
    scores = sorted((match.score for match in ranking.matches), reverse=True)
    chance = scores[_CHANCE_PLACE - 1] if len(scores) >= _CHANCE_PLACE else 0
    weight = sum(ranking.weights.values())
    needed = _STRONG * sqrt(weight) + _CHANCE * chance
    if scores and scores[0] >= needed:
        needed = min(needed, _NEAR * scores[0])

    def is_strong(match: Match) -> bool:
        if len(match.shared) < 2 or match.shared.keys() <= search_terms.TASK_WORDS:
            return False
        is_much = sum(match.shared.values()) >= _MUCH * weight
        stands_out = max(match.shared.values()) == 1 or match.score >= _STANDS_OUT * chance
        return (
            match.score >= needed
            or (is_much and stands_out)
            or (match.phrase >= _RARE and weight < _BRIEF)
        )

    return [match for match in ranking.matches if match.is_labelled or is_strong(match)]


def names_any(ranking: Ranking, subjects: list[str]) -> bool:
    """Say whether the prompt names one of the modules or commands that a lesson is about."""
    return any(
        ranking.weights.keys() >= set(search_terms.for_query(subject)) for subject in subjects
    )
