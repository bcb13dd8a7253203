"""Read many transcripts as one stream of steps, in time order."""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Protocol

from selfimprove.client import runtimes
from selfimprove.client.capture import privacy
from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.transcripts import cursors
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.cursors import Bookmark
from selfimprove.client.transcripts.findings import RANDOM_ID_LENGTH, Place
from selfimprove.client.transcripts.logs import Log, NotATranscript
from selfimprove.client.transcripts.places import find
from selfimprove.client.transcripts.readers import Reader
from selfimprove.client.transcripts.records import Unreadable, mapping, string
from selfimprove.client.transcripts.scan import bookmark_after, open_logs
from selfimprove.client.transcripts.steps import Journal, Message, Step, ToolCall, seconds
from selfimprove.core import limits

_ROUND_BYTES = 16 * 1024 * 1024


class History:
    """The steps of these files and folders, each once. Iterating reads them.

    A call comes at the time that it was chosen, with its result already filled in. Steps in a
    folder for which `excluded` is true are left out, and so are a script's prompts unless
    `scripted` is set. Only the sessions that overlap in time are in memory together.
    `on_progress` is told how many logs have been read, and of how many.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        excluded: Callable[[str], bool] = lambda cwd: False,
        scripted: bool = False,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.files = find(paths)
        self.unread: dict[Path, str] = {}  # each file that gave nothing, and why
        self._excluded = excluded
        self._scripted = scripted
        self._on_progress = on_progress

    def __iter__(self) -> Iterator[Step]:
        seen: set[tuple[str, ...]] = set()
        allowed: dict[tuple[str, str, str], bool] = {}
        for step in self._merge():
            origin = step.origin
            place = origin.cwd, origin.first_cwd, origin.remote
            if place not in allowed:
                is_excluded = any(map(self._excluded, filter(None, [origin.cwd, origin.remote])))
                allowed[place] = not (is_excluded or privacy.is_worktree(origin.first_cwd))
            if isinstance(step, Message) and step.scripted and not self._scripted:
                continue
            if allowed[place] and (key := _identity(step)) not in seen:
                seen.add(key)
                if isinstance(step, Message):
                    before = step.calls_before
                    step.calls_before = tuple(c for c in before if not self._excluded(c.origin.cwd))
                yield step

    def _merge(self) -> Iterator[Step]:
        """Yield the steps of all logs in time order, reading each only when its time comes."""
        waiting = sorted(start for path in self.files for start in self._starts(path))[::-1]
        heap: list[tuple[float, bool, int, Step]] = []
        order, total = count(), len(waiting)
        while heap or waiting:
            if waiting and (not heap or waiting[-1][0] <= heap[0][0]):
                _, path, name = waiting.pop()
                for step in self._steps(path, name):
                    # Of two copies of a call, the one that has its result comes first.
                    is_open = isinstance(step, ToolCall) and step.verdict.outcome is Outcome.PENDING
                    heapq.heappush(heap, (step.time, is_open, next(order), step))
                if self._on_progress:
                    self._on_progress(total - len(waiting), total)
            else:
                yield heapq.heappop(heap)[-1]

    def _starts(self, path: Path) -> list[tuple[float, Path, str]]:
        """List the file's logs, each with its first time."""
        try:
            with open_logs(path) as (reader, logs):
                return [
                    (_first_time(log), path, log.name)
                    for log in logs
                    if reader and self._is_wanted(log, path)
                ]
        except (NotATranscript, OSError) as error:
            self._give_up(path, error)
            return []

    def _steps(self, path: Path, name: str) -> list[Step]:
        """Read the steps of one log in a file, or none if it cannot be read."""
        try:
            with open_logs(path) as (reader, logs):
                named = [log for log in logs if log.name == name]
                return self._read(reader, named[0], path) if reader and named else []
        except (NotATranscript, OSError) as error:
            self._give_up(path, error)
            return []

    def _give_up(self, path: Path, error: NotATranscript | OSError) -> None:
        """Note why a file could not be read."""
        is_os = isinstance(error, OSError)
        self.unread[path] = f"unreadable: {error}" if is_os else f"not a transcript: {error}"

    def _is_wanted(self, log: Log, path: Path) -> bool:
        return True

    def _read(self, reader: Reader, log: Log, path: Path) -> list[Step]:
        """Read all of a log's steps."""
        journal, start = Journal(), Place(0, 1, reader.first_origin(path, log.name))
        _follow(reader, log, start, Conversation(start.origin, {}, journal=journal))
        return journal.steps


class CursorStore(Protocol):
    def cursor(self, path: Path) -> cursors.Cursor: ...

    def set_cursor(self, path: Path, cursor: cursors.Cursor) -> None: ...


class NewResults(History):
    """The calls that have ended since the last reading with the same cursors, which it moves.

    With a `session`, it reads only that one of a database's, and no log with a great deal of news.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        store: CursorStore,
        *,
        excluded: Callable[[str], bool],
        session: str = "",
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        absolute = (path.absolute() for path in paths)
        super().__init__(absolute, excluded=excluded, on_progress=on_progress)
        self._store, self._session = store, session
        self._bookmarks = {path: cursors.load(store.cursor(path))[1] for path in self.files}
        self._has_more = True

    def __iter__(self) -> Iterator[Step]:
        """Read in rounds, so that a huge log is never in memory whole."""
        while self._has_more:
            self._has_more = False
            yield from super().__iter__()

    def _is_wanted(self, log: Log, path: Path) -> bool:
        """Say whether a log has news that this reader should take."""
        if self._session and log.name not in ("", self._session):
            return False
        bookmark = self._bookmarks[path].get(log.name)
        news = log.length - (bookmark.length if bookmark else 0)
        if self._session and news > limits.HOOK_READ_BYTES:
            return False
        return not (bookmark and bookmark.is_at_end_of(log))

    def _read(self, reader: Reader, log: Log, path: Path) -> list[Step]:
        """Read the calls whose results came after the log's bookmark."""
        bookmark = self._bookmarks[path].get(log.name)
        if not (bookmark and bookmark.is_within(log)):
            bookmark = Bookmark(Place(0, 1, reader.first_origin(path, log.name)))
        journal, start = Journal(), bookmark.restart
        conversation = Conversation(start.origin, dict(bookmark.ended_jobs), journal=journal)
        end = bookmark.last_offset + _ROUND_BYTES
        _follow(reader, log, start, conversation, end)
        reached = bookmark_after(conversation, log)
        if conversation.offset > end:
            reached, self._has_more = replace(reached, length=conversation.offset), True
        self._bookmarks[path][log.name] = reached
        self._store.set_cursor(path, cursors.dump([], self._bookmarks[path]))
        calls = [step for step in journal.steps if isinstance(step, ToolCall)]
        return [call for call in calls if call.result_line > bookmark.last_line]


def unpaused(steps: Iterable[Step], rules: privacy.Rules) -> Iterable[Step]:
    """Leave out the steps that were taken during a pause."""
    spans = [(start.timestamp(), end.timestamp()) for start, end in rules.pauses]
    return (step for step in steps if not any(start <= step.time < end for start, end in spans))


def _follow(
    reader: Reader, log: Log, start: Place, conversation: Conversation, end: float = math.inf
) -> None:
    """Feed a log's records to the conversation, from `start` up to `end`."""
    for line, (offset, record) in enumerate(log.records(start.offset), start.line):
        conversation.offset, conversation.line = offset, line
        if not isinstance(record, Unreadable):
            conversation.time = string(record.get("timestamp"))
            reader.read(record, conversation)
        if offset > end:
            return


def _first_time(log: Log) -> float:
    """Return the first timestamp in a log, or 0 if its opening has none."""
    records = islice(log.records(0), limits.RECOGNITION_LINES)
    times = (seconds(string(mapping(record).get("timestamp"))) for _, record in records)
    return next(filter(None, times), 0.0)


def _identity(step: Step) -> tuple[str, ...]:
    """Name a step so that its copy in a resumed or forked session has the same name."""
    origin = step.origin
    if isinstance(step, ToolCall):
        is_unique = (
            origin.runtime in runtimes.NAMES and runtimes.get(origin.runtime).unique_call_ids
        )
        if is_unique:
            return ("call", step.id)
        if len(step.id) >= RANDOM_ID_LENGTH:
            return ("call", step.id, step.command)
        return ("call", step.id, origin.session, step.command)
    if isinstance(step, Message):
        is_random = len(step.id) >= RANDOM_ID_LENGTH
        return ("message", step.id, "" if is_random else origin.session)
    return ("compaction", origin.session, step.context, str(step.time))
