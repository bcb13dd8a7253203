"""The Markdown log that `memory_file` names. It is only ever appended to."""

import re
from datetime import datetime
from pathlib import Path

from selfimprove.client.errors import ClientError

_TITLE = "# Self-Review Log\n\nWhat this agent missed, and what it will do next time.\n\n---\n"


def entry(at: datetime, tag: str, miss: str, fix: str) -> str:
    """Format a reflection as an entry of the memory file.

    Further lines are indented, so that none can pass for a heading or a rule.
    """
    miss, fix = ("\n    ".join(text.splitlines()) for text in (miss, fix))
    heading = f"## {at.astimezone():%Y-%m-%d %H:%M} | {' '.join(tag.split())}"
    return f"{heading}\n\n**Miss:** {miss}\n\n**Fix:** {fix}\n\n---"


def tag_of(entry: str) -> str:
    """Return the tag in an entry's heading."""
    return entry.partition("\n")[0].partition(" | ")[2].strip()


def append(path: Path, entry: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab", buffering=0) as file:  # one write, so that two agents never mix
            file.write(f"{'' if file.tell() else _TITLE}\n{entry}\n".encode())
    except OSError as error:
        raise ClientError(f"Cannot write {path}: {error.strerror}.") from error


def entries(path: Path) -> list[str]:
    """Read the reflections in a memory file as they are written, the oldest first."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ClientError(f"Cannot read {path}: it is not saved as UTF-8.") from error
    except OSError as error:
        raise ClientError(f"Cannot read {path}: {error.strerror}.") from error
    return [part.strip() for part in re.split(r"(?m)^(?=## )", text)[1:]]
