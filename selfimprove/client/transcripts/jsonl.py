"""A log kept as a file of JSON lines, which may be in the middle of being written."""

import os
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import islice
from typing import BinaryIO

from selfimprove.client.transcripts.logs import NotATranscript
from selfimprove.client.transcripts.readers import Reader, recognise
from selfimprove.client.transcripts.records import TOO_LONG, Record, Unreadable, mapping, parse
from selfimprove.core.limits import LINE_BYTES, RECOGNITION_LINES

_SAMPLE_BYTES = 4096
_PROGRESS_BYTES = 1024 * 1024


class JsonLines:
    def __init__(self, file: BinaryIO, on_reach: Callable[[int], None]) -> None:
        status = os.fstat(file.fileno())
        self.name = ""
        self.length = status.st_size
        self.stamp = status.st_mtime_ns
        self._file = file
        self._on_reach = on_reach

    def reader(self) -> Reader | None:
        """Find the reader of these records, if there are any yet. Raises NotATranscript."""
        has_lines = has_objects = False
        for _, record in islice(self.records(0), RECOGNITION_LINES):
            if reader := recognise(record):
                return reader
            has_lines |= record != {}
            has_objects |= bool(mapping(record))
        if has_objects:
            raise NotATranscript("its records are not those of a known runtime")
        self._file.seek(0)
        if has_lines or not _may_become_a_record(self._file.read(LINE_BYTES)):
            raise NotATranscript("neither one JSON object a line, in UTF-8, nor a SQLite database")
        return None

    def records(self, offset: int) -> Iterator[tuple[int, Record | Unreadable]]:
        """Yield each complete record from this offset on, with its own offset."""
        milestone = self._file.seek(offset)
        while line := self._file.readline(LINE_BYTES):
            size = len(line)
            if size < LINE_BYTES or line.endswith(b"\n"):
                record = parse(line)
            else:
                record = TOO_LONG
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(_PROGRESS_BYTES)
                    size += len(line)
            if not line.endswith(b"\n") and (not record or isinstance(record, Unreadable)):
                return  # the rest of this line is still to come
            yield offset, record
            offset += size
            if offset >= milestone:
                self._on_reach(offset)
                milestone = offset + _PROGRESS_BYTES

    def checksum(self, offset: int) -> int:
        """Return a checksum of the file's start, and of what is around this offset."""
        size = min(offset, _SAMPLE_BYTES)
        self._file.seek(0)
        sample = self._file.read(size)
        self._file.seek(offset - size)
        sample += self._file.read(size) + self._file.readline(_SAMPLE_BYTES).rstrip()
        return zlib.crc32(sample)


def _may_become_a_record(opening: bytes) -> bool:
    """Whether a file with no complete line may be a transcript that is just being started."""
    line = opening.removeprefix(BOM_UTF8).strip()
    return len(opening) < LINE_BYTES and line[:1] in (b"", b"{") and b"\r" not in line
