"""Who may see, be given and change a memory entry."""

from django.db.models import Q, QuerySet

from selfimprove.memory.models import PRIORITY, Memory
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Forbidden


def known(actor: Actor) -> QuerySet[Memory]:
    """Deleted ones too. Another person's private entry does not exist, whatever the role."""
    return actor.project.memory.filter(Q(is_private=False) | Q(author=actor.user))


def visible(actor: Actor) -> QuerySet[Memory]:
    """In priority order, and within a category the newest first."""
    return known(actor).filter(is_deleted=False).order_by(PRIORITY, "-updated_at", "-pk")


def pushable(actor: Actor, repo: str) -> QuerySet[Memory]:
    """Until a person approves an entry, it goes only to the agents of the person it came from."""
    trusted = Q(is_approved=True) | Q(author=actor.user)
    return visible(actor).filter(trusted, repo__in=["", repo])


def may_edit(entry: Memory, actor: Actor) -> bool:
    """A person edits their own until it is the whole team's. From then on an admin does."""
    is_theirs = entry.author_id == actor.user.pk and not entry.is_approved
    return not actor.is_agent and (is_theirs or (actor.may_administer and not entry.is_private))


def require_editor(entry: Memory, actor: Actor) -> None:
    if not may_edit(entry, actor):
        raise Forbidden("Only an admin changes the team's memory, and only a person their own.")


def overlapping(entry: Memory) -> QuerySet[Memory]:
    """The other entries that apply somewhere where it does, whoever may see them."""
    others = entry.project.memory.filter(is_deleted=False).exclude(pk=entry.pk or 0)
    return others.filter(repo__in=["", entry.repo]) if entry.repo else others


def overlapping_for_author(entry: Memory) -> QuerySet[Memory]:
    """The overlapping entries that its author can see."""
    return overlapping(entry).filter(Q(is_private=False) | Q(author=entry.author_id or 0))


def merge_key(entry: Memory) -> tuple[object, ...]:
    """Only entries that agree in all this are joined, so no fact gains readers or trust by it."""
    whose = None if entry.is_approved else entry.author_id
    return entry.category, entry.tag, entry.repo, entry.is_private, whose, bool(entry.trigger)
