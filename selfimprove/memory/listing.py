"""Memory as one person may see it, and as their agents are given it."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from selfimprove.core import search_terms
from selfimprove.memory import access, history
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.projects.access import Actor

_FIRST_PAGE = 64  # more than a usual briefing has room for


def for_briefing(actor: Actor, repo: str, *, shared: bool) -> Iterator[tuple[Memory, str]]:
    """Yield each entry that this person's agent may be pushed, by priority, with its line.

    A `shared` session gets only the team's. Entries are loaded as they are asked for.
    """
    pushable = access.pushable(actor, repo)
    entries = pushable.filter(is_approved=True, is_private=False) if shared else pushable
    # Only what is pushed too may cast doubt, or one person's agent could unsettle the team's rules.
    is_pushed = Exists(pushable.filter(pk=OuterRef("to_memory")))
    pairs = Memory.contradicts.through.objects.filter(is_pushed)
    start, end = 0, _FIRST_PAGE
    while page := list(entries[start:end]):
        rival = dict(pairs.filter(from_memory__in=page).values_list("from_memory", "to_memory"))
        yield from ((entry, _line(entry, rival.get(entry.pk))) for entry in page)
        if len(page) < end - start:
            return
        start, end = end, 2 * end


def _line(entry: Memory, rival: int | None) -> str:
    """Format a memory entry as a list item of the briefing."""
    notes = [f"memory {entry.pk}", entry.tag]
    if entry.trigger:
        notes.append("from the user's words")
    elif not entry.is_approved and not entry.is_private:
        notes.append("unreviewed")
    if rival:
        notes.append(f"may contradict memory {rival}")
    return f"- ({'; '.join(notes)}) {' '.join(entry.text.split())}"


def entries(actor: Actor) -> QuerySet[Memory]:
    """List the visible entries, each with its `rivals`: the visible ones that it contradicts."""
    visible = access.visible(actor)
    rivals: Prefetch[Any, Any, Any] = Prefetch("contradicts", visible, "rivals")
    return visible.select_related("author").prefetch_related(rivals)


def find(
    actor: Actor, query: str = "", category: str = "", tag: str = ""
) -> QuerySet[Memory] | Sequence[Memory]:
    """Find the entries with every word of the query. Private text is in no index, so it scans."""
    wanted = {"category": category, "tag": tag}
    found = entries(actor).filter(**{name: value for name, value in wanted.items() if value})
    if not query.strip():
        return found
    words = set(search_terms.for_query(query))
    return [
        entry
        for entry in found
        if query.strip().casefold() in entry.text.casefold()
        or (words and words <= set(search_terms.for_index(entry.text)))
    ]


def awaiting_decision(actor: Actor) -> QuerySet[Memory]:
    """List what this person can settle: contradictions, and entries that wait for approval."""
    visible = access.visible(actor)
    theirs = Q() if actor.may_administer else Q(author=actor.user, is_approved=False)
    waiting = theirs & Q(pk__in=visible.filter(contradicts__in=visible).values("pk"))
    if actor.may_decide:
        waiting |= Q(is_approved=False, is_private=False)
    return entries(actor).filter(waiting)


def changes(actor: Actor) -> QuerySet[MemoryChange]:
    """List the memory changes that this person sees, with their versions."""
    versions = history.versions(actor).select_related("entry").order_by("entry")
    found = history.changes(actor).select_related("by")
    return found.prefetch_related(Prefetch("versions", versions))
