"""OpenCode's database and the JSON of `opencode export`, as the same records.

A session gives one record about itself, and then one for each part of each message.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from selfimprove.client.transcripts.records import (
    TOO_LONG,
    Record,
    Unreadable,
    blocks,
    mapping,
    parse,
)
from selfimprove.core.limits import LINE_BYTES

SESSION, PART = "opencode-session", "opencode-part"

_COLUMNS = {
    "session": {"id", "parent_id", "directory", "time_created"},
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "session_id", "time_updated", "data"},
}
_SESSIONS = "SELECT id FROM session ORDER BY time_created"
_MESSAGE = "SELECT CAST(data AS BLOB) FROM message WHERE id = ?"
_PART = "SELECT CAST(data AS BLOB) FROM part WHERE id = ?"
_PARTS = """
    SELECT part.id, message.id FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_LAST_REPLY = """
    SELECT id FROM message WHERE session_id = ? AND instr(data, '"role":"assistant"')
    ORDER BY time_created DESC, id DESC LIMIT 1
"""
# Every scan asks this of every session, so it reads an index and only the latest rows.
_SIZE = """
    SELECT count(*), (
        SELECT coalesce(max(time_updated), 0) FROM (
            SELECT time_updated FROM part WHERE session_id = :id ORDER BY rowid DESC LIMIT 50
        )
    ) FROM part WHERE session_id = :id
"""


def of_export(export: Record) -> Iterator[Record]:
    yield _session_record(info := mapping(export.get("info")))
    for message in blocks(export.get("messages")):
        for part in blocks(message.get("parts")):
            yield _part_record(info, mapping(message.get("info")), part)


def sessions(database: sqlite3.Connection) -> list["SessionParts"] | None:
    """List the database's sessions, or return None if it is not OpenCode's."""
    for table, needed in _COLUMNS.items():
        if not needed <= {row[1] for row in database.execute(f"PRAGMA table_info({table})")}:
            return None
    return [SessionParts(database, str(row[0])) for row in database.execute(_SESSIONS)]


class SessionParts:
    """One session's records. A record's offset is its number."""

    def __init__(self, database: sqlite3.Connection, session: str) -> None:
        self._database = database
        self.name = session

    @property
    def length(self) -> int:
        return self._size[0]

    @property
    def stamp(self) -> int:
        return self._size[1]

    def records(self, offset: int) -> Iterator[tuple[int, Record | Unreadable]]:
        """Yield the records up to a call that still runs, as its row will be rewritten."""
        _ = self._size  # taken first, so that a row that is added meanwhile counts as news
        info, last_reply = (
            self._info(),
            self._database.execute(_LAST_REPLY, (self.name,)).fetchone(),
        )
        if offset == 0:
            yield 0, _session_record(info)
        first = max(offset, 1)
        for number, (part_id, message_id) in enumerate(self._parts[first - 1 :], first):
            message, part = self._data(_MESSAGE, message_id), self._data(_PART, part_id)
            if isinstance(part, Unreadable):
                yield number, part
                continue
            is_open = mapping(part.get("state")).get("status") in ("pending", "running")
            if is_open and (message_id,) == last_reply:
                return
            yield number, _part_record(info, mapping(message) | {"id": message_id}, part)

    def checksum(self, offset: int) -> int:
        return zlib.crc32(repr(self._parts[offset - 1 : offset] if offset else "").encode())

    @cached_property
    def _size(self) -> tuple[int, int]:
        count, updated = self._database.execute(_SIZE, {"id": self.name}).fetchone()
        return count, updated

    @cached_property
    def _parts(self) -> list[tuple[str, str]]:
        return self._database.execute(_PARTS, (self.name,)).fetchall()

    def _info(self) -> Record:
        """Read the session's row, under the names that an export gives its fields."""
        cursor = self._database.execute("SELECT * FROM session WHERE id = ?", (self.name,))
        row = dict(zip((it[0] for it in cursor.description), cursor.fetchone() or (), strict=False))
        rules = mapping(parse(f'{{"permission": {row.get("permission") or "[]"}}}'))
        time = {"created": row.get("time_created")}
        return row | {"parentID": row.get("parent_id"), "time": time, "permission": []} | rules

    def _data(self, query: str, row_id: str) -> Record | Unreadable:
        (data,) = self._database.execute(query, (row_id,)).fetchone() or (b"",)
        return parse(data or b"") if len(data or b"") <= LINE_BYTES else TOO_LONG


def iso_time(milliseconds: object) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(milliseconds, int | float):
            return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    return ""


def _session_record(info: Record) -> Record:
    return {"type": SESSION, "timestamp": _created(info), "info": info}


def _part_record(info: Record, message: Record, part: Record) -> Record:
    time = _created(message)
    # A fork begins with copies of its parent's messages, which keep their times.
    is_copy = bool(time) and time < _created(info)
    return {"type": PART, "timestamp": time, "message": message, "part": part, "is_copy": is_copy}


def _created(info: Record) -> str:
    return iso_time(mapping(info.get("time")).get("created"))
