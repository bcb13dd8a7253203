"""Whether something that was written down is about a failure."""

import re
from collections.abc import Collection

from selfimprove.core import search_terms

# Countless unrelated errors say these, so each counts as a single word.
_STOCK_PHRASES = re.compile(
    r"no such file or directory|command not found|no module named|cannot find (?:module|package)"
    r"|(?:does not|doesn't) exist|is not (?:defined|a function)|has no attribute"
    r"|exit (?:code|status)"
)
_WEAK_WORDS = search_terms.STOP_WORDS | frozenset(
    "0 bash cannot err error failed fatal found invalid no not sh unable".split()  # noqa: SIM905
)
_CODE = re.compile(r"\b(?:E[A-Z]{5,}|[A-Z]{2,}(?:_[A-Z]+)+|[A-Z]{1,4}\d{4,})\b")
_STOCK_CODES = frozenset(["EACCES", "EEXIST", "EINVAL", "ENOENT", "ERRORS", "EXCEPTION"])


def quotes_failure(written: str, subjects: Collection[str], headline: str, subject: str) -> bool:
    """Check whether a report names an error: by its subject, code or three words in a row."""
    if subject:
        return subject in subjects
    codes = set(_CODE.findall(headline)) - _STOCK_CODES
    shares_code = not codes.isdisjoint(_CODE.findall(written))
    return shares_code or not _phrases(headline).isdisjoint(_phrases(written))


def quotes_same_kind(written: str, headline: str) -> bool:
    """Say whether a report quotes that kind of error, whichever module or command it lacked."""
    return any(stock in written.casefold() for stock in _STOCK_PHRASES.findall(headline.casefold()))


def _phrases(text: str) -> set[tuple[str, str, str]]:
    """Collect each three words in a row of which two are telling, without paths and numbers."""
    text = " ".join(word for word in text.casefold().split() if "/" not in word)
    text = _STOCK_PHRASES.sub(lambda stock: re.sub(r"\W", "", stock[0]), re.sub(r"\d+", "0", text))
    words = search_terms.words(text)
    runs = zip(words, words[1:], words[2:], strict=False)
    return {run for run in runs if sum(word not in _WEAK_WORDS for word in run) >= 2}
