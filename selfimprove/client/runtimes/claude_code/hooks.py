"""Claude Code's hook payloads and replies."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict, text_of
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.claude_code.outcomes import judge_error

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {
    "PostToolUse": HookEvent.AFTER_CALL,
    "PostToolUseFailure": HookEvent.AFTER_CALL,
    "PostToolBatch": HookEvent.AFTER_BATCH,
}
_NOT_TYPED = ("<task-notification>", "<local-command-", "<system-reminder>")


def recognises(fields: Fields) -> bool:
    """Say whether a payload could only be Claude Code's."""
    return fields.get("hook_event_name") == "PostToolUseFailure"


def parse(fields: Fields) -> Payload:
    payload = hook_format.parse("claude-code", fields, _EVENTS, _NOT_TYPED)
    has_no_id = payload.event is HookEvent.AFTER_CALL and not payload.call_id
    if has_no_id and not payload.has_readable_transcript():  # no scan will meet this call
        payload.call_id = os.urandom(12).hex()
    payload.chosen_at = lambda: _chosen_at(payload)
    if payload.event is HookEvent.AFTER_BATCH:
        payload.calls = [parse(fields | call) for call in _invalid_calls(fields)]
    return payload


def judge(payload: Payload) -> Verdict:
    """Judge whether the call in a payload worked, failed or was stopped."""
    if payload.fields.get("is_interrupt") is True or not payload.tool:
        return Verdict(Outcome.ABORTED)
    if payload.fields.get("hook_event_name") != "PostToolUse":
        return judge_error(payload.tool, payload.command, text_field(payload.fields, "error"))
    response = found if isinstance(found := payload.fields.get("tool_response"), dict) else {}
    if response.get("backgroundTaskId") or response.get("interrupted"):
        return Verdict(Outcome.PENDING)
    streams = (text_field(response, name) for name in ("stdout", "stderr"))
    return Verdict(Outcome.SUCCESS, "\n".join(streams).strip())


def _invalid_calls(fields: Fields) -> Iterator[Fields]:
    """Find the calls that failed the tool's own checks, and so had no `PostToolUseFailure`."""
    calls = fields.get("tool_calls")
    for call in calls if isinstance(calls, list) else []:
        error = text_of(call.get("tool_response")) if isinstance(call, dict) else ""
        if error.startswith("<tool_use_error>"):
            yield call | {"hook_event_name": "PostToolUseFailure", "error": error}


def _chosen_at(payload: Payload) -> str | None:
    """Find when the reply that holds this call began. The transcript may lag behind the hook."""
    if not ((path := payload.transcript()) and payload.has_readable_transcript()):
        return ""
    if payload.context:
        return None
    lines = hook_format.tail(path)
    began: dict[object, str] = {}
    for line in (line for line in lines if b'"assistant"' in line):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            record = json.loads(line)
            message = record["message"]
            time = began.setdefault(message.get("id") or line, record["timestamp"])
            if any(block.get("id") == payload.call_id for block in message["content"]):
                return datetime.fromisoformat(time).isoformat()
    return None if lines else ""


def transcripts(payload: Payload) -> list[Path]:
    """List the session's transcript, and its subagents' folder."""
    if not (transcript := payload.transcript()):
        return []
    subagents = transcript.with_suffix("") / "subagents"
    return [transcript, subagents] if subagents.is_dir() else [transcript]
