"""Codex's hook payloads and replies."""

import time
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {
    "PostToolUse": HookEvent.AFTER_CALL,
    "Interrupt": HookEvent.TURN_END,  # an interrupted turn has no `Stop`
}
_HEAD_BYTES = 4096
NOT_TYPED = ("<environment_context>", "<heartbeat>", "<subagent_notification>", "Automation: ")


def recognises(fields: Fields) -> bool:
    """Say whether a payload could only be Codex's."""
    transcript = text_field(fields, "transcript_path").rpartition("/")[2]
    has_bare_output = isinstance(fields.get("tool_response"), str) and "is_error" not in fields
    return "turn_id" in fields or transcript.startswith("rollout-") or has_bare_output


def parse(fields: Fields) -> Payload:
    return hook_format.parse("codex", fields, _EVENTS, NOT_TYPED)


def judge(payload: Payload) -> Verdict:
    """Return the output alone, as Codex does not tell a hook whether the call failed."""
    return Verdict(Outcome.UNKNOWN, text_field(payload.fields, "tool_response"))


def transcripts(payload: Payload) -> list[Path]:
    """List the session's rollout and its subagents', which name it in their first record."""
    if not (transcript := payload.transcript()):
        return []
    days = {transcript.parent}
    if len(transcript.parents) > 3:  # a long session starts subagents on later days
        days.add(transcript.parents[3] / time.strftime("%Y/%m/%d"))
    others = (path for day in days for path in day.glob("rollout-*.jsonl") if path != transcript)
    return [transcript, *(path for path in others if _is_subagent_of(path, payload.session))]


def _is_subagent_of(rollout: Path, session: str) -> bool:
    try:
        with rollout.open("rb") as file:
            head = file.readline(_HEAD_BYTES).decode(errors="replace")
    except OSError:
        return False
    return '"subagent"' in head and f'"{session}"' in head
