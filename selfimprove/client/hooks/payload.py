"""What a runtime tells a hook, in terms that no runtime owns."""

import json
import os
import time
import zlib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, cast

from selfimprove.client import runtimes
from selfimprove.client.capture import events
from selfimprove.client.capture.outcomes import Verdict
from selfimprove.client.errors import ClientError
from selfimprove.core import own_text

Fields = dict[str, Any]


class HookEvent(StrEnum):
    SESSION_START = "session-start"  # or a subagent's, or after compaction
    PROMPT = "prompt"
    BEFORE_CALL = "before-call"
    AFTER_CALL = "after-call"
    AFTER_BATCH = "after-batch"  # of calls, among which some had no AFTER_CALL of their own
    TURN_END = "turn-end"
    HEARTBEAT = "heartbeat"
    OTHER = "other"


class Payload:
    """One event of a runtime. `fields` is what the runtime sent, for its own adapter to read."""

    def __init__(
        self,
        runtime: str,
        event: HookEvent,
        fields: Fields,
        *,
        session: str,
        cwd: str,
        agent_id: str = "",
        tool: str = "",
        call_id: str = "",
        arguments: object = None,
        prompt: str = "",
        transcript: str = "",
    ) -> None:
        self.runtime = runtime
        self.event = event
        self.fields = fields
        self.session = session
        self.cwd = cwd
        self.agent_id = agent_id  # the runtime's own id
        self.agent = "subagent" if agent_id else "main"  # as a scan names it
        self.tool = tool
        self.call_id = call_id
        self.has_made_up_id = False  # then only a scan can capture the call, or learn from it
        self.arguments = arguments
        self.command = events.held(events.describe(tool, arguments))
        # What a person typed. Empty for a notification, a heartbeat or the product's own text.
        self.prompt = own_text.strip(prompt).strip()
        self.ends_session = False  # whether a TURN_END is also that of the session
        self.is_shared = False  # whether others than the token's person take part in the session
        self.context = agent_id  # a subagent's id, or "" for the session's main agent
        self.is_emptied = False  # whether the context has just been compacted or cleared
        self.is_resumed = False  # whether the context may hold a briefing already
        self.takes_context = True  # whether a text in the reply reaches the agent
        self.calls: list[Payload] = []  # the failed calls of a batch
        # When the agent chose the call, or None if only a scan can tell. "" stands for "just now".
        self.chosen_at: Callable[[], str | None] = lambda: ""
        self._transcript = transcript
        self.received_at = time.time()

    @property
    def adapter(self) -> "HookAdapter":
        return runtimes.hooks(self.runtime)

    @property
    def is_shell(self) -> bool:
        return runtimes.is_shell(self.runtime, self.tool)

    def make_up_call_id(self) -> None:
        """Name a call that has no id by its contents, so that its two hooks agree."""
        contents = json.dumps([self.tool, self.arguments], sort_keys=True)
        self.call_id, self.has_made_up_id = f"hook:{zlib.crc32(contents.encode()):08x}", True

    def transcript(self) -> Path | None:
        """Return the absolute path of the session's transcript, if the payload names one."""
        if not self._transcript:
            return None
        # pathlib's own method raises for an unknown user.
        return Path(self.cwd, os.path.expanduser(self._transcript)).absolute()  # noqa: PTH111

    def has_readable_transcript(self) -> bool:
        path = self.transcript()
        return path is not None and os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113

    def add_context(self, text: str, notice: str = "") -> None:
        """Print the reply that shows a text to the agent, and a notice to the person."""
        reply = self.adapter.context_reply(self, text) if text else {}
        if reply := reply | ({"systemMessage": notice} if notice else {}):
            print(json.dumps(reply), flush=True)

    def deny(self, reason: str, *, notice: str) -> None:
        """Print the reply that refuses the call and tells the agent why, and the person a line."""
        reply = self.adapter.denial_reply(self, reason)
        print(json.dumps(reply | {"systemMessage": notice}), flush=True)

    def send_back(self, reason: str, *, notice: str) -> None:
        """Print the reply that makes the agent carry on with its turn."""
        reply = {"decision": "block", "reason": reason, "systemMessage": notice}
        print(json.dumps(reply), flush=True)

    def ask_for_result(self) -> None:
        """Have a runtime that reports only failures report this call's success too."""
        if self.fields.get("reports_on_request") is True:
            print(json.dumps({"reportResult": True}), flush=True)


class HookAdapter(Protocol):
    """A runtime's `hooks` module: its own event names, field names and reply shapes."""

    def recognises(self, fields: Fields) -> bool:
        """Tell whether a payload could only be this runtime's."""

    def parse(self, fields: Fields) -> Payload:
        """Translate the runtime's payload. Any field may be missing or of any type."""

    def judge(self, payload: Payload) -> Verdict:
        """Judge the result in an AFTER_CALL payload."""

    def transcripts(self, payload: Payload) -> list[Path]:
        """List the files and folders to scan after a TURN_END payload."""

    def context_reply(self, payload: Payload, text: str) -> Fields:
        """Build the reply that shows a text to the agent."""

    def denial_reply(self, payload: Payload, reason: str) -> Fields:
        """Build the reply that refuses the call in a BEFORE_CALL payload."""


class Borrower(HookAdapter, Protocol):
    """The `hooks` module of a runtime that also runs another's hooks."""

    def parse_borrowed(self, fields: Fields) -> Payload:
        """Translate a payload that came through those. It is OTHER if its own hooks get it too."""


def parse(data: bytes, arguments: list[str]) -> Payload:
    """Parse a hook's stdin with the adapter of the runtime that sent it."""
    try:
        fields = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ClientError(
            "The hook's input was not a JSON object. Set it up with `selfimprove install RUNTIME`."
        )
    runtime = _named_runtime(arguments) or _guess_runtime(fields)
    for name in runtimes.NAMES:
        if runtime in runtimes.get(name).runs_hooks_of and runtimes.hooks(name).recognises(fields):
            return cast("Borrower", runtimes.hooks(name)).parse_borrowed(fields)
    return runtimes.hooks(runtime).parse(fields)


def text_field(fields: Fields, name: str) -> str:
    """Return a field that ought to be a string, or "" if it is anything else."""
    return value if isinstance(value := fields.get(name), str) else ""


def _named_runtime(arguments: list[str]) -> str | None:
    """Find the value of `--runtime`. Arguments that make no sense are ignored, never refused."""
    values = (argument.removeprefix("--runtime=") for argument in arguments)
    return next((value for value in values if value in runtimes.NAMES), None)


def _guess_runtime(fields: Fields) -> str:
    default, *others = runtimes.NAMES
    return next((name for name in others if runtimes.hooks(name).recognises(fields)), default)
