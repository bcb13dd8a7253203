"""Waiting when the server says to. The time is kept on disk, as each hook is a new process."""

import os
import time
from contextlib import suppress
from pathlib import Path

from selfimprove.client.hashing import short_hash
from selfimprove.core import home, limits

_FOLDER = "retry-after"


def note(token: str, retry_after: str) -> int:
    """Our server names seconds. For a proxy's date, or nothing, it is one second."""
    seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else 1
    seconds = min(max(1, seconds), limits.RETRY_AFTER_SECONDS)
    until = time.time() + seconds
    with suppress(OSError):
        home.folder(_FOLDER)
        _mark(token).touch()
        os.utime(_mark(token), (until, until))
    return seconds


def seconds_left(token: str) -> float:
    try:
        left = _mark(token).stat().st_mtime - time.time()
    except OSError:
        return 0
    return left if 0 < left <= limits.RETRY_AFTER_SECONDS else 0  # the clock may have been set


def _mark(token: str) -> Path:
    return home.location() / _FOLDER / short_hash(token)
