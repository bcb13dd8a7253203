"""Events, reflections and receipts that wait for the server, redacted: one private file each.

Nothing is locked. A file appears in one step and goes only when the server has acknowledged it, and
if two hooks send the same one, its id makes the second copy harmless.

A token that has worked here has its own folder, which names its server, project and person. Its
events go with any token of theirs, and never reach another project. Those of a missing or mistyped
token lie at the top, and go with the first token that works.
"""

import json
import os
import time
from functools import partial
from pathlib import Path
from typing import Any

from selfimprove.client import config
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.capture.events import Event
from selfimprove.client.capture.outbox import Outbox
from selfimprove.client.config import short_hash
from selfimprove.client.errors import Refused, Unreachable
from selfimprove.core import home, limits

_FOLDER = "spool"
_OWNER = "owner"
_DROPPED = "dropped"  # grows by a byte for each
# Each kind has its own room: a scan finds a dropped event again, but never a reflection.
_SUFFIXES = {"event": ".json", "reflection": ".reflection", "delivery": ".delivery"}


def put(event: Event, *, cwd: str, token: str) -> None:
    """Keep an event on disk until the server can take it.

    When the spool is full, the oldest make room, and are counted.
    """
    _put("event", event, cwd, token)


def put_reflection(reflection: dict[str, Any], *, cwd: str, token: str) -> None:
    _put("reflection", reflection, cwd, token)


def put_delivery(delivery: dict[str, Any], *, cwd: str, token: str) -> None:
    _put("delivery", delivery, cwd, token)


def count() -> int:
    """Count the entries that wait to be sent with this machine's token."""
    _, token = config.address_and_token()
    return sum(len(_waiting(kind, token)) for kind in _SUFFIXES)


def count_for_others() -> int:
    """Count the entries that wait for another project's or person's token, or an unknown one."""
    return sum(len(_oldest_first(kind, *_folders())) for kind in _SUFFIXES) - count()


def dropped() -> int:
    """Count the entries that a full spool has dropped since the last scan of all transcripts."""
    try:
        return (home.location() / _FOLDER / _DROPPED).stat().st_size
    except OSError:
        return 0


def forget_dropped() -> None:
    """Reset the count of entries that a full spool has dropped."""
    (home.location() / _FOLDER / _DROPPED).unlink(missing_ok=True)


def reflections() -> list[dict[str, Any]]:
    """List the reflections that wait to be sent with this machine's token."""
    _, token = config.address_and_token()
    found = (_read(entry, "reflection") for entry in _waiting("reflection", token))
    return list(filter(None, found))


def drain(server: Server, *, at_most: int | None = None) -> Outbox:
    """Send what waits to a server that has just accepted the token."""
    note_working(server)
    send_deliveries(server, at_most=at_most)
    outbox = Outbox(server)
    for entry in _waiting("event", server.token, at_most):
        if event := _read(entry, "event"):
            outbox.add(event)
        outbox.then(partial(entry.unlink, missing_ok=True))
    outbox.flush()
    outbox.refused |= send_reflections(server, at_most=at_most)
    return outbox


def send_deliveries(server: Server, *, at_most: int | None = None) -> None:
    entries = _waiting("delivery", server.token, at_most)
    for start in range(0, len(entries), limits.HOOK_DRAIN_EVENTS):
        batch = entries[start : start + limits.HOOK_DRAIN_EVENTS]
        given = list(filter(None, (_read(entry, "delivery") for entry in batch)))
        try:
            if given and "tasks" not in server.post("/deliveries", {"deliveries": given}):
                raise Unreachable(f"{server.url} did not acknowledge it. Check the address.")
        except Refused as refusal:
            if refusal.status not in (403, 422):  # a viewer's token is given lessons too
                raise
        for entry in batch:
            entry.unlink(missing_ok=True)


def send_reflections(server: Server, *, at_most: int | None = None) -> dict[str, str]:
    """Send the spooled reflections, and return the server's reason for each that it refuses."""
    refused = {}
    for entry in _waiting("reflection", server.token, at_most):
        try:
            reflection = _read(entry, "reflection")
            if reflection and "learning" not in server.post("/reflections", reflection):
                raise Unreachable(f"{server.url} did not acknowledge it. Check the address.")
        except Refused as refusal:
            if refusal.status != 422:
                raise
            refused[entry.stem] = str(refusal)
        entry.unlink(missing_ok=True)
    return refused


def note_working(server: Server) -> None:
    """Give a token that works its folder, and find out once whose it is."""
    folder = home.folder(_FOLDER, short_hash(server.token))
    if not _owner(folder).startswith(f"{server.url}\n"):
        identity = server.get("/me")
        names = (server.url, identity.get("project"), identity.get("user"))
        home.write(folder / _OWNER, "\n".join(map(str, names)))


def _put(kind: str, content: dict[str, Any], cwd: str, token: str) -> None:
    """Write an entry to the spool, and drop the oldest if it is full."""
    top = home.folder(_FOLDER)
    folder = own if (own := top / short_hash(token)).is_dir() else top
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIXES[kind]}"
    home.write(folder / name, json.dumps({"cwd": cwd, kind: content}))
    for oldest, parent in _oldest_first(kind, *_folders())[: -limits.SPOOL_EVENTS]:
        (parent / oldest).unlink(missing_ok=True)
        with (top / _DROPPED).open("ab") as tally:
            tally.write(b".")


def _waiting(kind: str, token: str, at_most: int | None = None) -> list[Path]:
    """List the files of this kind that the token may send, oldest first."""
    top, *others = _folders()
    own = top / short_hash(token)
    owner = _owner(own)
    theirs = [folder for folder in others if folder == own or (owner and _owner(folder) == owner)]
    return [folder / name for name, folder in _oldest_first(kind, top, *theirs)[:at_most]]


def _folders() -> list[Path]:
    """List the spool's top folder, then each token's folder."""
    top = home.location() / _FOLDER
    return [top, *top.glob("*/")]


def _owner(folder: Path) -> str:
    """Read whose token a spool folder belongs to, or "" if that is not known."""
    try:
        return (folder / _OWNER).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _oldest_first(kind: str, *folders: Path) -> list[tuple[str, Path]]:
    """List the entries' names and folders. A path for each would slow a hook in a long outage."""
    found = [
        (name, folder)
        for folder in folders
        if folder.is_dir()
        for name in os.listdir(folder)  # noqa: PTH208
        if name.endswith(_SUFFIXES[kind])
    ]
    return sorted(found, key=lambda entry: entry[0])


def _read(entry: Path, kind: str) -> dict[str, Any] | None:
    """Read an entry, unless another hook sent it, it is damaged, or its place is excluded."""
    try:
        saved = json.loads(entry.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    content = saved.get(kind, {}) if isinstance(saved, dict) else {}
    match saved, content:
        case {"cwd": str(cwd)}, {"repo": str(repo)} if kind == "delivery" or "id" in content:
            rules = privacy.Rules()
            return None if rules.excludes(cwd) or rules.covering(repo) else dict(saved[kind])
    return None
