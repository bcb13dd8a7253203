"""Scanning one file, from where the last scan left off."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from selfimprove.client.capture.events import Event
from selfimprove.client.transcripts import (
    compression,
    cursors,
    database,
    documents,
    formats,
    readers,
)
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.cursors import Bookmark, Cursor
from selfimprove.client.transcripts.findings import Finding, Place
from selfimprove.client.transcripts.jsonl import JsonLines
from selfimprove.client.transcripts.logs import Log, NotATranscript
from selfimprove.client.transcripts.records import Unreadable, string
from selfimprove.client.transcripts.reporter import Reporter
from selfimprove.client.transcripts.tally import Tally
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trigger


class Scan:
    """The events that a file has gained since `cursor`.

    Once `events()` is exhausted, `cursor` is the one to give the next scan. `on_progress` is told
    of bytes advanced, adding up to the file's size. Events from a working directory for which
    `excluded` is true are dropped. Facts are extracted for these `triggers`.
    """

    def __init__(
        self,
        path: Path,
        cursor: Cursor | None,
        *,
        on_progress: Callable[[int], None] | None = None,
        excluded: Callable[[str], bool] | None = None,
        triggers: Collection[Trigger] = (),
    ) -> None:
        self.path = path
        self.cursor: Cursor = cursor or {}
        self.tool_calls = 0
        self.call_counts: list[Event] = []  # those that have grown
        self.skipped: list[tuple[int, str]] = []
        self.runtime = ""  # whose records were read, if any were
        self.unknown: Counter[str] = Counter()  # the new records that were not understood, by kind
        self.change: str | None = None  # why the format seems changed; None if nothing could tell
        self._on_progress = on_progress
        self._triggers = triggers
        self._reporter = Reporter(path, excluded or (lambda cwd: False))
        self._bookmarks: dict[str, Bookmark] = {}
        self._reached = 0

    def events(self) -> Iterator[Event]:
        """Yield the new events. Raises NotATranscript, or OSError if the file cannot be read."""
        old_stamp, old_bookmarks = cursors.load(self.cursor)
        stamp = _stamp(self.path)
        if stamp != old_stamp:
            with open_logs(self.path, self._reach) as (reader, logs):
                for log in logs:
                    findings = self._catch_up(reader, log, old_bookmarks.get(log.name))
                    yield from filter(None, map(self._reporter.event, findings))
            self.cursor = cursors.dump(stamp, self._bookmarks)
        self._reach(stamp[0])

    def _catch_up(
        self, reader: readers.Reader | None, log: Log, bookmark: Bookmark | None
    ) -> Iterator[Finding]:
        """Yield a log's events from its bookmark on, or from the start if it was rewritten."""
        if bookmark and bookmark.is_at_end_of(log):
            self._bookmarks[log.name] = bookmark
        elif bookmark and bookmark.is_within(log):
            yield from self._read(log, bookmark)
        elif reader:
            origin = reader.first_origin(self.path, log.name)
            yield from self._read(log, Bookmark(Place(offset=0, line=1, origin=origin)))

    def _read(self, log: Log, bookmark: Bookmark) -> Iterator[Finding]:
        """Read from the restart place. Lines seen before only restore what was open."""
        start, seen = bookmark.restart, bookmark.last_line
        read = readers.named(start.origin.runtime).read
        conversation = Conversation(start.origin, dict(bookmark.ended_jobs), self._triggers)
        tally = Tally(bookmark.call_counts, cache(self._reporter.repo_of))
        for line, (offset, record) in enumerate(log.records(start.offset), start.line):
            conversation.offset, conversation.line = offset, line
            if not isinstance(record, Unreadable):
                conversation.time = string(record.get("timestamp"))
                read(record, conversation)
            elif line > seen and len(self.skipped) < limits.SKIPPED_LINES:
                self.skipped.append((line, record.reason))
            if conversation.calls:
                for call in conversation.calls if line > seen else ():
                    self.tool_calls += 1
                    tally.add(call)
                conversation.calls.clear()
            if line <= seen:
                conversation.coverage.unknown.clear()
            if conversation.findings:
                yield from (found for found in conversation.findings if found.last_line > seen)
                conversation.findings.clear()
        yield from (found for found in conversation.unrecovered() if found.last_line > seen)
        self._note_format(conversation, records=conversation.line - start.line + 1)

        self.call_counts += tally.grown()
        reached = bookmark_after(conversation, log)
        self._bookmarks[log.name] = replace(reached, call_counts=tally.counts)

    def _note_format(self, conversation: Conversation, records: int) -> None:
        coverage = conversation.coverage
        self.runtime = readers.named(conversation.origin.runtime).names[0]
        formats.add(self.unknown, coverage.unknown)
        if (change := coverage.change(records)) or coverage.results:
            self.change = change

    def _reach(self, position: int) -> None:
        """Report progress up to this position in the file."""
        if self._on_progress and position > self._reached:
            self._on_progress(position - self._reached)
            self._reached = position


def bookmark_after(conversation: Conversation, log: Log) -> Bookmark:
    """Mark a log that has been read to its end."""
    return Bookmark(
        restart=conversation.restart_place(),
        last_line=conversation.line,
        last_offset=conversation.offset,
        checksum=log.checksum(conversation.offset),
        length=log.length,
        stamp=log.stamp,
        ended_jobs=conversation.ended_jobs,
    )


@contextmanager
def open_logs(
    path: Path, on_reach: Callable[[int], None] = lambda offset: None
) -> Iterator[tuple[readers.Reader | None, Sequence[Log]]]:
    """Open a file's logs, with their reader if they have records yet. Raises NotATranscript."""
    if path.is_dir():
        next(path.iterdir(), None)  # raises with the reason why it was not walked
    if not path.is_file():
        raise NotATranscript("not a regular file")
    if database.is_database(path):
        with database.sessions(path) as sessions:
            yield sessions
    else:
        with compression.opened(path) as file:
            if reader := documents.reader(file):
                yield reader, [documents.load(file, reader)]
            else:
                log = JsonLines(file, on_reach)
                yield log.reader(), [log]


def _stamp(path: Path) -> list[int]:
    """The size and time of a file, and of its write-ahead log if it has one."""
    found = [path.stat()]
    with suppress(OSError):
        found.append(database.write_ahead_log(path).stat())
    return [number for status in found for number in (status.st_size, status.st_mtime_ns)]
