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
_LONGEST_WORD = 40  # anything longer is a hash or a blob

_CJK = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_RUN = re.compile(rf"(?P<cjk>[{_CJK}]+)|[^\W_{_CJK}]+")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def for_index(text: str) -> list[str]:
    """Every term that should find this text, as often as it occurs."""
    terms: list[str] = []
    for run, is_cjk in _runs(text):
        terms += [*run, *_pairs(run)] if is_cjk else _stems([run, *_humps(run)])
    return terms


def in_order(text: str) -> list[str]:
    """The terms of a text as they follow each other."""
    return [
        term for run, is_cjk in _runs(text) for term in (_pairs(run) if is_cjk else _stems([run]))
    ]


def words(text: str) -> list[str]:
    """As they are written, stop words included."""
    return [word for run, is_cjk in _runs(text) for word in (_pairs(run) if is_cjk else [run])]


def for_query(text: str, *, with_parts: bool = False) -> list[str]:
    """The distinct terms of a query, in order, with the parts of its identifiers if asked."""
    terms: list[str] = []
    for run, is_cjk in _runs(text):
        if is_cjk:
            terms += _pairs(run) or [run]
        else:
            terms += _stems([run, *_humps(run)] if with_parts else [run])
    return list(dict.fromkeys(terms))[: limits.QUERY_WORDS]


def label(kind: str, name: str | int) -> str:
    """One term for a whole name, which no text can yield. `Fix CI` is the same as `fix-ci`."""
    if isinstance(name, str):
        plain = "-".join(re.findall(r"[^\s_-]+", unicodedata.normalize("NFKC", name).casefold()))
        name = hashlib.sha256(plain.encode()).hexdigest()[:16]
    return f"{kind}:{name}"


def labels(task_slug: str, tags: Iterable[str]) -> list[str]:
    task = [label("task", task_slug)] if task_slug else []
    return [*task, *(label("tag", tag) for tag in tags)]


def _runs(text: str) -> Iterator[tuple[str, bool]]:
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text)):
        if run["cjk"] or len(run[0]) <= _LONGEST_WORD:
            yield run[0], bool(run["cjk"])


def _pairs(run: str) -> list[str]:
    """CJK has no spaces, and most of its words are two characters long."""
    return [first + second for first, second in pairwise(run)]


def _humps(word: str) -> list[str]:
    """The parts of an identifier such as ModuleNotFoundError."""
    parts = _HUMP.findall(word) if word.isascii() and word.isalpha() else []
    return parts if len(parts) > 1 else []


def _stems(words: list[str]) -> list[str]:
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
