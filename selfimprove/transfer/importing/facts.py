"""An import's memory entries. One may have joined an entry that was there before."""

from datetime import datetime

from selfimprove.memory import adding, history
from selfimprove.memory.models import Memory, MemoryVersion
from selfimprove.projects.access import Actor
from selfimprove.transfer.importing.entries import FactIn
from selfimprove.transfer.models import Batch, Origin


def add(fact: FactIn, origin: Origin, *, by: Actor, now: datetime) -> bool:
    """Add an imported fact to memory, and say whether memory lacked it."""
    added = adding.add(fact, by=by, now=min(fact.updated or now, now))
    origin.memory, origin.memory_change = added.entry, added.change
    return added.outcome is not adding.Outcome.KNOWN


def approve(batch: Batch, *, by: Actor, now: datetime) -> None:
    """Approve the shared memory entries that an import brought, if unchanged since."""
    waiting = [
        entry for entry, _ in _unchanged(batch) if not (entry.is_approved or entry.is_private)
    ]
    for entry in waiting:
        entry.is_approved = True
    if waiting:
        history.save(waiting, history.Kind.APPROVED, by=by, now=now)


def undo(batch: Batch, *, by: Actor, now: datetime) -> None:
    """Take an import's facts out of memory, except from entries that have changed since."""
    restored = []
    for entry, first in _unchanged(batch):
        before = entry.versions.filter(revision=first.revision - 1).first()
        for name, value in (before.state() if before else {"is_deleted": True}).items():
            setattr(entry, name, value)
        restored.append(entry)
    if restored:
        history.save(restored, history.Kind.UNDONE, by=by, now=now)


def _unchanged(batch: Batch) -> list[tuple[Memory, MemoryVersion]]:
    """The entries that still say what the import left them saying, each with its first change."""
    versions = MemoryVersion.objects.filter(
        change__in=batch.origins.values("memory_change"), entry__is_deleted=False
    ).select_related("entry__project")
    in_order = list(versions.order_by("pk"))
    firsts = {version.entry_id: version for version in reversed(in_order)}
    lasts = {version.entry_id: version for version in in_order}
    return [(last.entry, firsts[pk]) for pk, last in lasts.items() if last.text == last.entry.text]
