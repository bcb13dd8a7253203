"""What a runtime provides so that its transcripts can be found and read."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from selfimprove.client import runtimes
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.findings import Origin
from selfimprove.client.transcripts.logs import Log
from selfimprove.client.transcripts.records import Record, Unreadable


class Document(NamedTuple):
    """A session that is saved as one JSON object."""

    opening: bytes  # the pattern that such a file starts with
    records: Callable[[Record], Iterable[Record]]


@dataclass(frozen=True)
class Reader:
    names: tuple[str, ...]  # its runtime, then any other program that writes the same records
    recognises: Callable[[Record], bool]  # whether a record could only be this runtime's
    # Tells the conversation what happened in a record of any shape. Keeps no state.
    read: Callable[[Record, Conversation], None]
    usual_places: Callable[[], list[Path]]  # folders or files
    origin_from_path: Callable[[Path, Origin], Origin] = lambda path, origin: origin
    database_name: str = ""
    # One log for each session in a SQLite database, or None if the database is another's.
    database_logs: Callable[[sqlite3.Connection], Sequence[Log] | None] = lambda database: None
    document: Document | None = None

    def first_origin(self, path: Path, log_name: str) -> Origin:
        """Guess a log's origin from its file's path, until its records say more."""
        session = log_name or path.name.partition(".")[0]
        return self.origin_from_path(path, Origin(self.names[0], session))


def every() -> list[Reader]:
    """List every runtime's transcript reader."""
    return [runtimes.reader(name) for name in runtimes.NAMES]


def named(name: str) -> Reader:
    """Return the reader for the runtime with this name."""
    return next(reader for reader in every() if name in reader.names)


def recognise(record: Record | Unreadable) -> Reader | None:
    """Find the reader of the runtime that wrote a record."""
    if isinstance(record, Unreadable):
        return None
    return next((reader for reader in every() if reader.recognises(record)), None)


def folder_from(variable: str, default: Path) -> Path:
    """Return the folder that an environment variable names, or else the default."""
    return Path(os.environ.get(variable) or default).expanduser()
