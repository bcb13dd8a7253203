"""The one private folder that holds the database, secret key, client config, spool and cursors."""

import os
from pathlib import Path

from selfimprove.core import home_location


def location() -> Path:
    return Path(home_location.path())


def folder(*names: str) -> Path:
    """Return the home folder or one inside it, creating it closed to other users."""
    path = location()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    for name in names:
        path /= name
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write(path: Path, text: str) -> None:
    """Replace a private file in one step, so that no reader ever sees half of it."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "x", encoding="utf-8", opener=_open_privately) as file:
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
