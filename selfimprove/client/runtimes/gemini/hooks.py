"""Gemini CLI's hook payloads and replies."""

import json
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from selfimprove.client.capture.outcomes import Verdict, text_of
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.gemini import outcomes

EVENTS = {
    "SessionStart": HookEvent.SESSION_START,
    "BeforeAgent": HookEvent.PROMPT,
    "BeforeTool": HookEvent.BEFORE_CALL,
    "AfterTool": HookEvent.AFTER_CALL,
    "AfterAgent": HookEvent.TURN_END,
    "SessionEnd": HookEvent.TURN_END,
}
NOT_TYPED = (
    "<session_context>", "<loaded_context>", "<state_snapshot>", "System: ", "[System: ",
    "Please continue.", "This is the Gemini CLI.", "I ran the following shell command:",
)  # fmt: skip
_ATTACHED = "--- Content from referenced files ---"


def recognises(fields: Fields) -> bool:
    event = text_field(fields, "hook_event_name")
    return event in EVENTS and event not in hook_format.EVENTS


def parse(fields: Fields) -> Payload:
    translated = {
        "prompt": typed_words(text_field(fields, "prompt")),
        "tool_name": outcomes.tool_name(text_field(fields, "tool_name")),
    }
    payload = hook_format.parse("gemini", fields | translated, EVENTS, ())
    if payload.event in (HookEvent.BEFORE_CALL, HookEvent.AFTER_CALL):
        _identify_call(payload, text_field(fields, "tool_name"))
    return payload


def typed_words(text: str) -> str:
    """Keep what a person typed of a prompt, without hooks' context and attached files."""
    words = outcomes.without_hook_context(text).partition(_ATTACHED)[0].strip()
    return "" if words.startswith(NOT_TYPED) else words


def judge(payload: Payload) -> Verdict:
    output = text_of(_response(payload).get("llmContent"))
    return outcomes.judge(payload.tool, payload.command, output, _error(payload))


def transcripts(payload: Payload) -> list[Path]:
    """List the session's file, and the folder of its subagents' files."""
    if not (transcript := payload.transcript()):
        return []
    subagents = transcript.parent / payload.session
    has_subagents = payload.session.replace("-", "").isalnum() and subagents.is_dir()
    return [transcript, subagents] if has_subagents else [transcript]


def context_reply(payload: Payload, text: str) -> Fields:
    """Add the text. A failed tool shows the model only its error, so that is replaced instead."""
    if error := _error(payload):
        return denial_reply(payload, f"{error}\n\n{text}")
    return hook_format.context_reply(payload, text)


def denial_reply(payload: Payload, reason: str) -> Fields:
    return {"decision": "deny", "reason": reason}


def _response(payload: Payload) -> Fields:
    return found if isinstance(found := payload.fields.get("tool_response"), dict) else {}


def _error(payload: Payload) -> str:
    error = _response(payload).get("error")
    return text_field(error, "message") if isinstance(error, dict) else ""


def _identify_call(payload: Payload, name: str) -> None:
    """Find the call's id, agent and time, which only the transcripts have."""
    places = transcripts(payload)
    subagents = [file for folder in places[1:] for file in folder.glob("*.jsonl")]
    for file in [*places[:1], *subagents]:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            reply = _latest_reply(file)
            for call in reply["toolCalls"]:
                if "result" not in call and (call["name"], call["args"]) == (
                    name,
                    payload.arguments,
                ):
                    chosen_at = datetime.fromisoformat(reply["timestamp"]).isoformat()
                    payload.call_id, payload.chosen_at = str(call["id"]), partial(str, chosen_at)
                    if file in subagents:
                        payload.agent, payload.context = "subagent", file.stem
                    return
    payload.make_up_call_id()


def _latest_reply(transcript: Path) -> Fields:
    replies = (line for line in reversed(hook_format.tail(transcript)) if b'"toolCalls"' in line)
    reply: Fields = json.loads(next(replies, b"{}"))
    return reply
