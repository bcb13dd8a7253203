"""The learnings closest to a task: the index draws up a shortlist, and BM25 puts it in order.

Scoring here, by the project's own counts, gives the same scores on SQLite and PostgreSQL.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt
from statistics import fmean

from learnings.models import Learning
from learnings.search import fulltext
from learnings.search.fulltext import Alternatives, Entry, Pool
from learnings.search.rarity import Rarity
from selfimprove.core import search_terms
from selfimprove.projects.models import Project

# BM25's constants: how soon a repeated word stops counting, and how much length is held
# against a text.
_K1, _B = 2.0, 0.75
# Each as a share of the weight of the term concerned.
_PHRASE = 0.6
_TAG = 2
# The best record raises a score by this share, and the worst lowers it as much.
_SCORE_WEIGHT = 0.3

# How many more than were asked for are scored, and the fewest that will do while more could match.
_SPARE = 20
_ENOUGH = 10
# To weigh a term the index reads the list of all its holders. Past this many it is left to BM25.
_TOO_COMMON = 10_000


@dataclass(frozen=True)
class Query:
    words: str = ""
    task_slug: str = ""
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class Match:
    learning: int
    lesson: int | None
    score: float
    shared: dict[str, float]  # the query's terms that it holds, with their weights
    phrase: float  # the weight of the best two terms that stand side by side in both
    is_task: bool
    tags: list[str]

    @property
    def is_labelled(self) -> bool:
        """Say whether it matched by its task or a tag."""
        return self.is_task or bool(self.tags)


@dataclass(frozen=True)
class Ranking:
    matches: list[Match]
    weights: dict[str, float]  # of each term of the query's words


def rank(project: Project, pool: Pool, query: Query, limit: int) -> Ranking:
    """Find at least `limit` matches if there are so many: the task's first, then by score."""
    words = search_terms.for_query(query.words, with_parts=True)
    labels = search_terms.labels(query.task_slug, query.tags)
    rarity = Rarity.of(project, words + labels)
    weights = {term: rarity.weight(term) for term in words + labels}
    entries = _shortlist(pool, rarity, weights, labels, limit + _SPARE)
    if not entries:
        return Ranking([], {})
    scorer = _Scorer(query, words, weights, fmean(len(entry.about) + 1 for entry in entries))
    matches = sorted(
        map(scorer.match, entries), key=lambda it: (it.is_task, it.score, it.learning), reverse=True
    )
    return Ranking(matches, scorer.words)


def similar(learning: Learning, limit: int, words: int = 1) -> list[Learning]:
    """Find the learnings closest to this one's title that share `words` of its words."""
    others = learning.project.learnings.exclude(pk=learning.pk)
    ranked = rank(learning.project, Pool.of(others), Query(learning.title), limit).matches
    matches = [match for match in ranked if len(match.shared) >= words][:limit]
    found = others.in_bulk([match.learning for match in matches])
    return [found[match.learning] for match in matches if match.learning in found]


def _shortlist(
    pool: Pool, rarity: Rarity, weights: dict[str, float], labels: list[str], size: int
) -> set[Entry]:
    """Collect the search entries that are worth scoring for these terms."""
    present = {term: weight for term, weight in weights.items() if rarity.counts[term]}
    entries: set[Entry] = set()

    def look(wanted: Alternatives) -> None:
        """Add the index's best entries for these alternatives to the shortlist."""
        telling = {
            term: weight
            for term, weight in present.items()
            if rarity.counts[term] <= _TOO_COMMON or any(term in one for one in wanted)
        }
        entries.update(fulltext.shortlist(pool, wanted, telling, size))

    for wanted in _ever_wider([term for term in present if term not in labels], rarity):
        look(wanted)
        if len(entries) >= size - _SPARE + _ENOUGH:
            break
    # By themselves, so that neither words nor a common tag can crowd out the task's own lessons.
    for kind in ("task:", "tag:"):
        if wanted := [[term] for term in present if term.startswith(kind)]:
            look(wanted)
    return entries


def _ever_wider(words: list[str], rarity: Rarity) -> Iterator[Alternatives]:
    """Yield where to look: among the holders of the rarest words, and at last of any word.

    A common word adds little to a score and is in so many learnings that reading them is most of
    the work. The first look reads a number that grows with the square root of the project's size.
    """
    words = sorted(words, key=rarity.counts.__getitem__)
    most = max(100, 5 * sqrt(rarity.total)) * max(1, len(words) / 8)
    wanted: Alternatives = []
    while len(wanted) < len(words) or any(len(one) > 1 for one in wanted):
        if (wider := _within(most, words, rarity)) != wanted:
            yield (wanted := wider)
        most *= 4


def _within(most: float, rarest_first: list[str], rarity: Rarity) -> Alternatives:
    """Choose the rarest words that `most` rows hold; if those are few, the next ones too."""
    wanted: Alternatives = []
    holders = 0
    for word in rarest_first:
        if holders + rarity.counts[word] > most:
            break
        wanted.append([word])
        holders += rarity.counts[word]
    together: list[str] = []
    expected = float(rarity.total)
    for word in rarest_first[len(wanted) :] if holders < _SPARE else []:
        together.append(word)
        expected *= rarity.counts[word] / rarity.total
        if expected <= most:
            break
    return [*wanted, together] if together else wanted


class _Scorer:
    def __init__(
        self, query: Query, words: list[str], weights: dict[str, float], usual_length: float
    ) -> None:
        self.words = {word: weights[word] for word in words}
        self._weights, self._usual_length = weights, usual_length
        self._phrases = {
            (first, second): min(weights[first], weights[second])
            for first, second in pairwise(search_terms.in_order(query.words))
            if first in weights and second in weights
        }
        self._task = search_terms.label("task", query.task_slug) if query.task_slug else ""
        self._tags = {search_terms.label("tag", tag): tag for tag in query.tags}

    def match(self, entry: Entry) -> Match:
        """Score one search entry against the query, with BM25."""
        about, labels = entry.about.split(), entry.labels.split()
        held = self.words.keys() & about
        shared = {word: weight for word, weight in self.words.items() if word in held}
        damping = _K1 * (1 - _B + _B * len(entry.about) / self._usual_length)
        score = 0.0
        for word, weight in shared.items():
            times = about.count(word)
            score += weight * times * (_K1 + 1) / (times + damping)
        phrases = self._phrases_in(entry.about, held)
        score += _PHRASE * sum(phrases)
        tags = [label for label in self._tags if label in labels]
        score += _TAG * sum(self._weights[tag] for tag in tags)
        is_task = self._task in labels
        return Match(
            learning=entry.learning,
            lesson=entry.lesson,
            score=(score + is_task) * (1 + _SCORE_WEIGHT * (entry.lesson_score or 0)),
            shared=shared,
            phrase=max(phrases, default=0),
            is_task=is_task,
            tags=[self._tags[tag] for tag in tags],
        )

    def _phrases_in(self, text: str, held: set[str]) -> list[float]:
        """Return the weights of the query's word pairs that occur in the text."""
        return [
            weight
            for (first, second), weight in self._phrases.items()
            if first in held and second in held and f" {first} {second} " in f" {text} "
        ]
