"""Text to search terms. Both databases index these, so both find the same learnings."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from snowballstemmer.english_stemmer import EnglishStemmer

from selfimprove.core import limits

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being but by can could did do
    does for from had has have he her here him his how i if in into is it its just let me more my of
    on or our out please s she should so some t than that the their them then there these they this
    those to too up us very was we were what when where which while who why will with would you
    your""".split()  # noqa: SIM905
)
# Raise it when a text yields other terms than before. The next start then indexes all again.
VERSION = 2
_LONGEST_WORD = 40  # anything longer is a hash or a blob

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Thai, Lao, Tibetan, Myanmar and Khmer letters and marks, without their digits and punctuation.
_SOUTHEAST_ASIAN = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3"
)
_UNSPACED = _CJK + _SOUTHEAST_ASIAN
_RUN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def for_index(text: str) -> list[str]:
    """List every term that should find this text, as often as it occurs."""
    terms: list[str] = []
    for run, is_unspaced in _runs(text):
        terms += [*_letters(run), *_pairs(run)] if is_unspaced else _stems([run, *_humps(run)])
    return terms


def spellings(text: str) -> list[str]:
    """List the distinct words that stemming changes, for half-typed searches."""
    found = (
        one for run, is_unspaced in _runs(text) if not is_unspaced for one in (run, *_humps(run))
    )
    distinct = dict.fromkeys(word.casefold() for word in found)
    return [word for word in distinct if word not in STOP_WORDS and _stem(word) != word]


def for_typing(text: str) -> tuple[list[str], list[str]]:
    """Split a search into its finished terms and the starts that its last word may be."""
    runs = list(_runs(text))
    terms = for_query(text)
    if not runs or (terms and runs[-1][0].casefold() in STOP_WORDS):
        return terms[:-1], terms[-1:]
    last, is_unspaced = runs[-1]
    starts = for_query(last)[-1:] if is_unspaced else [*_stems([last]), last.casefold()]
    return [term for term in terms if term not in starts], list(dict.fromkeys(starts))


def in_order(text: str) -> list[str]:
    """List a text's terms as they follow each other."""
    return [
        term
        for run, is_unspaced in _runs(text)
        for term in (_pairs(run) if is_unspaced else _stems([run]))
    ]


def words(text: str) -> list[str]:
    """List a text's words as they are written, stop words included."""
    return [
        word for run, is_unspaced in _runs(text) for word in (_pairs(run) if is_unspaced else [run])
    ]


def for_query(text: str, *, with_parts: bool = False) -> list[str]:
    """List a query's distinct terms in order, with the parts of its identifiers if asked."""
    terms: list[str] = []
    for run, is_unspaced in _runs(text):
        if is_unspaced:
            terms += _pairs(run) or [run]
        else:
            terms += _stems([run, *_humps(run)] if with_parts else [run])
    return list(dict.fromkeys(terms))[: limits.QUERY_WORDS]


def label(kind: str, name: str | int) -> str:
    """Make one term of a whole name, which no text can yield. `Fix CI` equals `fix-ci`."""
    if isinstance(name, str):
        plain = "-".join(re.findall(r"[^\s_-]+", unicodedata.normalize("NFKC", name).casefold()))
        name = hashlib.sha256(plain.encode()).hexdigest()[:16]
    return f"{kind}:{name}"


def labels(task_slug: str, tags: Iterable[str]) -> list[str]:
    """List the search terms for a task and its tags."""
    task = [label("task", task_slug)] if task_slug else []
    return [*task, *(label("tag", tag) for tag in tags)]


def _runs(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the text's words, each with whether it is in a script that has no spaces."""
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text)):
        if run["unspaced"] or len(run[0]) <= _LONGEST_WORD:
            yield run[0], bool(run["unspaced"])


def _pairs(run: str) -> list[str]:
    """List each two letters in a row, which stand in for words in unspaced scripts."""
    return [first + second for first, second in pairwise(_letters(run))]


def _letters(run: str) -> list[str]:
    """Split a run into letters, each with the vowel and tone marks that are written on it."""
    letters: list[str] = []
    for character in run:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return [letter[:_LONGEST_WORD] for letter in letters]


def _humps(word: str) -> list[str]:
    """Split an identifier such as ModuleNotFoundError into its parts."""
    parts = _HUMP.findall(word) if word.isascii() and word.isalpha() else []
    return parts if len(parts) > 1 else []


def _stems(words: list[str]) -> list[str]:
    """Stem the words, leaving out stop words."""
    return [_stem(folded) for word in words if (folded := word.casefold()) not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))  # a stemmer holds state, so threads share none


# Nearly every task is asked for in these words.
TASK_WORDS = frozenset(
    for_query(
        """add again change check code error fail file first fix get look make need new no not now
        run see test try update use want work write"""
    )
)
