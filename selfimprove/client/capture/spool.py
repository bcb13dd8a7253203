"""Events and reflections that wait for the server, already redacted: one private file each.

Nothing is locked. A file appears in one step and goes only when the server has acknowledged it, and
if two hooks send the same one, its id makes the second copy harmless.

A token that has worked here has its own folder, so that its events never reach another project.
Those of a missing or mistyped token lie at the top, and go with the first token that works.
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
# Each kind has its own room: a scan finds a dropped event again, but never a reflection.
_SUFFIXES = {"event": ".json", "reflection": ".reflection"}


def put(event: Event, *, cwd: str, token: str) -> None:
    """Keep an event. When the spool is full, the oldest make room."""
    _put("event", event, cwd, token)


def put_reflection(reflection: dict[str, Any], *, cwd: str, token: str) -> None:
    _put("reflection", reflection, cwd, token)


def count() -> int:
    """How many of both wait to be sent with this machine's token."""
    _, token = config.address_and_token()
    return sum(len(_waiting(kind, token)) for kind in _SUFFIXES)


def reflections() -> list[dict[str, Any]]:
    _, token = config.address_and_token()
    found = (_read(entry, "reflection") for entry in _waiting("reflection", token))
    return list(filter(None, found))


def drain(server: Server, *, at_most: int | None = None) -> Outbox:
    """Send what waits to a server that has just accepted the token."""
    note_working(server.token)
    outbox = Outbox(server)
    for entry in _waiting("event", server.token)[:at_most]:
        if event := _read(entry, "event"):
            outbox.add(event)
        outbox.then(partial(entry.unlink, missing_ok=True))
    outbox.flush()
    outbox.refused |= send_reflections(server, at_most=at_most)
    return outbox


def send_reflections(server: Server, *, at_most: int | None = None) -> dict[str, str]:
    """Gives the server's reason for each that it will never take."""
    refused = {}
    for entry in _waiting("reflection", server.token)[:at_most]:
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


def note_working(token: str) -> None:
    home.folder(_FOLDER, short_hash(token))


def _put(kind: str, content: dict[str, Any], cwd: str, token: str) -> None:
    top = home.folder(_FOLDER)
    folder = own if (own := top / short_hash(token)).is_dir() else top
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIXES[kind]}"
    home.write(folder / name, json.dumps({"cwd": cwd, kind: content}))
    for entry in _oldest_first(kind, top, *top.glob("*/"))[: -limits.SPOOL_EVENTS]:
        entry.unlink(missing_ok=True)


def _waiting(kind: str, token: str) -> list[Path]:
    top = home.location() / _FOLDER
    return _oldest_first(kind, top, top / short_hash(token))


def _oldest_first(kind: str, *folders: Path) -> list[Path]:
    entries = [entry for folder in folders if folder.is_dir() for entry in folder.iterdir()]
    return sorted((it for it in entries if it.suffix == _SUFFIXES[kind]), key=lambda it: it.name)


def _read(entry: Path, kind: str) -> dict[str, Any] | None:
    """Its content, unless another hook sent it, it is damaged, or its place has been excluded."""
    try:
        saved = json.loads(entry.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    match saved, isinstance(saved, dict) and saved.get(kind):
        case {"cwd": str(cwd)}, {"id": str(), "repo": str(repo)}:
            rules = privacy.Rules()
            return None if rules.excludes(cwd) or rules.covering(repo) else dict(saved[kind])
    return None
