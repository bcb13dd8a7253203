from collections.abc import Sequence
from dataclasses import dataclass

from learnings.lessons.scope import Scope
from learnings.models import Event, Lesson
from selfimprove.core.vocabulary import ErrorType, Trust

# Enough events for a reader to check a fix against.
EVIDENCE = 5


@dataclass(frozen=True)
class Fix:
    """A source's answer. Unless it is confident and unflagged, it is only a proposal."""

    source: Lesson.Source
    trust: Trust
    basis: str  # one sentence on where it comes from
    lesson: str
    correct_version: str
    behaviour_change: str
    scope: Scope
    evidence: Sequence[Event]
    witnesses: frozenset[int] = frozenset()
    confident: bool = True
    flag: str = ""


@dataclass(frozen=True)
class Finding:
    """All that an attempt found: the best fix, if any, and what each source had to say."""

    fix: Fix | None
    tried: list[str]
    root_cause: str = ""
    error_type: ErrorType | None = None
