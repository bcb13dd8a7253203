"""What a scan needs of the place where one session's records are kept."""

from collections.abc import Iterator
from typing import Protocol

from selfimprove.client.transcripts.records import Record, Unreadable


class NotATranscript(Exception):
    """The file holds nothing that a reader knows. The message says why."""


class Log(Protocol):
    name: str  # unique within its file

    @property
    def length(self) -> int:
        """Give a number that rises as records are added."""

    @property
    def stamp(self) -> int:
        """Give a number that changes when they are rewritten."""

    def records(self, offset: int) -> Iterator[tuple[int, Record | Unreadable]]:
        """Each complete record from this offset on, with its own offset."""

    def checksum(self, offset: int) -> int:
        """A sample of the log up to and including the record at this offset."""
