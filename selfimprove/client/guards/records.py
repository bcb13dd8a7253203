"""Stops, overrides and allowances, kept here until the server has them. They quote no call."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.errors import Refused, Unreachable
from selfimprove.client.guards import copy, sessions, storage
from selfimprove.core import limits
from selfimprove.core.guards.policy import LiveGuard

STOP, OVERRIDE, ALLOW = "stop", "override", "allow"
_FOLDER = "records"

Record = dict[str, Any]


def add(kind: str, live: LiveGuard, session: str, context: str = "", call_id: str = "") -> Record:
    """Queue a record of a stop, override or allowance for the server, and return it."""
    record = {
        "id": os.urandom(12).hex(),
        "guard": live.id or live.name,
        "kind": kind,
        "session": session[: limits.NAME_LENGTH],
        "context": context[: limits.NAME_LENGTH],
        "call_id": call_id[: limits.NAME_LENGTH],
        "occurred_at": datetime.now(UTC).isoformat(),
    }
    _put(record)
    return record


def settle(state: sessions.State, waiting: dict[str, Any], *, worked: bool) -> None:
    """Give a record its outcome: that of the overriding call, or of what was done instead."""
    state.waiting.remove(waiting)
    _put(waiting["record"] | {"outcome": "worked" if worked else "failed"})
    if worked and waiting.get("retires"):
        copy.retire(waiting["retires"])


def are_waiting() -> bool:
    return any(_outbox().glob("*.json"))


def send(server: Server) -> None:
    """Send a batch of the waiting records to the server.

    One of a learned guard that the server does not know yet stays for later.
    """
    paths = sorted(_outbox().glob("*.json"))[-limits.GUARD_RECORDS_SENT :]
    held = {path: storage.read_or_reset(path) for path in paths}
    unknown = set()
    if records := [record for record in held.values() if record]:
        try:
            answer = server.post("/guards/records", {"records": records})
            unknown = {it["id"] for it in answer["results"] if not it["known"]}
        except (KeyError, TypeError) as error:
            raise Unreachable(f"{server.url} did not acknowledge the guards' records.") from error
        except Refused as error:
            if error.status != 422:  # a batch that is malformed would hold up all later ones
                raise
    for path, record in held.items():
        if not (record.get("id") in unknown and isinstance(record["guard"], str)):
            path.unlink(missing_ok=True)


def _put(record: Record) -> None:
    """Write a record to the outbox, and drop the oldest if it is full."""
    moment = datetime.now(UTC).strftime("%Y%m%d%H%M%S%f")
    storage.write(_outbox() / f"{moment}-{record['id']}.json", record)
    for path in sorted(_outbox().glob("*.json"))[: -limits.SPOOL_EVENTS]:
        with suppress(FileNotFoundError):
            path.unlink()


def _outbox() -> Path:
    """Return the folder in which this token's records wait."""
    return storage.location() / _FOLDER / storage.token_name()
