"""Read many transcripts as one stream of steps, in time order."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.capture import privacy
from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.logs import Log, NotATranscript
from selfimprove.client.transcripts.places import find
from selfimprove.client.transcripts.readers import Reader
from selfimprove.client.transcripts.records import Unreadable, mapping, string
from selfimprove.client.transcripts.scan import open_logs
from selfimprove.client.transcripts.steps import Journal, Message, Step, ToolCall, seconds
from selfimprove.core import limits

# An id this long is random, so a second use is a copy. Shorter ones, like "call_1", start again
# in every session.
_RANDOM_ID_LENGTH = 20


class History:
    """The steps of these files and folders, each once. Iterating reads them.

    A call comes at the time that it was chosen, with its result already filled in. Steps in a
    folder for which `excluded` is true are left out, and so are a script's prompts unless
    `scripted` is set. Only the sessions that overlap in time are in memory together.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        excluded: Callable[[str], bool] = lambda cwd: False,
        scripted: bool = False,
    ) -> None:
        self.files = find(paths)
        self.unread: dict[Path, str] = {}  # each file that gave nothing, and why
        self._excluded = excluded
        self._scripted = scripted

    def __iter__(self) -> Iterator[Step]:
        seen: set[tuple[str, ...]] = set()
        allowed: dict[tuple[str, str], bool] = {}
        for step in self._merge():
            place = step.origin.cwd, step.origin.first_cwd
            if place not in allowed:
                allowed[place] = not (self._excluded(place[0]) or privacy.is_worktree(place[1]))
            if isinstance(step, Message) and step.scripted and not self._scripted:
                continue
            if allowed[place] and (key := _identity(step)) not in seen:
                seen.add(key)
                if isinstance(step, Message):
                    before = step.calls_before
                    step.calls_before = tuple(c for c in before if not self._excluded(c.origin.cwd))
                yield step

    def _merge(self) -> Iterator[Step]:
        waiting = sorted(start for path in self.files for start in self._starts(path))[::-1]
        heap: list[tuple[float, bool, int, Step]] = []
        order = count()
        while heap or waiting:
            if waiting and (not heap or waiting[-1][0] <= heap[0][0]):
                _, path, name = waiting.pop()
                for step in self._steps(path, name):
                    # Of two copies of a call, the one that has its result comes first.
                    is_open = isinstance(step, ToolCall) and step.verdict.outcome is Outcome.PENDING
                    heapq.heappush(heap, (step.time, is_open, next(order), step))
            else:
                yield heapq.heappop(heap)[-1]

    def _starts(self, path: Path) -> list[tuple[float, Path, str]]:
        """List the file's logs, each with its first time."""
        try:
            with open_logs(path) as (reader, logs):
                return [(_first_time(log), path, log.name) for log in logs if reader]
        except (NotATranscript, OSError) as error:
            self._give_up(path, error)
            return []

    def _steps(self, path: Path, name: str) -> list[Step]:
        try:
            with open_logs(path) as (reader, logs):
                named = [log for log in logs if log.name == name]
                return _read(reader, named[0], path) if reader and named else []
        except (NotATranscript, OSError) as error:
            self._give_up(path, error)
            return []

    def _give_up(self, path: Path, error: NotATranscript | OSError) -> None:
        is_os = isinstance(error, OSError)
        self.unread[path] = f"unreadable: {error}" if is_os else f"not a transcript: {error}"


def _read(reader: Reader, log: Log, path: Path) -> list[Step]:
    journal = Journal()
    conversation = Conversation(reader.first_origin(path, log.name), {}, journal=journal)
    for line, (_, record) in enumerate(log.records(0), 1):
        if not isinstance(record, Unreadable):
            conversation.line, conversation.time = line, string(record.get("timestamp"))
            reader.read(record, conversation)
    return journal.steps


def _first_time(log: Log) -> float:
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
        if len(step.id) >= _RANDOM_ID_LENGTH:
            return ("call", step.id, step.command)
        return ("call", step.id, origin.session, step.command)
    if isinstance(step, Message):
        is_random = len(step.id) >= _RANDOM_ID_LENGTH
        return ("message", step.id, "" if is_random else origin.session)
    return ("compaction", origin.session, step.context, str(step.time))
