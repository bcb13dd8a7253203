"""Scanning transcripts: send what each has gained since the last scan, or only show it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from selfimprove.client import config, transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import extraction, failures, privacy, spool
from selfimprove.client.capture.events import FACT, Event
from selfimprove.client.capture.outbox import Outbox
from selfimprove.client.errors import ClientError
from selfimprove.client.transcripts import formats, places, tally
from selfimprove.client.transcripts.cursors import Cursors
from selfimprove.core.vocabulary import LearningType

# Told the bytes read so far, and the bytes of all files.
OnProgress = Callable[[int, int], None]


class Skipped(NamedTuple):
    path: Path
    line: int | None  # None for the whole file
    reason: str


@dataclass
class Report:
    files: int = 0
    tool_calls: int = 0
    failures: set[str] = field(default_factory=set)  # ids, as transcripts copy each other's records
    corrections: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    call_counts: list[Event] = field(default_factory=list)  # those that are yet to be sent
    new: int = 0
    new_facts: int = 0  # those that changed memory, from the spool too
    drained: int = 0  # new events that came from the spool
    skipped: list[Skipped] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    statuses: dict[str, formats.Status] = field(default_factory=dict)  # of each runtime's format

    def unread(self, paths: Sequence[Path]) -> list[Skipped]:
        """List those of these paths that were missing, unreadable or no transcript."""
        return [skip for skip in self.skipped if skip.line is None and skip.path in paths]


def send(
    paths: Sequence[Path],
    server: Server,
    *,
    rescan: bool = False,
    on_progress: OnProgress | None = None,
) -> Report:
    """Send the spool, then the transcripts. A cursor moves once its events are acknowledged."""
    identity = server.get("/me")  # a wrong address or token should not cost a whole scan
    cursors, outbox = Cursors(server.token), Outbox(server)
    reading = _Reading(paths, None if rescan else cursors, on_progress)

    def on_finish(path: Path, cursor: transcripts.Cursor) -> None:
        """Queue a file's call counts, and save its cursor once the server has everything."""
        while reading.report.call_counts:
            outbox.add(reading.report.call_counts.pop())
        outbox.then(partial(cursors.save, path, cursor))

    try:
        cursors.drop_if_restored(identity.get("restored_at") or "")
        drained = spool.drain(server)
        for event in reading.events(on_finish):
            outbox.add(event)
        outbox.flush()
        formats.save(reading.report.statuses)
    except OSError as error:
        raise ClientError(
            f"Cannot record the scan's progress: {error}. "
            "Make that place writable, or set SELFIMPROVE_HOME to one that is."
        ) from error

    report = reading.report
    report.new, report.drained = outbox.new, drained.new
    report.new_facts = outbox.new_facts + drained.new_facts
    report.refused = drained.refused | outbox.refused
    return report


def preview(
    paths: Sequence[Path], *, rescan: bool = False, on_progress: OnProgress | None = None
) -> tuple[Report, list[Event]]:
    """Work out what `send` would send from the transcripts.

    Needs no server and writes nothing.
    """
    _, token = config.address_and_token()
    reading = _Reading(paths, None if rescan else Cursors(token), on_progress)
    found: dict[str, Event] = {}
    for event in reading.events():
        first = found.setdefault(event["id"], event)
        if "recovery" in event:  # as on the server, a later copy can add only this
            first.setdefault("recovery", event["recovery"])
    return reading.report, list(found.values())


class _Reading:
    """One pass over some transcripts, which keeps count and withholds what is private."""

    def __init__(
        self, paths: Sequence[Path], cursors: Cursors | None, on_progress: OnProgress | None
    ) -> None:
        self.report = Report()
        self._rules = privacy.Rules()
        self._triggers = extraction.triggers()
        self._cursors = cursors
        self._on_progress = on_progress
        self._sizes = {path: _size(path) for path in transcripts.find(paths)}
        self._total = sum(self._sizes.values())
        self._done = 0

    def events(
        self, on_finish: Callable[[Path, transcripts.Cursor], None] | None = None
    ) -> Iterator[Event]:
        """Yield every file's events. `on_finish` gets a file's new cursor after its last one."""
        for path, size in self._sizes.items():
            end = self._done + size
            cursor = self._cursors.load(path) if self._cursors else None
            scan = transcripts.Scan(
                path,
                cursor,
                on_progress=self._advance,
                excluded=self._rules.excludes,
                triggers=self._triggers,
            )
            try:
                yield from self._sendable(scan)
            except transcripts.NotATranscript as error:
                self.report.skipped.append(Skipped(path, None, f"not a transcript: {error}"))
                self._note_format(places.owner(path), path, str(error), {})
            except OSError as error:
                self.report.skipped.append(Skipped(path, None, f"unreadable: {error.strerror}"))
            else:
                self._count_calls(scan)
                self.report.files += 1
                self._note_format(scan.runtime, path, scan.change, scan.unknown)
                self.report.tool_calls += scan.tool_calls
                self.report.skipped += [Skipped(path, *skip) for skip in scan.skipped]
                if on_finish and scan.cursor != cursor:
                    on_finish(path, scan.cursor)
            self._advance(end - self._done)

    def _note_format(
        self, runtime: str, path: Path, change: str | None, unknown: dict[str, int]
    ) -> None:
        with suppress(OSError):  # the file has gone since
            if runtime:
                read = formats.Status(path.stat().st_mtime, str(path), change or "", unknown)
                formats.note(self.report.statuses, runtime, read, can_tell=change is not None)

    def _sendable(self, scan: transcripts.Scan) -> Iterator[Event]:
        """Yield a scan's events that the privacy rules allow, and count them in the report."""
        last_written = datetime.fromtimestamp(scan.path.stat().st_mtime, UTC)
        for found in scan.events():
            if not (event := self._rules.censor(found, undated=last_written)):
                continue
            if event["type"] == FACT:
                self.report.facts.add(event["id"])
            elif event["type"] == LearningType.CORRECTION:
                self.report.corrections.add(event["id"])
            elif failures.reported_by_run(event["command"], event["output"]):
                continue
            else:
                self.report.failures.add(event["id"])
            yield event

    def _count_calls(self, scan: transcripts.Scan) -> None:
        """Add a scan's call counts to the report, except in pauses and excluded repos."""
        for count in scan.call_counts:
            start = datetime.fromisoformat(count["occurred_at"])
            is_paused = self._rules.paused_between(start, start + tally.SPAN)
            if not (is_paused or self._rules.covering(count["repo"])):
                self.report.call_counts.append(count)

    def _advance(self, count: int) -> None:
        """Report that so many more bytes have been read."""
        self._done += count
        if self._on_progress:
            self._on_progress(self._done, self._total)


def _size(path: Path) -> int:
    with suppress(OSError):  # reading it will say what is wrong
        return path.stat().st_size
    return 0
