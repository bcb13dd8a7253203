"""The full export: one JSON object, with a head and `tables` of rows. It is never held whole."""

import codecs
import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

import ijson

from selfimprove.core import limits

NAME = "selfimprove.json"
FORMAT = "selfimprove-export"
# Raise it once in each release that changes a table or a column. Whatever an earlier version wrote
# must still load: see `transfer.full.upgrading`.
VERSION = 2

_DEPTH = 8
_GZIP = b"\x1f\x8b"


class Unreadable(ValueError):
    """Its message quotes nothing from the file, which may hold secrets."""


def write(head: Mapping[str, object], tables: Mapping[str, Iterable[object]]) -> Iterator[str]:
    """Write a full export's text, in parts."""
    yield from document({"format": FORMAT, "version": VERSION, **head}, tables, under="tables")


def document(
    head: Mapping[str, object], lists: Mapping[str, Iterable[object]], under: str = ""
) -> Iterator[str]:
    """Write a JSON object with one line for each row, so that grep and diff work on it."""
    yield "{\n" + "".join(f"{_json(name)}: {_json(value)},\n" for name, value in head.items())
    yield f"{_json(under)}: {{\n" if under else ""
    for position, (name, rows) in enumerate(lists.items()):
        yield (",\n" if position else "") + f"{_json(name)}: ["
        for number, row in enumerate(rows):
            yield (",\n  " if number else "\n  ") + _json(row)
        yield "\n]"
    yield "\n}\n}\n" if under else "\n}\n"


class Reader:
    """Gives each row with its table's name. `head` is whole once all have been read."""

    def __init__(self, file: IO[bytes], limit: int | None) -> None:
        self.head: dict[str, Any] = {}
        self._source = _Source(file, limit)
        self._events = ijson.basic_parse(self._source, use_float=True)
        self._place = "before its first row"

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        try:
            yield from self._document()
        except (
            EOFError,
            ijson.JSONError,
            UnicodeDecodeError,
            gzip.BadGzipFile,
            zlib.error,
        ) as error:
            if isinstance(error, EOFError) or self._source.has_ended:
                raise Unreadable(f"The file is cut off {self._place}. Copy it again.") from error
            raise Unreadable(f"The file stops being JSON in UTF-8 {self._place}.") from error

    def _document(self) -> Iterator[tuple[str, Any]]:
        """Read the top-level object, keeping its head and yielding the tables' rows."""
        has_tables = False
        self._expect("start_map")
        for name in self._keys():
            if name == "tables":
                has_tables = True
                yield from self._tables()
            else:
                self.head[name] = self._value(next(self._events))
                self._check_version()
        next(self._events, None)  # the parser refuses whatever follows
        if not (has_tables and self.head.get("format") == FORMAT and "version" in self.head):
            raise _foreign()

    def _tables(self) -> Iterator[tuple[str, Any]]:
        """Yield each table's name with each of its rows."""
        self._expect("start_map")
        total = 0
        for table in self._keys():
            self._expect("start_array")
            for row in self._items(depth=1):
                total += 1
                self._source.since_row, self._place = 0, f"after {total:,} of its rows"
                yield table, row

    def _check_version(self) -> None:
        version = self.head.get("version", VERSION)
        if self.head.get("format", FORMAT) != FORMAT:
            raise _foreign()
        if type(version) is not int or version < 1:
            raise Unreadable("An export's version is a whole number, such as 1, and this is not.")
        if version > VERSION and "format" in self.head:
            raise Unreadable(
                f"This export is of version {version}, and this server reads up to version "
                f"{VERSION}. Upgrade the server."
            )

    def _value(self, first: tuple[str, Any], depth: int = 0) -> Any:
        """Build a JSON value from the parser's events."""
        event, value = first
        if depth > _DEPTH:
            raise _foreign()
        if event == "start_map":
            return {name: self._value(next(self._events), depth + 1) for name in self._keys()}
        return list(self._items(depth + 1)) if event == "start_array" else value

    def _keys(self) -> Iterator[str]:
        while (found := next(self._events))[0] != "end_map":
            yield found[1]

    def _items(self, depth: int) -> Iterator[Any]:
        while (found := next(self._events))[0] != "end_array":
            yield self._value(found, depth)

    def _expect(self, event: str) -> None:
        """Take the parser's next event, and refuse the file if it is another."""
        if next(self._events)[0] != event:
            raise _foreign()


class _Source:
    """The file's bytes, unpacked if it is gzipped, and counted against the limits."""

    def __init__(self, file: IO[bytes], limit: int | None) -> None:
        is_packed = file.read(len(_GZIP)) == _GZIP
        file.seek(0)
        self._file = gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file
        self._limit = limit
        self._total = self.since_row = 0
        self.has_ended = False

    def read(self, size: int) -> bytes:
        """Read a chunk, and refuse a row or a file that is too large."""
        chunk = self._file.read(size)
        self.has_ended = bool(size) and not chunk
        if not self._total:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        self._total += len(chunk)
        self.since_row += len(chunk)
        if self.since_row > limits.EXPORT_ROW_BYTES:
            raise Unreadable(f"A row of an export holds {limits.EXPORT_ROW_BYTES:,} bytes at most.")
        if self._limit and self._total > self._limit:
            raise too_large(self._limit)
        return chunk


def too_large(limit: int, state: str = "unpacked") -> Unreadable:
    """Build the error for an upload that is over the limit."""
    return Unreadable(
        f"An upload holds {limit:,} bytes at most, {state}. Load a larger export on the server's "
        "machine: selfimprove manage load_export PROJECT FILE"
    )


def _foreign() -> Unreadable:
    """Build the error for a file that is not a full export."""
    return Unreadable("This is not a full export. `selfimprove export --format json` writes one.")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
