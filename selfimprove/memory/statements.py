"""A memory entry's text as clauses, each affirmed or denied.

Search drops words such as "before" and "not". Here they are the point, so this reads on its own.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from selfimprove.core import search_terms


def vocabulary(words: str) -> frozenset[str]:
    """Split a listing into a set of words."""
    return frozenset(words.split())


_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SENTENCE_END = re.compile(
    r"(?<!\b[ei]\.[ge])[.!?;]+(?:\s+|$)|。|\n(?=[ \t]*[\n*-])|[!?;](?![!-~])"
)
_CLAUSE_START = re.compile(r",? but |(?:,| and|, and) (?=not |never |do not |no )")
_WORD = re.compile(rf"[{_CJK}]|[^\s,()\"'`“”‘、{_CJK}]+")  # noqa: RUF001
_SHORT_FLAG = re.compile(r"(?<![\w-])(-[A-Za-z]{1,3})\b")  # -d is not -D
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        ("\u2019", "'"),
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?<=\bdo)nt\b", " not"),
        (r"'s\b", ""),
        (r"(?<=\d),(?=\d{3})", ""),
        (r",? (?:instead of|rather than) ", ", not "),
        (r"\bno longer\b", "now not"),
        (r"\b(?:these days|from now on|as of today|going forward)\b", "now"),
        (r"(?<!\bis )(?<!\bare )\bused to be\b", "is now not"),
        (r"(?<!\bis )(?<!\bare )\bused to\b", "now not"),
        (r"不要|不能|不得|不可以?|禁止|切勿|请勿|[别勿不没]|ないで?|지 ?(?:마|말|않)", " not "),
    ]
]
_DENIALS = vocabulary("not never no")
_FILLERS = vocabulary("a always an do does ever just must please should the we")
_CHANGES = vocabulary("actually anymore current currently instead now nowadays")
# They deny too, though a sentence with one of them does not repeat a sentence with "not".
_REFUSALS = vocabulary(
    "avoid banned deprecated disable disabled disallowed dislike forbid forbidden hate prohibited "
    "refuse stop stopped"
)
_VAGUE = vocabulary(
    "allow allowed enable enabled every fine like love ok okay only prefer use used user using want"
)


@dataclass(frozen=True, eq=False)
class Clause:
    words: tuple[str, ...]  # in order, without fillers and denials
    is_denial: bool
    is_news: bool  # it says that something has changed
    telling: frozenset[str]  # the stems of what it is about
    numbers: frozenset[str]
    gist: tuple[bool, tuple[str, ...]]  # whether it says "not", and its words in the singular


@lru_cache(maxsize=20_000)
def read(text: str) -> tuple[Clause, ...]:
    """Split a text into its normalised clauses."""
    parts = _SHORT_FLAG.split(unicodedata.normalize("NFKC", text))
    text = "".join(part if place % 2 else part.casefold() for place, part in enumerate(parts))
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    sentences = (" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text))
    clauses = (_clause(part) for sentence in sentences for part in _CLAUSE_START.split(sentence))
    return tuple(clause for clause in clauses if clause.words)


@lru_cache(maxsize=20_000)
def topics(text: str) -> frozenset[str]:
    """Return the telling words of all of a text's clauses."""
    return frozenset().union(*(clause.telling for clause in read(text)))


def is_number(word: str) -> bool:
    return re.match(r"[$€£₹¥~<>v+-]?\d", word) is not None


def is_cjk(word: str) -> bool:
    return not word.isascii() and re.fullmatch(f"[{_CJK}]", word) is not None


@lru_cache(maxsize=20_000)  # a joined entry has the clauses of its parts
def _clause(text: str) -> Clause:
    """Read one clause: its words, and whether it denies or reports a change."""
    written = [word for found in _WORD.findall(text) if (word := found.rstrip(".:"))]
    words = [word for word in written if word not in _DENIALS | _FILLERS | _CHANGES]
    says_not = not _DENIALS.isdisjoint(written)
    meant = [word for word in words if word.removesuffix("s") not in _REFUSALS]
    return Clause(
        words=tuple(words),
        is_denial=says_not != (len(meant) < len(words)),
        is_news=not _CHANGES.isdisjoint(written),
        telling=_telling([word for word in meant if word.removesuffix("s") not in _VAGUE]),
        numbers=frozenset(filter(is_number, words)),
        gist=(says_not, tuple(it.removesuffix("s") if len(it) > 4 else it for it in words)),
    )


def _telling(words: list[str]) -> frozenset[str]:
    """Return the numbers and the search terms among these words."""
    numbers = [word for word in words if is_number(word)]
    prose = "".join(word if is_cjk(word) else f" {word} " for word in words if word not in numbers)
    return frozenset([*numbers, *search_terms.in_order(prose)])
