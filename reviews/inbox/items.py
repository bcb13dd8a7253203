"""The shape of anything that asks a person for a decision, and of where such things come from."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from learnings.models import Learning
from reviews.inbox.cost import Rank
from selfimprove.projects.access import Actor


@dataclass(frozen=True)
class Part:
    """A guard or a draft that is decided with a lesson."""

    kind: str
    text: str
    is_ticked: bool
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Item:
    id: str  # its source's name, a hyphen, and its row's primary key
    kind: str
    title: str
    proposal: str
    question: str
    path: str  # of the page on which it is decided
    rank: Rank
    at: datetime
    cost: str = ""
    warning: str = ""
    repos: Sequence[str] | None = None  # where the proposal would apply. Empty: everywhere.
    parts: Sequence[Part] = field(default_factory=list)
    learning: Learning | None = None

    @property
    def revision(self) -> str:
        """Hash all that accepting it approves, so that a decision can name what was read."""
        parts = [(part.kind, part.text, part.is_ticked) for part in self.parts]
        shown = ascii((self.kind, self.proposal, self.repos, parts))
        return hashlib.sha256(shown.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Reply:
    """A decision about an item as it was offered."""

    accepts: bool
    lesson: str = ""  # redacted, in place of the proposal
    only_lesson: bool = False


@dataclass(frozen=True)
class Source:
    name: str
    # The rows that ask this person. Every page counts them, so it has to be quick.
    waiting: Callable[[Actor, datetime], QuerySet[Any]]
    # Describes the first so many of those rows.
    describe: Callable[[QuerySet[Any], Actor, int], list[Item]]
    # None if a row can be decided only on its page.
    decide: Callable[[Any, Reply, Actor, datetime], object] | None = None
