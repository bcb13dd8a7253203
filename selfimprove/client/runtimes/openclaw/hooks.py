"""The payloads that our OpenClaw plugin sends to the hook, and the replies that it reads."""

import os
import re
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.openclaw import outcomes

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {
    "PostToolUse": HookEvent.AFTER_CALL,
    "Heartbeat": HookEvent.HEARTBEAT,
}
NOT_TYPED = (
    "[OpenClaw ", "[cron:", "[Subagent ", "[System Message]", "[Inter-session message]",
    "A new session was started via", "A scheduled reminder has been triggered",
    "An async command ", "OpenClaw runtime context", "Pre-compaction memory flush",
    "Read HEARTBEAT.md", "<<<BEGIN_OPENCLAW",
)  # fmt: skip
# `tool_call` only wraps a call that is reported too. `process` repeats a job's exit at every poll,
# and is left to the scan, which can tell the first from the rest.
_LEFT_TO_THE_SCAN = ("tool_call", "process")


def recognises(fields: Fields) -> bool:
    """Say whether a payload could only be OpenClaw's."""
    response = fields.get("tool_response")
    if "is_error" in fields or fields.get("hook_event_name") == "Heartbeat":
        return True
    is_wrapped = isinstance(response, dict) and "details" in response
    return is_wrapped or text_field(fields, "prompt").startswith(NOT_TYPED)


def parse(fields: Fields) -> Payload:
    payload = hook_format.parse("openclaw", fields, _EVENTS, NOT_TYPED)
    payload.agent = payload.agent_id or "main"  # its agents have names of their own
    payload.context = ""  # and a subagent has a session of its own
    payload.is_shared = fields.get("shared") is True or is_from_group(payload.prompt)
    payload.takes_context = fields.get("capture_only") is not True
    payload.is_emptied = payload.event is HookEvent.SESSION_START  # it stores no added text
    payload.chosen_at = lambda: None
    return payload


def judge(payload: Payload) -> Verdict:
    """Judge whether the call in a payload worked or failed, or leave it to the scan."""
    if payload.tool in _LEFT_TO_THE_SCAN:
        return Verdict(Outcome.PENDING)
    response = payload.fields.get("tool_response")
    result = response if isinstance(response, dict) else {"content": response}
    is_error = payload.fields.get("is_error") is True
    return outcomes.judge(payload.tool, payload.command, result, is_error)


def transcripts(payload: Payload) -> list[Path]:
    """Find the agent's folder of transcripts, as OpenClaw names no file."""
    if transcript := payload.transcript():
        return [transcript]
    base = Path(os.environ.get("OPENCLAW_HOME") or "~")
    agents = Path(os.environ.get("OPENCLAW_STATE_DIR") or base / ".openclaw", "agents").expanduser()
    own = [folder for folder in agents.glob("*") if folder.name == payload.agent_id]
    return [place.absolute() for place in own or [agents]]


def is_from_group(prompt: str) -> bool:
    """Tell whether OpenClaw labelled a prompt as one from a group chat."""
    return re.search(r'"is_group_chat":\s*true', prompt) is not None
