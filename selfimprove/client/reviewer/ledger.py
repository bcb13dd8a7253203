"""What the reviewer has read, what it used today, and what last went wrong."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError
from selfimprove.core import home

FOLDER = "reviewer"


class ReadMessages:
    """The messages that were reviewed for one person of one project. It holds only hashes."""

    def __init__(self, url: str, project: str, user: str) -> None:
        self._name = f"read-{short_hash(json.dumps([url, project, user]))}"
        path = home.location() / FOLDER / self._name
        self._keys = set(path.read_bytes().split()) if path.exists() else set()

    def __contains__(self, key: object) -> bool:
        return str(key).encode() in self._keys

    def add(self, keys: Iterable[str]) -> None:
        new = [key.encode() for key in keys]
        self._keys.update(new)
        with (home.folder(FOLDER) / self._name).open("ab") as file:
            file.write(b"\n" + b"\n".join(new))  # a line that a crash cut off spoils no other


@dataclass
class Use:
    """One day's use, by the machine's own calendar."""

    day: str
    questions: int = 0
    background_tokens: int = 0
    tokens_by_hand: int = 0
    error: str = ""  # of the last run, on whatever day


def use() -> Use:
    """Read what the reviewer has used today, and its last error."""
    today = datetime.now().astimezone().date().isoformat()
    try:
        saved = Use(**json.loads(_use_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return Use(today)
    return saved if saved.day == today else Use(today, error=saved.error)


def charge(tokens: int, *, in_background: bool) -> None:
    """Add one question and its tokens to today's use."""
    used = use()
    used.questions += 1
    used.background_tokens += tokens if in_background else 0
    used.tokens_by_hand += 0 if in_background else tokens
    _save(used)


def set_error(error: str) -> None:
    used = use()
    used.error = error
    _save(used)


@contextmanager
def locked(*, wait: bool = False) -> Iterator[None]:
    """Let one run read at a time, so that no message is paid for twice."""
    descriptor = os.open(home.folder(FOLDER), os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise ClientError("The reviewer is already at work. Try again in a minute.") from None
        yield
    finally:
        os.close(descriptor)


def _use_file() -> Path:
    return home.location() / FOLDER / "use.json"


def _save(used: Use) -> None:
    home.folder(FOLDER)
    home.write(_use_file(), json.dumps(asdict(used)))
