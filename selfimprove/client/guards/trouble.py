"""The last error in a guard's check, saved for `selfimprove doctor`. The call went through."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from selfimprove.client.errors import ClientError
from selfimprove.client.guards import storage
from selfimprove.core import home, limits
from selfimprove.core.text import clean

_FILE = "trouble.txt"
_SHOWN_SECONDS = 86_400


@contextmanager
def noted(subject: str = "A check") -> Iterator[None]:
    """Save an error instead of raising it."""
    try:
        yield
    except storage.Damaged:
        pass  # `doctor` looks at the file itself, and so says nothing once it is mended
    except Exception as error:
        kind = "" if isinstance(error, ClientError) else f"{type(error).__name__}: "
        when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
        text = clean(f"{when}: {subject} failed: {kind}{error}", limits.TROUBLE_LENGTH)
        with suppress(OSError):
            home.write(storage.location() / _FILE, text)


def read() -> str:
    """Give the last day's last error, or ""."""
    path = storage.location() / _FILE
    with suppress(OSError):
        if time.time() - path.stat().st_mtime < _SHOWN_SECONDS:
            return path.read_text(encoding="utf-8", errors="replace")
    return ""
