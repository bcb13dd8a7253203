"""What the writers take: the records that readers give, with what only this product knows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from selfimprove.core.vocabulary import Category, MemoryTag, Status
from selfimprove.formats.notes.records import Fact, Job, Note


@dataclass(kw_only=True)
class Learned(Note):
    status: Status
    first_seen: datetime
    last_seen: datetime
    status_since: datetime
    trust: str = ""
    is_served: bool = False
    shelf: str = ""  # where it was promoted to
    is_self_fixed: bool = False
    behaviour_change: str = ""
    guards: str = ""  # each in words with its state and counts, one to a line
    stops: int = 0
    heeded: int = 0
    overrides: int = 0
    allowances: int = 0


@dataclass(kw_only=True)
class Remembered(Fact):
    category: Category
    tag: MemoryTag
    updated: datetime
    is_approved: bool = False


@dataclass(kw_only=True)
class Scheduled(Job):
    created_at: datetime
    fired_at: datetime | None = None


@dataclass(frozen=True)
class Recurring:
    """A pattern."""

    name: str
    error_type: str  # the commonest among its learnings
    area: str
    count: int
    first_seen: datetime
    last_seen: datetime
    is_active: bool
    slugs: list[str]


@dataclass(frozen=True)
class Night:
    """A line of the review log."""

    at: datetime
    reviewed: int
    fixed: int
    escalated: int
    patterns: int
    notable: str


@dataclass(frozen=True)
class Figures:
    """Each of `totals` and of the rows of `by_type` has captured, self_fixed and escalated."""

    totals: dict[str, int]
    by_type: dict[str, dict[str, int]]
    daily_events: list[tuple[date, int]]


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """A project, for the formats that hold more than learnings. Each iterable is read once."""

    now: datetime
    created_at: datetime
    next_review: datetime  # in the project's zone
    figures: Figures
    learnings: Iterable[Learned] = field(default_factory=list)
    memory: Iterable[Remembered] = field(default_factory=list)
    jobs: Iterable[Scheduled] = field(default_factory=list)
    patterns: Iterable[Recurring] = field(default_factory=list)
    nights: Iterable[Night] = field(default_factory=list)
