"""OpenClaw's SQLite database, as one log per session."""

import sqlite3
import zlib
from collections.abc import Iterator

import zstandard

from selfimprove.client.transcripts.records import TOO_LONG, Record, Unreadable, parse
from selfimprove.core.limits import LINE_BYTES

_SESSIONS = "SELECT session_id, count(*), max(seq) FROM transcript_events GROUP BY session_id"
_ROWS = """
    SELECT seq, CAST(event_json AS BLOB), CAST({compressed} AS BLOB) FROM transcript_events
    WHERE session_id = ? AND seq >= ? ORDER BY seq LIMIT ?
"""


def sessions(database: sqlite3.Connection) -> list["SessionRows"] | None:
    """List the database's sessions, or return None if it is not OpenClaw's."""
    columns = {row[1] for row in database.execute("PRAGMA table_info(transcript_events)")}
    if not columns:
        return None
    zstd = "event_zstd" in columns  # only newer schemas compress
    return [SessionRows(database, *row, zstd=zstd) for row in database.execute(_SESSIONS)]


class SessionRows:
    """One session's rows. A record's offset is its `seq`."""

    def __init__(
        self, database: sqlite3.Connection, session: str, rows: int, last: int, *, zstd: bool
    ) -> None:
        self._database = database
        self._query = _ROWS.format(compressed="event_zstd" if zstd else "NULL")
        self.name = session
        self.length = rows
        self.stamp = self.checksum(last)

    def records(self, offset: int) -> Iterator[tuple[int, Record | Unreadable]]:
        """Yield the session's records from this offset on, each with its own offset."""
        decompressor = zstandard.ZstdDecompressor()
        for seq, plain, compressed in self._database.execute(self._query, (self.name, offset, -1)):
            try:
                line = plain or decompressor.stream_reader(compressed or b"").read(LINE_BYTES + 1)
            except zstandard.ZstdError:
                yield seq, Unreadable("not valid zstd")
            else:
                yield seq, parse(line) if len(line) <= LINE_BYTES else TOO_LONG

    def checksum(self, offset: int) -> int:
        """Return a checksum of the record at this offset."""
        row = self._database.execute(self._query, (self.name, offset, 1)).fetchone()
        return zlib.crc32(row[1] or row[2] or b"") if row else 0
