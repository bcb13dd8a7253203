"""The values of an entry's short fields, in our words. None means that we have no word for one."""
# ruff: noqa: RUF001

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum
from typing import TypeVar

from selfimprove.core.vocabulary import ErrorType, LearningType, Severity, Status
from selfimprove.formats.notes import labels

Word = TypeVar("Word", bound=StrEnum)


def _spellings(words: type[Word], others: Mapping[Word, str]) -> dict[str, Word]:
    """Map each of our words, and each other spelling of it, to that word."""
    theirs = {name: word for word, names in others.items() for name in names.split()}
    return {labels.key(name): word for name, word in (theirs | {w: w for w in words}).items()}


_ERROR_TYPES = _spellings(ErrorType, {})
_TYPES = _spellings(
    LearningType,
    {
        LearningType.ERROR: f"bug failure mistake antipattern gotcha 错误 {' '.join(ErrorType)}",
        LearningType.CORRECTION: "user-correction user-feedback 纠正",
        LearningType.SUCCESS: "win",
        LearningType.INSIGHT: "lesson learning observation workaround best-practice knowledge-gap",
        LearningType.REQUEST: "feature feature-request",
    },
)
_SEVERITIES = _spellings(
    Severity,
    {
        Severity.CRITICAL: "blocker urgent p0 严重 紧急",
        Severity.HIGH: "major p1 高",
        Severity.MEDIUM: "normal moderate p2 中",
        Severity.LOW: "minor trivial p3 低",
    },
)
_STATUSES = _spellings(
    Status,
    {
        Status.RAW: "pending open new unresolved pending-review 待处理",
        Status.REVIEWED: "in-progress investigating monitoring blocked",
        Status.RESOLVED: """done closed complete completed implemented applied addressed mitigated
            solved self-fixed owner-fixed 已解决 已解決 已修复 已完成""",
        Status.DISMISSED: "wont-fix won't-fix rejected obsolete superseded skipped archived",
        Status.PROMOTED: "promoted-to-skill",
    },
)
# Ours cannot say these, so they are kept as they were written too.
_FINER = {"inprogress", "promotedtoskill", "bestpractice", "knowledgegap", "workaround"}
_SLUG = re.compile(r"\d{4}-\d\d-\d\d-[\w-]+")
_MOST_SIGHTINGS = 10**9


def name(text: str) -> str | None:
    """Return the text, or None if it is empty."""
    return text or None


def learning_type(text: str) -> LearningType | None:
    return _word(_TYPES, text)


def error_type(text: str) -> ErrorType | None:
    return _word(_ERROR_TYPES, text)


def severity(text: str) -> Severity | None:
    return _word(_SEVERITIES, text)


def status(text: str) -> Status | None:
    return _word(_STATUSES, text)


def count(text: str) -> int | None:
    """Read the number that a text begins with, kept within bounds."""
    digits = re.match(r"\d{1,3}(?:,\d{3}){1,3}|\d{1,12}", text)
    return min(max(1, int(digits[0].replace(",", ""))), _MOST_SIGHTINGS) if digits else None


def tags(text: str) -> list[str]:
    """Parse tags from a JSON array, or from names between commas."""
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(text), list):
            return [str(tag) for tag in listed]
    names = re.split(r"[,，、\n]|\s(?=#)", text[1:-1] if re.fullmatch(r"\[.*\]", text) else text)
    return [tag for one in names if (tag := one.strip().removeprefix("- ").strip("`'\"#"))]


def is_slug(text: str) -> bool:
    """Check whether a text is shaped like a slug, which only our own exports write."""
    return _SLUG.fullmatch(text) is not None


def is_whole(text: str, value: object) -> bool:
    """Check whether the value says all that the text did."""
    key = labels.key(text)
    is_known = any(key in words for words in (_TYPES, _SEVERITIES, _STATUSES))
    return key not in _FINER and (is_known or text == str(value))


def _word(spellings: dict[str, Word], text: str) -> Word | None:
    """Look up the longest spelling that the text begins with. A remark may follow it."""
    words = labels.words(text[:100])
    starts = ("".join(words[:length]) for length in (3, 2, 1))
    return next((spellings[start] for start in starts if start in spellings), None)
