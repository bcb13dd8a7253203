"""Who may see, be given and change a memory entry."""

from django.db.models import Q, QuerySet

from selfimprove.memory.models import PRIORITY, Memory
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Forbidden


def known(actor: Actor) -> QuerySet[Memory]:
    """List the entries that this person may know of: deleted ones too, but no other's private."""
    return actor.project.memory.filter(Q(is_private=False) | Q(author=actor.user))


def visible(actor: Actor) -> QuerySet[Memory]:
    """List the entries that this person sees, in priority order and then the newest first."""
    return known(actor).filter(is_deleted=False).order_by(PRIORITY, "-updated_at", "-pk")


def pushable(actor: Actor, repo: str) -> QuerySet[Memory]:
    """List the entries for this person's agents: approved ones, and their own."""
    trusted = Q(is_approved=True) | Q(author=actor.user)
    return visible(actor).filter(trusted, repo__in=["", repo])


def may_edit(entry: Memory, actor: Actor) -> bool:
    """Say whether the actor may edit the entry.

    A person edits their own until it is the whole team's. From then on an admin does.
    """
    is_theirs = entry.author_id == actor.user.pk and not entry.is_approved
    return not actor.is_agent and (is_theirs or (actor.may_administer and not entry.is_private))


def require_editor(entry: Memory, actor: Actor) -> None:
    if not may_edit(entry, actor):
        raise Forbidden("Only an admin changes the team's memory, and only a person their own.")


def overlapping(entry: Memory) -> QuerySet[Memory]:
    """List the other entries that apply somewhere where it does, whoever may see them."""
    others = entry.project.memory.filter(is_deleted=False).exclude(pk=entry.pk or 0)
    return others.filter(repo__in=["", entry.repo]) if entry.repo else others


def overlapping_for_author(entry: Memory) -> QuerySet[Memory]:
    """List the overlapping entries that its author can see."""
    return overlapping(entry).filter(Q(is_private=False) | Q(author=entry.author_id or 0))


def merge_key(entry: Memory) -> tuple[object, ...]:
    """Give what entries must agree in to be joined, so that no fact gains readers or trust."""
    whose = None if entry.is_approved else entry.author_id
    return entry.category, entry.tag, entry.repo, entry.is_private, whose, bool(entry.trigger)
