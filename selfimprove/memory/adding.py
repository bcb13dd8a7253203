"""Adding a fact, where merging comes before a new entry."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, StrEnum, auto

from django.db import transaction

from selfimprove.core import limits
from selfimprove.memory import access, comparison, history
from selfimprove.memory.history import Kind
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.memory.schemas import ExtractedFact, Fact, require_fit
from selfimprove.memory.statements import topics
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project


class Outcome(StrEnum):
    ADDED = "added"
    JOINED = "joined"
    KNOWN = "known"
    CONTRADICTS = "contradicts"

    @property
    def message(self) -> str:
        return _MESSAGES[self]


_MESSAGES = {
    Outcome.ADDED: "Remembered.",
    Outcome.JOINED: "Added to a related entry.",
    Outcome.KNOWN: "That is in memory already.",
    Outcome.CONTRADICTS: "Remembered, but it seems to contradict another entry. Both are flagged.",
}


@dataclass(frozen=True)
class Added:
    entry: Memory
    outcome: Outcome
    change: MemoryChange | None = None


class Skipped(Enum):
    """Why an extracted fact was not even compared with the entries."""

    SEEN = auto()  # it has come from this session before
    OUTDATED = auto()  # its session is older than the entry that it would replace


def add(fact: Fact, *, by: Actor, now: datetime, original: str = "") -> Added:
    """Add a fact, or join it to a related entry.

    An owner's fact is approved. An agent's goes only to its own person's agents until then.
    """
    if not fact.private:
        by.require(Permission.RECORD)
    return _add(_entry(fact, by, now), by, now, original)


@transaction.atomic
def add_extracted(
    fact: ExtractedFact, *, by: Actor, now: datetime, replaces: Memory | None = None
) -> Added | Skipped:
    """Add what a person said in passing.

    An entry that it replaces is deleted if that was extracted for this person too, else flagged.
    """
    lock_project(by.project)
    fact_hash = hashlib.sha256(f"{fact.session}\n{fact.text}".encode()).hexdigest()
    _, is_new = by.member.extractions.get_or_create(fact_hash=fact_hash, defaults={"at": now})
    if not is_new:
        return Skipped.SEEN
    entry = _entry(fact.filed(), by, min(fact.occurred_at or now, now))
    entry.trigger = fact.trigger
    if replaces and replaces.is_private and replaces.trigger:
        if replaces.created_at > entry.created_at:
            return Skipped.OUTDATED
        replaces.is_deleted = True
        history.save([replaces], Kind.DELETED, by=by, now=now)
    added = _add(entry, by, now)
    if replaces and not replaces.is_deleted and replaces != added.entry:
        added.entry.contradicts.add(replaces)
    return added


def _entry(fact: Fact, by: Actor, at: datetime) -> Memory:
    """Build an unsaved memory entry from a fact."""
    return Memory(
        project=by.project,
        author=by.user,
        text=fact.text,
        category=fact.category,
        tag=fact.tag,
        repo=fact.repo,
        is_private=fact.private,
        is_approved=by.may_decide and not fact.private,
        created_at=at,
    )


@transaction.atomic
def _add(new: Memory, by: Actor, now: datetime, original: str = "") -> Added:
    """Save a new entry, unless it repeats one or can be joined to one."""
    require_fit(new.text)
    lock_project(by.project)
    others = list(access.overlapping_for_author(new).order_by("pk"))
    if known := _repeated(new, others, by, now):
        return known
    clashes = any(comparison.contradicts(new.text, other.text) for other in others)
    if not clashes and (home := _home(new, others)):
        home.text = comparison.join(home.text, new.text)
        change = history.save([home], Kind.JOINED, by=by, now=now, original=original)
        return Added(home, Outcome.JOINED, change)
    if access.visible(by).count() >= limits.MEMORY_ENTRIES:
        raise Conflict(f"Memory holds {limits.MEMORY_ENTRIES:,} entries at most. Delete some.")
    change = history.save([new], Kind.ADDED, by=by, now=now, original=original)
    return Added(new, Outcome.CONTRADICTS if clashes else Outcome.ADDED, change)


def _repeated(new: Memory, others: list[Memory], by: Actor, now: datetime) -> Added | None:
    """Find the entry that already brings this fact to everyone whom the new one would reach."""
    holders = [
        other
        for other in others
        if other.repo in ("", new.repo) and comparison.repeats(new.text, other.text)
    ]
    for holder in holders:
        if holder.is_approved:
            return Added(holder, Outcome.KNOWN)
    for holder in holders:
        if holder.is_private and not new.is_private:
            continue
        if not new.is_approved and holder.author_id == new.author_id:
            return Added(holder, Outcome.KNOWN)
        if new.is_approved and comparison.repeats(holder.text, new.text):
            holder.is_approved = True  # an owner has just written the same
            change = history.save([holder], Kind.APPROVED, by=by, now=now)
            return Added(holder, Outcome.KNOWN, change)
    return None


def _home(new: Memory, others: list[Memory]) -> Memory | None:
    """Find the closest related entry that has room, and that is not itself in doubt."""
    fitting = (
        other
        for other in others
        if access.merge_key(other) == access.merge_key(new)
        and len(comparison.join(other.text, new.text)) <= limits.MEMORY_LENGTH
        and comparison.belongs_with(new.text, other.text)
        and not other.contradicts.filter(pk__in=access.overlapping_for_author(new)).exists()
    )
    return max(fitting, key=lambda one: len(topics(one.text) & topics(new.text)), default=None)
