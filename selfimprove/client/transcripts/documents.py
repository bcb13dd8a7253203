"""A log kept as one JSON object, such as an export."""

import os
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import BinaryIO

from selfimprove.client.transcripts import readers
from selfimprove.client.transcripts.logs import NotATranscript
from selfimprove.client.transcripts.readers import Reader
from selfimprove.client.transcripts.records import Record, Unreadable, parse
from selfimprove.core import limits

_OPENING_BYTES = 4096


class Records:
    """A document's records. A record's offset is its number."""

    def __init__(self, records: list[Record], stamp: int) -> None:
        self.name = ""
        self.length = len(records)
        self.stamp = stamp
        self._records = records

    def records(self, offset: int) -> Iterator[tuple[int, Record | Unreadable]]:
        return enumerate(self._records[offset:], offset)

    def checksum(self, offset: int) -> int:
        return zlib.crc32(ascii(self._records[offset : offset + 1]).encode())


def reader(file: BinaryIO) -> Reader | None:
    """Find the reader whose documents begin as this file does. The file is left at its start."""
    opening = file.read(_OPENING_BYTES).removeprefix(BOM_UTF8).lstrip()
    file.seek(0)
    openings = ((it, it.document.opening) for it in readers.every() if it.document)
    return next((it for it, pattern in openings if re.match(pattern, opening)), None)


def load(file: BinaryIO, reader: Reader) -> Records:
    """Parse a document. Raises NotATranscript."""
    status = os.fstat(file.fileno())
    if status.st_size > limits.DOCUMENT_BYTES:
        raise NotATranscript(f"one JSON object of over {limits.DOCUMENT_BYTES // 1024**2} MiB")
    content = file.read()
    document = parse(content[content.find(b"{") :])
    if isinstance(document, Unreadable) or not reader.document:
        raise NotATranscript("a saved session that is cut short, or not valid JSON")
    return Records(list(reader.document.records(document)), status.st_mtime_ns)
