"""Let one of a cluster's workers review, so that reminders and the watchdog never wait."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryFile
from typing import IO


@cache
def shared_file() -> IO[bytes]:
    """Open the file that is locked. Call it before the cluster forks, so that all have one file."""
    return TemporaryFile()


@contextmanager
def if_free() -> Iterator[bool]:
    """Hold the slot if it is free, and yield whether it was. A killed holder gives it up."""
    try:
        fcntl.lockf(shared_file(), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        yield False
        return
    try:
        yield True
    finally:
        fcntl.lockf(shared_file(), fcntl.LOCK_UN)
