"""Codex's hook payloads and replies."""

from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format

context_reply = hook_format.context_reply
denial_reply = hook_format.denial_reply

_EVENTS = hook_format.EVENTS | {"PostToolUse": HookEvent.AFTER_CALL}
NOT_TYPED = ("<environment_context>", "<heartbeat>", "<subagent_notification>", "Automation: ")


def recognises(fields: Fields) -> bool:
    transcript = text_field(fields, "transcript_path").rpartition("/")[2]
    has_bare_output = isinstance(fields.get("tool_response"), str) and "is_error" not in fields
    return "turn_id" in fields or transcript.startswith("rollout-") or has_bare_output


def parse(fields: Fields) -> Payload:
    return hook_format.parse("codex", fields, _EVENTS, NOT_TYPED)


def judge(payload: Payload) -> Verdict:
    """Return the output alone, as Codex does not tell a hook whether the call failed."""
    return Verdict(Outcome.UNKNOWN, text_field(payload.fields, "tool_response"))


def transcripts(payload: Payload) -> list[Path]:
    return [transcript] if (transcript := payload.transcript()) else []
