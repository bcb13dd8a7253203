"""What readers give and writers take. A time with no zone is in the project's zone."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from selfimprove.core.redaction import redact
from selfimprove.core.vocabulary import (
    Category,
    ErrorType,
    LearningType,
    MemoryTag,
    Severity,
    Status,
)


class Format(StrEnum):
    DOT_LEARNINGS = ".learnings"
    JSONL = "learnings.jsonl"
    SELF_REVIEW = "self-review"
    CYBER_BYE = "cyber-bye"
    MARKDOWN = "markdown"
    MEMORY = "memory"
    TOPIC = "memory topic"
    INSTRUCTIONS = "instructions"
    SUMMARY = "summary"  # what a tool wrote about its entries, with none of its own
    FULL = "full-json"  # a whole project, which is restored and not read into records


@dataclass(kw_only=True)
class Entry:
    line: int = 0
    source_id: str = ""  # what its file calls it, which need not be unique
    # The fields and sections that the product has no place for, as (name, text).
    extras: list[tuple[str, str]] = field(default_factory=list)


@dataclass(kw_only=True)
class Note(Entry):
    """A learning."""

    slug: str = ""  # only in the product's own exports
    type: LearningType = LearningType.INSIGHT
    title: str = ""
    context: str = ""
    issue: str = ""
    cause: str = ""
    correction: str = ""
    lesson: str = ""
    severity: Severity = Severity.MEDIUM
    error_type: ErrorType | None = None
    area: str = ""
    tags: list[str] = field(default_factory=list)
    task_slug: str = ""
    repo: str = ""
    status: Status | None = None
    count: int = 1
    first_seen: datetime | None = None
    last_seen: datetime | None = None


@dataclass(kw_only=True)
class Fact(Entry):
    """A memory entry. Of the category and the tag, either follows from the other."""

    text: str
    category: Category | None = None
    tag: MemoryTag | None = None
    repo: str = ""
    updated: datetime | None = None
    private: bool = False


@dataclass(kw_only=True)
class Job(Entry):
    """A temp cron."""

    purpose: str
    due_at: datetime
    message: str = ""
    action: str = "reminder"
    status: str = "active"  # or completed, or cancelled


Record = Note | Fact | Job


def as_json(record: Record, path: str) -> dict[str, Any]:
    """Convert a record to what the import API takes."""
    values = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in vars(record).items()}
    return values | {"kind": type(record).__name__.lower(), "path": redact(path)}


@dataclass(frozen=True)
class Skipped:
    path: str
    line: int
    reason: str


class TooMuch(Exception):
    """The files hold more than their allowance."""


@dataclass
class Allowance:
    """How much more of some files may be read."""

    lines: float = math.inf
    list_items: float = math.inf
    entries: float = math.inf

    def spend(self, *, lines: int = 0, list_items: int = 0, entries: int = 0) -> None:
        """Count against what an import may still read, and raise `TooMuch` past the limit."""
        self.lines -= lines
        self.list_items -= list_items
        self.entries -= entries
        if min(self.lines, self.list_items, self.entries) < 0:
            raise TooMuch


@dataclass
class Reading:
    """All that one file holds. One that is not notes at all has no format."""

    path: str
    format: Format | None = None
    records: list[Record] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    allowance: Allowance = field(default_factory=Allowance, compare=False, repr=False)

    def add(self, record: Record) -> None:
        self.allowance.spend(entries=1)
        self.records.append(record)

    def skip(self, line: int, reason: str) -> None:
        self.skipped.append(Skipped(self.path, line, reason))
