"""What a person can do to an entry. Each names the revision that they read."""

from datetime import datetime

from django.db import transaction

from selfimprove.memory import access, history
from selfimprove.memory.history import Kind
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.memory.schemas import Wording, require_fit
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Forbidden
from selfimprove.projects.locks import lock_project


class Unchanged:
    """The entry says that already, so there is nothing to undo."""


class Stale(Conflict):
    """Somebody else changed the entry after it was read."""


@transaction.atomic
def edit(
    entry: Memory, wording: Wording, revision: int, *, by: Actor, now: datetime, original: str = ""
) -> MemoryChange | Unchanged:
    """Reword or refile an entry."""
    _take(entry, revision, by)
    access.require_editor(entry, by)
    before = entry.state()
    for name, value in wording.model_dump(mode="json", exclude_none=True).items():
        setattr(entry, name, value)
    require_fit(entry.text)
    if entry.state() == before:
        return Unchanged()
    return history.save([entry], Kind.EDITED, by=by, now=now, original=original)


@transaction.atomic
def delete(entry: Memory, revision: int, *, by: Actor, now: datetime) -> MemoryChange:
    _take(entry, revision, by)
    if entry.is_approved or not by.may_decide:  # whoever could approve it can turn it down
        access.require_editor(entry, by)
    entry.is_deleted = True
    return history.save([entry], Kind.DELETED, by=by, now=now)


@transaction.atomic
def share(entry: Memory, revision: int, *, by: Actor, now: datetime) -> MemoryChange:
    """Share a private entry with the project.

    A viewer's entry then waits for an owner, as their agent's would.
    """
    _take(entry, revision, by)
    if not entry.is_private:
        raise Conflict("This entry is shared already.")
    access.require_editor(entry, by)
    entry.is_private, entry.is_approved = False, by.may_decide
    return history.save([entry], Kind.SHARED, by=by, now=now)


@transaction.atomic
def approve(entry: Memory, revision: int, *, by: Actor, now: datetime) -> MemoryChange:
    by.require(Permission.DECIDE)
    _take(entry, revision, by)
    if entry.is_approved or entry.is_private:
        raise Conflict("This entry is not waiting for approval.")
    entry.is_approved = True
    return history.save([entry], Kind.APPROVED, by=by, now=now)


@transaction.atomic
def keep_both(entry: Memory, revision: int, *, by: Actor, now: datetime) -> MemoryChange:
    """Clear an entry's contradictions: a person has read them, and all of them hold."""
    _take(entry, revision, by)
    if not access.may_edit(entry, by):
        raise Forbidden("Only someone who can edit this entry can say that it stands.")
    entry.contradicts.remove(*access.visible(by).filter(contradicts=entry))
    return history.save([entry], Kind.CONFIRMED, by=by, now=now)


def _take(entry: Memory, revision: int, by: Actor) -> None:
    """Lock the project and reload the entry, refusing if it has changed since it was read."""
    lock_project(by.project)
    try:
        entry.refresh_from_db(from_queryset=access.visible(by))
    except Memory.DoesNotExist as error:
        raise Conflict("This entry has been deleted, or joined to another.") from error
    if entry.revision != revision:
        raise Stale("Somebody changed this entry after you read it. Read it again first.")
