"""The steps of a session, in terms that no runtime owns: calls, typed messages and compactions.

Nothing here is redacted. Steps stay in memory, on the machine that has the transcripts.
"""

import zlib
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.transcripts.findings import Call, Origin, Place
from selfimprove.core import limits

_TICK = 1e-5  # seconds between records that have the same time, or none, to keep their order
_UNANSWERED = Verdict(Outcome.PENDING)


@dataclass(slots=True)
class ToolCall:
    id: str
    tool: str
    arguments: object
    command: str  # the shell command, else the main argument
    origin: Origin
    context: str  # a subagent's id, or "" for the session's main agent
    branch: str
    remote: str  # the repo's, where the transcript records it
    line: int
    # When the agent's turn began. Calls that it chose together, before any result, share this.
    time: float
    verdict: Verdict = _UNANSWERED
    ended: float = 0.0  # when the result came
    result_id: str = ""  # the id that its failure has as an event: a poll's, for a background job
    result_line: int = 0
    is_invalid: bool = False  # the runtime turned it down before any hook could see it


@dataclass(slots=True)
class Message:
    """What the person typed."""

    id: str
    text: str
    origin: Origin
    line: int
    time: float
    calls_before: tuple[ToolCall, ...]  # the last few since their previous message, oldest first
    scripted: bool  # the session was started by a program, as with `claude -p` or `codex exec`


@dataclass(slots=True)
class Compaction:
    origin: Origin
    context: str
    time: float


Step = ToolCall | Message | Compaction


class Journal:
    """Writes down the steps of one log. Readers set the attributes that their records give."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.branch = ""
        self.scripted = False
        self.is_invalid = False  # of the call whose result is being read
        self.reply_id = ""  # of the model's reply, where one reply takes several records
        self._clock = 0.0
        self._calls: dict[tuple[int, int], ToolCall] = {}  # with no result yet, by line and tick
        self._turn: tuple[str, float] | None = None  # its reply's id, and when it began
        self._recent: deque[ToolCall] = deque(maxlen=limits.CALLS_BEFORE_MESSAGE)

    def call(self, call: Call, arguments: object) -> None:
        """Add a tool call to the steps."""
        if self._turn is None or self._turn[0] != self.reply_id:
            self._turn = self.reply_id, self._advance(call.time)
        origin = call.place.origin
        where = origin, origin.context, self.branch, origin.remote, call.place.line
        step = ToolCall(call.id, call.tool, arguments, call.command, *where, self._turn[1])
        self.steps.append(step)
        self._calls[call.place.line, call.tick] = step
        if not origin.context:
            self._recent.append(step)

    def result(self, call: Call, verdict: Verdict, line: int, time: str) -> None:
        """Give a call's step its result."""
        if step := self._calls.pop((call.place.line, call.tick), None):
            step.verdict, step.result_id, step.ended = verdict, call.id, self._advance(time)
            step.result_line, step.is_invalid = line, self.is_invalid
        if not self.reply_id:
            self._turn = None

    def prompt(self, message_id: str, text: str, place: Place, time: str) -> None:
        """Note a prompt, with no text if the person did not type it."""
        origin, line = place.origin, place.line
        self._turn = None
        if text:
            name = message_id or f"{time}:{zlib.crc32(text.encode(errors='replace')):08x}"
            when, before = self._advance(time), tuple(self._recent)
            self.steps.append(Message(name, text, origin, line, when, before, self.scripted))
            self._recent.clear()

    def compaction(self, origin: Origin, time: str) -> None:
        """Add a compaction to the steps."""
        self._turn = None
        self.steps.append(Compaction(origin, origin.context, self._advance(time)))

    def _advance(self, time: str) -> float:
        """Move the clock to a record's time, always forward, and return it."""
        self._clock = max(seconds(time), self._clock + _TICK)
        return self._clock


def seconds(time: str) -> float:
    """Convert a record's time to seconds since 1970, or to 0 if it is not a time."""
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return 0.0
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
