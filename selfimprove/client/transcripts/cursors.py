"""How far a file has been scanned. A cursor holds positions and ids, never a transcript's text."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from selfimprove.client.config import short_hash
from selfimprove.client.transcripts.findings import Origin, Place
from selfimprove.client.transcripts.logs import Log
from selfimprove.core import home

Cursor = dict[str, Any]

# Raise this when the readers learn to find more, so that every transcript is read again.
_VERSION = 5
_FOLDER = "cursors"


@dataclass(frozen=True)
class Bookmark:
    """How far one log has been read, and where to start again."""

    restart: Place
    last_line: int = 0
    last_offset: int = 0
    checksum: int = 0
    length: int = 0
    stamp: int = 0
    ended_jobs: dict[str, str] = field(default_factory=dict)
    call_counts: dict[str, tuple[str, int]] = field(default_factory=dict)  # see `Tally`

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        origin = Origin(**saved["restart"]["origin"])
        restart = Place(saved["restart"]["offset"], saved["restart"]["line"], origin)
        return replace(cls(**saved), restart=restart)

    def is_at_end_of(self, log: Log) -> bool:
        return (log.length, log.stamp) == (self.length, self.stamp)

    def is_within(self, log: Log) -> bool:
        """Say whether the log has only grown since this bookmark was made."""
        return log.length > self.length and log.checksum(self.last_offset) == self.checksum


def dump(file_stamp: list[int], bookmarks: dict[str, Bookmark]) -> Cursor:
    """Build a file's cursor from its stamp and its logs' bookmarks."""
    logs = {name: asdict(bookmark) for name, bookmark in bookmarks.items()}
    return {"version": _VERSION, "file": file_stamp, "logs": logs}


def load(cursor: Cursor | None) -> tuple[list[int], dict[str, Bookmark]]:
    """Read the file's stamp and its bookmarks from a cursor.

    An outdated or damaged cursor only costs a full scan.
    """
    if not cursor or cursor.get("version") != _VERSION:
        return [], {}
    try:
        logs = cursor["logs"].items()
        return cursor["file"], {name: Bookmark.from_json(saved) for name, saved in logs}
    except (AttributeError, KeyError, TypeError):
        return [], {}


class Cursors:
    """The cursors of one token. Another project has seen none of it, and gets its own scan."""

    def __init__(self, token: str) -> None:
        self._owner = short_hash(token)

    def load(self, transcript: Path) -> Cursor | None:
        """Read a transcript's saved cursor.

        None means "from the start", which is always safe: events are counted by their ids.
        """
        try:
            cursor = json.loads(self._path(transcript).read_bytes())
        except (OSError, ValueError):
            return None
        return cursor if isinstance(cursor, dict) else None

    def save(self, transcript: Path, cursor: Cursor) -> None:
        home.folder(_FOLDER, self._owner)
        home.write(self._path(transcript), json.dumps(cursor))

    def drop_if_restored(self, restored_at: str) -> None:
        """Forget how far scans got, once for each restore: the server has lost what came last."""
        folder = home.folder(_FOLDER, self._owner)
        if restored_at and not (mark := folder / f"restored-{short_hash(restored_at)}").exists():
            for old in folder.iterdir():
                old.unlink(missing_ok=True)
            mark.touch(0o600)

    def _path(self, transcript: Path) -> Path:
        name = short_hash(os.path.realpath(transcript))
        return home.location() / _FOLDER / self._owner / f"{name}.json"
