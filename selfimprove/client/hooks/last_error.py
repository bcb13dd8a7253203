"""The last error that a hook kept from the agent, saved for `selfimprove doctor`."""

import time
from contextlib import suppress

from selfimprove.client.errors import ClientError
from selfimprove.core import home, limits
from selfimprove.core.text import clean

_FILE = "hook-trouble.txt"


def save(error: Exception) -> None:
    kind = "" if isinstance(error, ClientError) else f"{type(error).__name__}: "
    when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    with suppress(OSError):
        home.write(home.folder() / _FILE, clean(f"{when}: {kind}{error}", limits.TROUBLE_LENGTH))


def clear() -> None:
    with suppress(OSError):
        (home.location() / _FILE).unlink()


def read() -> str:
    """When the last error happened and what it was, or "" if a hook has worked since."""
    try:
        return (home.location() / _FILE).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
