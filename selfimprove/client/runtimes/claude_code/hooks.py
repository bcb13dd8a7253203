"""Claude Code's hook payloads and replies."""

import os
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.claude_code.outcomes import judge_error

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {
    "PostToolUse": HookEvent.AFTER_CALL,
    "PostToolUseFailure": HookEvent.AFTER_CALL,
}
_NOT_TYPED = ("<task-notification>", "<local-command-", "<system-reminder>")


def recognises(fields: Fields) -> bool:
    return fields.get("hook_event_name") == "PostToolUseFailure"


def parse(fields: Fields) -> Payload:
    payload = hook_format.parse("claude-code", fields, _EVENTS, _NOT_TYPED)
    has_no_id = payload.event is HookEvent.AFTER_CALL and not payload.call_id
    if has_no_id and not payload.has_readable_transcript():  # no scan will meet this call
        payload.call_id = os.urandom(12).hex()
    return payload


def judge(payload: Payload) -> Verdict:
    if payload.fields.get("is_interrupt") is True or not payload.tool:
        return Verdict(Outcome.ABORTED)
    if payload.fields["hook_event_name"] == "PostToolUse":
        return Verdict(Outcome.SUCCESS)
    return judge_error(payload.tool, payload.command, text_field(payload.fields, "error"))


def transcripts(payload: Payload) -> list[Path]:
    if not (transcript := payload.transcript()):
        return []
    subagents = transcript.with_suffix("") / "subagents"
    return [transcript, subagents] if subagents.is_dir() else [transcript]
