"""How far each transcript has been sent: one small file each, so that scans never collide."""

import json
import os
from pathlib import Path

from selfimprove.client.hashing import short_hash
from selfimprove.client.transcripts import Cursor
from selfimprove.core import home

_FOLDER = "cursors"


class Cursors:
    """The cursors of one token. Another project has seen none of it, and gets its own scan."""

    def __init__(self, token: str) -> None:
        self._owner = short_hash(token)

    def load(self, transcript: Path) -> Cursor | None:
        """None means "from the start", which is always safe: events are counted by their ids."""
        try:
            cursor = json.loads(self._path(transcript).read_bytes())
        except (OSError, ValueError):
            return None
        return cursor if isinstance(cursor, dict) else None

    def save(self, transcript: Path, cursor: Cursor) -> None:
        home.folder(_FOLDER, self._owner)
        home.write(self._path(transcript), json.dumps(cursor))

    def _path(self, transcript: Path) -> Path:
        name = short_hash(os.path.realpath(transcript))
        return home.location() / _FOLDER / self._owner / f"{name}.json"
