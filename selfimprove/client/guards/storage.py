"""The files in the home folder's `guards/`, which parallel hooks share."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selfimprove.client import config
from selfimprove.client.errors import ClientError
from selfimprove.client.guards import fast
from selfimprove.core import home


class Damaged(ClientError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged, so the guards in it stop nothing.")


def location() -> Path:
    return home.location() / fast.FOLDER


def token_name() -> str:
    """Return the name under which the configured token's files are kept.

    Agents on one machine may have different ones.
    """
    return config.short_hash(config.address_and_token()[1])


def read(path: Path) -> dict[str, Any]:
    """Read a JSON object, which is empty if the file is missing."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise Damaged(path) from error
    if not isinstance(content, dict):
        raise Damaged(path)
    return content


def read_or_reset(path: Path) -> dict[str, Any]:
    """Read state that costs at most a repeated reminder to lose."""
    try:
        return read(path)
    except Damaged:
        return {}


def write(path: Path, content: dict[str, Any]) -> None:
    home.folder(*path.parent.relative_to(home.location()).parts)
    home.write(path, json.dumps(content, separators=(",", ":")))


@contextmanager
def locked(*names: str) -> Iterator[None]:
    """Hold the lock of `guards/`, or of a folder in it."""
    descriptor = os.open(home.folder(fast.FOLDER, *names), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
