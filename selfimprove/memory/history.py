"""The only code that saves a memory entry, so that every change has its versions and its undo."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from selfimprove.core import limits
from selfimprove.memory import access, comparison
from selfimprove.memory.models import Memory, MemoryChange, MemoryVersion
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

Kind = MemoryChange.Kind


def save(
    entries: Sequence[Memory], kind: Kind, *, by: Actor | None, now: datetime, original: str = ""
) -> MemoryChange:
    """Save entries as one change, each with a new version.

    The caller holds the project's lock. With no actor, the review does it.
    """
    change = entries[0].project.memory_changes.create(
        kind=kind,
        by=by.user if by else None,
        by_agent=bool(by and by.is_agent),
        at=now,
        original=original,
    )
    for entry in entries:
        entry.revision, entry.updated_at = entry.revision + 1, now
        entry.save()
        entry.versions.create(change=change, revision=entry.revision, **entry.state())
    for entry in entries:
        if _is_reworded(entry):  # what a person has found compatible is not flagged again
            _flag_contradictions(entry)
    return change


def versions(actor: Actor) -> QuerySet[MemoryVersion]:
    """List the versions that this person sees. Those from before sharing stay private."""
    of_known = MemoryVersion.objects.filter(entry__in=access.known(actor))
    return of_known.filter(is_private=False) | of_known.filter(entry__author=actor.user)


def changes(actor: Actor) -> QuerySet[MemoryChange]:
    """List the memory changes that this person sees."""
    return actor.project.memory_changes.filter(pk__in=versions(actor).values("change"))


@transaction.atomic
def undo(change: MemoryChange, *, by: Actor, now: datetime) -> MemoryChange:
    """Put back what it changed, unless that has been changed again."""
    lock_project(by.project)
    restored = []
    for version in change.versions.select_related("entry"):
        entry = version.entry
        if not _is_own(change, by):
            access.require_editor(entry, by)
        if entry.state() != version.state():
            raise Conflict("This entry has changed since. Undo the later change first.")
        before = entry.versions.filter(revision=version.revision - 1).first()
        for name, value in (before.state() if before else {"is_deleted": True}).items():
            setattr(entry, name, value)
        restored.append(entry)
    undoing = save(restored, Kind.UNDONE, by=by, now=now)
    for entry in restored if change.kind == Kind.CONFIRMED else []:
        _flag_contradictions(entry)
    return undoing


def may_undo(change: MemoryChange, actor: Actor) -> bool:
    return all(
        version.entry.state() == version.state()
        and (_is_own(change, actor) or access.may_edit(version.entry, actor))
        for version in change.versions.all()
    )


@transaction.atomic
def erase_deleted(project: Project, now: datetime) -> None:
    """Erase entries that were deleted long ago. Those that were joined to another stay for undo."""
    lock_project(project)
    deadline = now - timedelta(days=limits.MEMORY_DELETED_DAYS)
    joined = MemoryVersion.objects.filter(change__kind=Kind.CONSOLIDATED, change__project=project)
    needed = joined.filter(change__versions__entry__is_deleted=False).values("entry")
    project.memory.filter(is_deleted=True, updated_at__lt=deadline).exclude(pk__in=needed).delete()
    project.memory_changes.filter(versions=None).delete()


def _is_own(change: MemoryChange, actor: Actor) -> bool:
    """Say whether this owner made the change, and so may undo it without being an admin."""
    return actor.may_decide and change.by_id == actor.user.pk and not change.by_agent


def _is_reworded(entry: Memory) -> bool:
    """Say whether an entry's latest revision changed its text, repo, privacy or deletion."""
    before = entry.versions.filter(revision=entry.revision - 1).first()
    compared = ("text", "repo", "is_private", "is_deleted")
    return not before or any(getattr(before, name) != getattr(entry, name) for name in compared)


def _flag_contradictions(entry: Memory) -> None:
    # A flag shows only to those who see both ends, so a shared entry is held against private ones.
    near = access.overlapping_for_author(entry) if entry.is_private else access.overlapping(entry)
    others = [] if entry.is_deleted else near.values_list("pk", "text")
    entry.contradicts.set(pk for pk, text in others if comparison.contradicts(entry.text, text))
