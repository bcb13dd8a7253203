"""Open a runtime's SQLite database of transcripts. It may be in use, and is never written."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from selfimprove.client.transcripts import readers
from selfimprove.client.transcripts.logs import Log, NotATranscript

_MAGIC = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def write_ahead_log(path: Path) -> Path:
    """Return the file where SQLite keeps what was written since its last checkpoint."""
    return Path(f"{path.resolve()}-wal")


@contextmanager
def sessions(path: Path) -> Iterator[tuple[readers.Reader, Sequence[Log]]]:
    """Yield the reader that knows this database, and one log for each session in it."""
    # With no write-ahead log nobody has the database open, and a plain reader would create one.
    mode = "mode=ro" if write_ahead_log(path).exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
            for reader in readers.every():
                if (logs := reader.database_logs(database)) is not None:
                    yield reader, logs
                    return
    except sqlite3.DatabaseError as error:
        raise NotATranscript(f"a SQLite database that cannot be read: {error}") from error
    raise NotATranscript("a SQLite database without a known table of transcripts")
