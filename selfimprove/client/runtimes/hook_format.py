"""The hook payloads and replies that Claude Code defined, and that other runtimes have adopted."""

import os
from pathlib import Path

from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.core import own_text

EVENTS = {
    "SessionStart": HookEvent.SESSION_START,
    "SubagentStart": HookEvent.SESSION_START,
    "UserPromptSubmit": HookEvent.PROMPT,
    "PreToolUse": HookEvent.BEFORE_CALL,
    "Stop": HookEvent.TURN_END,
    "SessionEnd": HookEvent.TURN_END,
}
_PEOPLE = ("", "user", "sdk")
_TAIL_BYTES = 512 * 1024


def parse(
    runtime: str, fields: Fields, events: dict[str, HookEvent], not_typed: tuple[str, ...]
) -> Payload:
    """Translate a runtime's hook payload into our own.

    A prompt that starts with one of `not_typed` came from a program.
    """
    prompt = own_text.strip(text_field(fields, "prompt")).strip()
    from_a_person = all(text_field(fields, name) in _PEOPLE for name in ("source", "trigger"))
    payload = Payload(
        runtime,
        events.get(text_field(fields, "hook_event_name"), HookEvent.OTHER),
        fields,
        session=text_field(fields, "session_id"),
        cwd=text_field(fields, "cwd"),
        agent_id=text_field(fields, "agent_id"),
        tool=text_field(fields, "tool_name"),
        call_id=text_field(fields, "tool_use_id"),
        arguments=fields.get("tool_input"),
        prompt=prompt if from_a_person and not prompt.startswith(not_typed) else "",
        transcript=text_field(fields, "transcript_path"),
    )
    payload.is_emptied = fields.get("source") in ("compact", "clear")
    payload.ends_session = fields.get("hook_event_name") == "SessionEnd"
    payload.is_resumed = fields.get("source") in ("resume", "fork")
    return payload


def tail(transcript: Path) -> list[bytes]:
    """Read a transcript's last lines, for what a payload leaves out. The first may be cut."""
    with transcript.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        return file.read().splitlines()


def context_reply(payload: Payload, text: str) -> Fields:
    return _reply(payload, additionalContext=text)


def denial_reply(payload: Payload, reason: str) -> Fields:
    return _reply(payload, permissionDecision="deny", permissionDecisionReason=reason)


def _reply(payload: Payload, **output: str) -> Fields:
    """Wrap output in the hook reply for the payload's event."""
    return {"hookSpecificOutput": {"hookEventName": payload.fields["hook_event_name"], **output}}
