"""The payloads that our OpenCode plugin sends to the hook, and the replies that it reads."""

from pathlib import Path

from selfimprove.client.capture.outcomes import Verdict
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.opencode import outcomes, places

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {"PostToolUse": HookEvent.AFTER_CALL}


def recognises(fields: Fields) -> bool:
    return "tool_state" in fields


def parse(fields: Fields) -> Payload:
    translated = {
        "tool_name": outcomes.tool_name(text_field(fields, "tool_name")),
        "transcript_path": str(next(iter(places.usual_places()), "")),
    }
    payload = hook_format.parse("opencode", fields | translated, _EVENTS, ())
    payload.is_emptied = payload.event is HookEvent.SESSION_START  # it stores no briefing
    payload.chosen_at = lambda: text_field(fields, "chosen_at")
    return payload


def judge(payload: Payload) -> Verdict:
    state = found if isinstance(found := payload.fields.get("tool_state"), dict) else {}
    return outcomes.judge(payload.tool, payload.command, state)


def transcripts(payload: Payload) -> list[Path]:
    return places.usual_places()
