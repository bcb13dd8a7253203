"""Whether one fact repeats another, contradicts it, or belongs beside it.

A repeat is dropped, so only the same words count as one. A contradiction only costs a person a
look, so a likely one counts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise, product

from selfimprove.memory.statements import Clause, is_cjk, read, topics, vocabulary

_COPULAS = vocabulary("am are is was were")
# After one of these stands a value, of which there is seldom more than one.
_LINKS = _COPULAS | vocabulary("as at by for from in on over prefer prefers to use uses via with")
# After one of these stands one thing among many.
_ADDITIVE = vocabulary("contain enjoy has have include know like love need own speak support")
_OPPOSITES = [
    vocabulary(pair) for pair in ("before after", "with without", "above below", "more less")
]
_STATUSES = vocabulary(
    "abandoned active archived behind blocked canceled cancelled complete completed delayed done "
    "finished hold launched live paused postponed progress released resumed shipped started track"
)
_MOVES = vocabulary(
    "changed migrated moved ported pushed renamed replaced rescheduled rewritten switched upgraded"
)
_AUXILIARIES = _COPULAS | vocabulary("been being got has have")
# What one of these describes has a single value: "my editor", "the default branch".
_SINGULAR = vocabulary("default favorite favourite main new preferred primary")
_ROLES = _SINGULAR | vocabulary("head lead maintainer manager my our owner")
_ANYONE = vocabulary("he i it she that there they this user you")
_NOT_A_VERB = vocabulary("as its this us")


def repeats(fact: str, entry: str) -> bool:
    """Tell whether the entry says all that the fact does, in the same words."""
    said, held = _gists(fact), _gists(entry)
    starts = range(len(held) - len(said) + 1) if said and said[0] in held else ()
    return fact == entry or any(held[start : start + len(said)] == said for start in starts)


def overlaps(one: str, other: str) -> bool:
    """Tell whether two texts have a clause in common."""
    return one == other or any(map(_gists(one).__contains__, _gists(other)))


def contradicts(one: str, other: str) -> bool:
    """Say whether any clause of one text clashes with a clause of the other."""
    return any(_clash(*pair) for pair in _pairs(one, other))


def reverses(summary: str, original: str) -> bool:
    """Tell whether the summary denies what the original affirms, or the other way round."""
    for clause in read(summary):
        closest = max(read(original), key=lambda it: _likeness(clause, it), default=clause)
        if closest.is_denial != clause.is_denial and _clash(clause, closest):
            return True
    return False


def belongs_with(one: str, other: str) -> bool:
    """Tell whether they are about one thing, with no sign that they disagree."""
    pairs = list(_pairs(one, other))
    if any(_clash(a, b) or _may_clash(a, b) for a, b in pairs):
        return False
    is_much = _is_much(len(topics(one) & topics(other)), one, other)
    return is_much or any(_subject(a) and _subject(a) == _subject(b) for a, b in pairs)


def join(entry: str, fact: str) -> str:
    """Append a fact to an entry as a further sentence."""
    return f"{entry}{'' if entry.endswith(tuple('.!?。！？')) else '.'} {fact}"  # noqa: RUF001


class Index:
    """Finds the few texts that a fact may repeat or belong with, without comparing it with all."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._by_topic: defaultdict[str, list[int]] = defaultdict(list)
        self._by_mark: defaultdict[object, list[int]] = defaultdict(list)

    def add(self, text: str) -> None:
        """Index a text by its topics and marks."""
        for topic in topics(text):
            self._by_topic[topic].append(len(self._texts))
        for mark in _marks(text):
            self._by_mark[mark].append(len(self._texts))
        self._texts.append(text)

    def near(self, fact: str) -> list[int]:
        """List the positions of the indexed texts that may relate to this one, in order."""
        counts = Counter(chain.from_iterable(self._by_topic[topic] for topic in topics(fact)))
        several = (at for at, shared in counts.items() if shared > 1)
        alike = (at for at in several if _is_much(counts[at], fact, self._texts[at]))
        return sorted(set(alike).union(*(self._by_mark[mark] for mark in _marks(fact))))


def _marks(text: str) -> set[object]:
    """List the things of which two texts need share just one: a clause, a subject, or all."""
    return {text, *_gists(text), *filter(None, map(_subject, read(text)))}


def _is_much(shared: int, one: str, other: str) -> bool:
    """Tell whether two texts that share so many topics are about one thing."""
    return shared >= 2 and 3 * shared > min(len(topics(one)), len(topics(other)))


def _pairs(one: str, other: str) -> Iterator[tuple[Clause, Clause]]:
    """Yield the pairs of clauses from two texts that share a telling word."""
    if not topics(one).isdisjoint(topics(other)):
        yield from ((a, b) for a, b in product(read(one), read(other)) if a.telling & b.telling)


def _likeness(a: Clause, b: Clause) -> tuple[int, bool]:
    """Return a sort key: the telling words that clauses share, and whether both deny or affirm."""
    return len(a.telling & b.telling), a.is_denial == b.is_denial


@lru_cache(maxsize=20_000)
def _gists(text: str) -> tuple[tuple[bool, tuple[str, ...]], ...]:
    return tuple(clause.gist for clause in read(text))


def _clash(a: Clause, b: Clause) -> bool:
    """Say whether two clauses contradict each other."""
    if a.is_denial != b.is_denial:
        shared, sizes = len(a.telling & b.telling), sorted([len(a.telling), len(b.telling)])
        return shared >= 0.75 * sizes[0] and (shared > 1 or sizes[1] <= 3)
    if a.gist == b.gist:
        return False
    signs = (_other_number, _other_value, _other_state, _other_holder)
    return any(sign(a, b) for sign in signs) or _moves_on(a, b) or _moves_on(b, a)


def _may_clash(a: Clause, b: Clause) -> bool:
    """Say whether one clause denies and the other affirms, with words in common."""
    return a.is_denial != b.is_denial and len((a.telling & b.telling) - set(_subject(a))) > 1


def _other_number(a: Clause, b: Clause) -> bool:
    """Tell whether a number differs: "the API listens on port 80", "it runs on port 8080"."""
    ours, theirs = a.numbers, b.numbers
    if ours <= theirs or theirs <= ours or _about_others(a, b):
        return False
    left, right = a.telling - ours, b.telling - theirs
    shared = len(left & right)
    if shared >= 0.6 * len(left | right):
        return True
    return shared > 1 and not _beside(a, ours - theirs).isdisjoint(_beside(b, theirs - ours))


def _beside(clause: Clause, numbers: frozenset[str]) -> set[str]:
    """Return the words that stand next to these numbers in a clause."""
    pairs = (set(pair) for pair in pairwise(clause.words))
    return {word for pair in pairs if pair & numbers for word in pair} - numbers - _LINKS


def _other_value(a: Clause, b: Clause) -> bool:
    """Tell whether they are one sentence with a part of it swapped."""
    start = _common(a.words, b.words)
    end = _common(a.words[start:][::-1], b.words[start:][::-1])
    ours, theirs = (one.words[start : len(one.words) - end] for one in (a, b))
    if not (ours and theirs):
        return False
    if {*ours, *theirs} in _OPPOSITES or _is_swap(ours, theirs):
        return True
    if _about_others(a, b) and _STATUSES.intersection(a.words[-end:]):
        return False
    before = a.words[start - 1] if start else ""
    is_additive = before in _ADDITIVE or before.removesuffix("s") in _ADDITIVE
    if a.is_denial or is_additive or start + end < 2:
        return False
    shorter, longer = sorted([_size(ours), _size(theirs)])
    return longer <= 2 and (shorter <= 1 or before in _LINKS)


def _is_swap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Tell whether two things changed places, as in "tabs over spaces" and "spaces over tabs"."""
    return len(ours) > 2 and ours == (theirs[-1], *theirs[1:-1], theirs[0])


def _other_state(a: Clause, b: Clause) -> bool:
    """Tell whether they give one thing two statuses, or one says that the other has changed."""
    same_start = a.words[: _common(a.words, b.words)]
    ours, theirs = (_STATUSES.intersection(one.words[len(same_start) :]) for one in (a, b))
    if same_start and ours and theirs and ours.isdisjoint(theirs):
        return True
    if a.telling <= b.telling or b.telling <= a.telling:
        return False
    is_news = any(one.is_news or _MOVES.intersection(one.words) for one in (a, b))
    return is_news and len((a.telling & b.telling) - set(_subject(a) or _subject(b))) > 0


def _other_holder(a: Clause, b: Clause) -> bool:
    """Tell whether they give one role to two things: "my editor is Vim", "Zed is my new editor"."""
    for (role, value), (their_role, theirs) in product(_sides(a), _sides(b)):
        is_same = role - _SINGULAR == their_role - _SINGULAR != set()
        if (
            is_same
            and _ROLES & (role | their_role)
            and value.isdisjoint(theirs)
            and not a.is_denial
        ):
            return True
    return False


@lru_cache(maxsize=20_000)
def _sides(clause: Clause) -> list[tuple[set[str], set[str]]]:
    """Return the two sides of "X is Y", both ways round, unless Y only describes X."""
    at = next((at for at, word in enumerate(clause.words) if word in _COPULAS), 0)
    left, right = set(clause.words[:at]), set(clause.words[at + 1 :])
    describes = any(word in _LINKS or word.endswith("ing") for word in right)
    return [(left, right), (right, left)] if left and right and not describes else []


def _moves_on(news: Clause, old: Clause) -> bool:
    """Tell whether one moves on from what the other says: "the site moved to Fly"."""
    if _MOVES.isdisjoint(news.words):
        return False
    at = next(at for at, word in enumerate(news.words) if word in _MOVES)
    subject = tuple(word for word in news.words[:at] if word not in _AUXILIARIES)
    said, target = old.words[len(subject) :], news.words[at + 1 :]
    if not (subject and target and old.words[: len(subject)] == subject and said):
        return False
    return said[0] in _LINKS and target[0] in ("in", "to") and target[-1] not in said


def _about_others(a: Clause, b: Clause) -> bool:
    """Tell whether each names its subject, and neither is a longer name for the other."""
    ours, theirs = set(_subject(a)), set(_subject(b))
    return not (ours <= theirs or theirs <= ours)


@lru_cache(maxsize=20_000)
def _subject(clause: Clause) -> tuple[str, ...]:
    """Return the few words before what looks like its verb, if they name something."""
    early = clause.words[1:4]
    verbs = [word for word in early if word in _COPULAS or word == "will"]
    verbs += [word for word in early if word.endswith("s") and word not in _NOT_A_VERB]
    named = clause.words[: early.index(verbs[0]) + 1] if verbs else ()
    return named if clause.telling.intersection(named) and named[0] not in _ANYONE else ()


def _common(ours: tuple[str, ...], theirs: tuple[str, ...]) -> int:
    """Count the words that two lists share at their start."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(ours), len(theirs)))


def _size(words: tuple[str, ...]) -> float:
    """Count words, taking a Chinese, Japanese or Korean character as half of one."""
    return sum(0.5 if is_cjk(word) else 1 for word in words)
