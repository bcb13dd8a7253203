"""What guards have said and done in each session, kept between hooks."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from selfimprove.client.guards import fast, storage
from selfimprove.core import limits
from selfimprove.core.guards import policy


@dataclass
class State(policy.Session):
    id: str = ""
    refused_reply: str = ""  # when the model began the last reply that had a call refused
    blocked: dict[str, float] = field(default_factory=dict)  # by each guard: when it last did
    # By each guard: how long the journal was when it last sent the agent back.
    sent_back: dict[str, int] = field(default_factory=dict)
    # Records that wait for an outcome, each with the call that will give it, once that is known.
    waiting: list[dict[str, Any]] = field(default_factory=list)


def exists(session: str) -> bool:
    return _path(session).exists()


@contextmanager
def changing(session: str) -> Iterator[State]:
    """Load a session's state and save it afterwards. Other hooks wait meanwhile."""
    with storage.locked(fast.SESSIONS):
        state = _read(_path(session))
        state.id = session
        yield state
        storage.write(_path(session), asdict(state))


def empty(session: str, context: str) -> None:
    """Forget the reminders given in one context of a session."""
    if exists(session):
        with changing(session) as state:
            state.empty(context)


def list_all() -> list[State]:
    return [_read(path) for path in (storage.location() / fast.SESSIONS).glob("*.json")]


def prune() -> None:
    """Delete what is kept of sessions that have long been idle."""
    oldest = time.time() - limits.GUARD_SESSION_DAYS * 86_400
    for path in (storage.location() / fast.SESSIONS).glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < oldest:
                path.unlink()


def _read(path: Path) -> State:
    """Read a session's state, or a fresh one if the file is damaged."""
    try:
        return State(**storage.read_or_reset(path))
    except TypeError:
        return State()


def _path(session: str) -> Path:
    return Path(f"{fast.session_path(session)}.json")
