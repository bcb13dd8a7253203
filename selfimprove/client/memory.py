"""Adding to memory on request. `selfimprove remember` and the MCP tool share this."""

from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.errors import ClientError
from selfimprove.core import facts, limits
from selfimprove.core.redaction import redact
from selfimprove.core.text import clean_name, scrub
from selfimprove.core.vocabulary import Category, MemoryTag

Entry = dict[str, Any]

_OUTCOMES = {
    "added": "Added as entry {id}",
    "known": "Already known: nothing was added to entry {id}",
    "joined": "Joined to the related entry {id}",
    "contradicts": "Added as entry {id}",
}


def remember(
    server: Server,
    text: str,
    *,
    category: Category | None,
    tag: MemoryTag | None,
    repo: str,
    private: bool,
) -> Entry:
    """Send a text redacted and never cut, and give the entry that now holds it."""
    if len(text) > limits.TEXT_LENGTH:  # too long even to be compressed
        raise ClientError(
            f"A memory entry holds {limits.MEMORY_LENGTH} characters at most, "
            f"and this has {len(text)}. Shorten it, or split it."
        )
    if not (text := redact(scrub(text)).strip()):
        raise ClientError("There is nothing to remember: the text is empty.")
    if not (category or tag):
        tag = facts.tag_of(text)
    fact = {"text": text, "repo": clean_name(repo), "private": private}
    filing = {name: value for name, value in (("category", category), ("tag", tag)) if value}
    entry: Entry = server.post("/memory", fact | filing)
    return entry


def account(entry: Entry) -> list[str]:
    """Say in sentences what became of a text that was sent to memory."""
    outcome = _OUTCOMES[entry["outcome"]].format(id=entry["id"])
    where = f"in {entry['repo']}" if entry["repo"] else "everywhere"
    said = [f"{outcome} ({entry['category']}, {entry['tag']}, {where})."]
    if entry["compressed"]:
        said.append(f"It was over {limits.MEMORY_LENGTH} characters, so the model compressed it.")
    if rivals := entry["contradicts"]:
        named = f"{'entry' if len(rivals) == 1 else 'entries'} {', '.join(map(str, rivals))}"
        said.append(f"It seems to contradict {named}, and is flagged for a person to settle.")
    if entry["private"]:
        said.append("It is private to you and your agents.")
    elif entry["trust"] != "approved":
        said.append("Your agents get it now, and your teammates' once an owner approves it.")
    return said
