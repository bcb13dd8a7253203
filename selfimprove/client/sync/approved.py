"""The skills, rules, patches and lessons that the project has approved."""

from dataclasses import dataclass
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.errors import ClientError, Unreachable
from selfimprove.client.git.commits import Patch
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status, Trust

_DRAFT_KINDS = ("skill", "rule", "patch")


@dataclass(frozen=True)
class Item:
    kind: str  # skill, rule, patch or lesson
    text: str
    repos: list[str]  # none means everywhere
    name: str = ""
    patch: Patch | None = None
    from_catalogue: bool = False

    def applies_in(self, repo: str) -> bool:
        return not self.repos or repo in self.repos


def fetch(server: Server) -> list[Item]:
    """Fetch what is approved, oldest first, so that an item keeps its place in a file."""
    drafts = _every(server, "/drafts", status="approved")
    learnings = _every(server, "/learnings", trust=Trust.APPROVED)
    return [
        *(_draft(server, draft) for draft in drafts if draft.get("kind") in _DRAFT_KINDS),
        *(_lesson(server, one) for one in learnings if _is_served(one)),
    ]


def _is_served(learning: dict[str, Any]) -> bool:
    """Say whether a learning is neither dismissed nor archived."""
    return learning.get("status") != Status.DISMISSED and not learning.get("archived_at")


def _every(server: Server, route: str, **query: str) -> list[dict[str, Any]]:
    """Fetch a whole list or fail, because whatever it lacks is taken out of the workspace."""
    found: dict[int, dict[str, Any]] = {}
    while True:
        match server.get(route, **query, limit=limits.PAGE_ITEMS, offset=len(found)):
            case {"items": list(page), "count": int(count)} if all(map(_has_id, page)):
                expected = len(found) + len(page)
                found |= {item["id"]: item for item in page}
            case _:
                raise _not_understood(server)
        if len(found) == expected == count:
            return [found[key] for key in sorted(found)]
        if not page or len(found) != expected:
            raise ClientError(
                "What is approved changed while it was being read. Nothing was written. Try again."
            )


def _has_id(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("id"), int)


def _draft(server: Server, draft: dict[str, Any]) -> Item:
    """Convert the API's approved draft into an item to sync."""
    match draft:
        case {"status": "approved", "name": str(name), "content": str(text), "repos": list(repos)}:
            return Item(draft["kind"], text, repos, name, _patch(server, draft))
    raise _not_understood(server)


def _patch(server: Server, draft: dict[str, Any]) -> Patch | None:
    """Return a draft's patch, or None if it is of another kind."""
    if draft["kind"] != "patch":
        return None
    match draft.get("cycle"):
        case {"id": int(cycle), "summary": str(summary), "verified": bool(verified)}:
            return Patch(cycle, summary, draft["content"], verified)
    raise _not_understood(server)


def _lesson(server: Server, learning: dict[str, Any]) -> Item:
    """Take a lesson's text alone. A title can be tool output, which nobody has approved."""
    match lesson := learning.get("lesson", {}):
        case {"trust": Trust.APPROVED, "text": str(text), "repos": list(repos)}:
            return Item("lesson", text, repos, from_catalogue=lesson.get("source") == "catalogue")
    raise _not_understood(server)


def _not_understood(server: Server) -> Unreachable:
    """Build the error for an answer that is not a list of approved items."""
    return Unreachable(
        f"{server.url} did not list what is approved. Nothing was written. "
        "Check the address, and that the server is as new as this program."
    )
