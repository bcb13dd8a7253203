"""Where a lesson applies, and what it is about."""

import re
from dataclasses import dataclass

from learnings.models import Learning, Lesson
from selfimprove.core.vocabulary import Trust

# A shorter name turns up inside other words by chance.
_SHORTEST_PART = 4


@dataclass(frozen=True)
class Scope:
    """No subjects means any, and no repos means everywhere."""

    subjects: frozenset[str] = frozenset()
    repos: frozenset[str] = frozenset()

    @classmethod
    def of(cls, lesson: Lesson) -> "Scope":
        return cls(frozenset(lesson.subjects), frozenset(lesson.repos))

    @classmethod
    def usual(cls, learning: Learning, text: str) -> "Scope":
        """Give a new lesson's default scope: the approved lesson's, else the evidence's."""
        if learning.lesson and learning.lesson.trust == Trust.APPROVED:
            return cls.of(learning.lesson)
        seen = cls.seen(learning)
        if len(seen.subjects) > 1:
            return cls(frozenset(one for one in seen.subjects if _names(text, one)), seen.repos)
        return seen

    @classmethod
    def seen(cls, learning: Learning) -> "Scope":
        """Return the subjects and repos of the learning's events."""
        subjects = learning.events.values_list("subject", flat=True).distinct()
        repos = learning.events.values_list("repo", flat=True).distinct()
        return cls(frozenset(subjects) - {""}, frozenset(repos) - {""})

    def __or__(self, other: "Scope") -> "Scope":
        """Give the scope that holds wherever either does."""
        return Scope(
            self.subjects and other.subjects and self.subjects | other.subjects,
            self.repos and other.repos and self.repos | other.repos,
        )


def _names(text: str, subject: str) -> bool:
    """Say whether the text names the subject, as a word or inside one, as yaml is in pyyaml."""
    name = re.escape(subject)
    pattern = name if len(subject) >= _SHORTEST_PART else rf"(?<!\w){name}(?!\w)"
    return re.search(pattern, text, re.IGNORECASE) is not None
