"""Locks among the processes of one machine. Each goes with the process that held it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from selfimprove.core import home

_TURNSTILE_SECONDS = 2


def starting() -> AbstractContextManager[None]:
    """Wait for any other start. A script may run `token create` while `serve` migrates."""
    return _locked("startup.lock", fcntl.LOCK_EX)


def in_use() -> AbstractContextManager[None]:
    """Wait for a restore to end, and hold off the next."""
    return _locked("use.lock", fcntl.LOCK_SH)


def out_of_use() -> AbstractContextManager[None]:
    """Lock out every other user of the data, or raise BlockingIOError if it is in use."""
    return _locked("use.lock", fcntl.LOCK_EX | fcntl.LOCK_NB)


def address() -> AbstractContextManager[None]:
    """Become the server that this home's client points at. Raises BlockingIOError if one is."""
    return _locked("address.lock", fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def turnstile() -> Iterator[None]:
    """Queue for SQLite's write lock.

    It is only for fairness, so is skipped if its holder is stuck or its file cannot be made.
    """
    give_up = time.monotonic() + _TURNSTILE_SECONDS
    with ExitStack() as held:
        with suppress(OSError):
            lock = os.open(home.location() / "write.lock", os.O_RDONLY | os.O_CREAT, 0o600)
            held.callback(os.close, lock)
            while not _takes(lock) and time.monotonic() < give_up:
                time.sleep(0.001)
        yield


def _takes(lock: int) -> bool:
    """Try to take a lock without waiting, and say whether that worked."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _locked(name: str, mode: int) -> Iterator[None]:
    path = home.folder() / name
    path.touch(0o600)
    with path.open("w") as lock:
        fcntl.flock(lock, mode)
        yield
