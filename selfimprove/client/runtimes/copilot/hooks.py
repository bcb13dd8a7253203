"""Copilot CLI's hook payloads and replies.

No payload has its call's id, and the transcript lags too far behind to look it up. So a hook only
brings the lesson, and the scan captures the failure.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict, mcp_tool
from selfimprove.client.git import repos
from selfimprove.client.hooks.payload import Fields, HookEvent, Payload, text_field
from selfimprove.client.runtimes import hook_format
from selfimprove.client.runtimes.copilot import outcomes, places

EVENTS = hook_format.EVENTS | {
    "PostToolUse": HookEvent.AFTER_CALL,
    "PostToolUseFailure": HookEvent.AFTER_CALL,
}
NOT_TYPED = ("<system_notification>", "<system_reminder>", "<skill-context", "<reminder>")
_OUR_HOOK = "--runtime copilot"


def recognises(fields: Fields) -> bool:
    path = text_field(fields, "transcript_path") or text_field(fields, "transcriptPath")
    return "timestamp" in fields and (not path or path.endswith("events.jsonl"))


def parse(fields: Fields) -> Payload:
    gives_way = places.REPO_HOOK_VARIABLE in os.environ and _has_our_hooks(places.user_folder())
    return _parse({} if gives_way else fields)


def parse_borrowed(fields: Fields) -> Payload:
    """Answer through a repo's Claude Code hook, unless one of Copilot CLI's own does."""
    above = repos.folders_up_to_top(text_field(fields, "cwd"))
    folders = [places.user_folder(), *(Path(it, places.REPO_FOLDER) for it in above)]
    return _parse({} if any(map(_has_our_hooks, folders)) else fields)


def judge(payload: Payload) -> Verdict:
    if error := text_field(payload.fields, "error"):
        return outcomes.judge_error(error)
    result = found if isinstance(found := payload.fields.get("tool_result"), dict) else {}
    text = text_field(result, "text_result_for_llm")
    if result.get("result_type") != "success":
        return outcomes.judge_error(text, text_field(result, "result_type"))
    if payload.tool == "read_bash" and outcomes.judge_command("", text).exit_code:
        return Verdict(Outcome.PENDING)  # only the scan knows the job's command
    if payload.is_shell:
        return outcomes.judge_command(payload.command, text)
    return Verdict(Outcome.SUCCESS, text)


def transcripts(payload: Payload) -> list[Path]:
    return [transcript] if (transcript := payload.transcript()) else []


def context_reply(payload: Payload, text: str) -> Fields:
    return {"additionalContext": text}


def denial_reply(payload: Payload, reason: str) -> Fields:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _parse(fields: Fields) -> Payload:
    event = fields.get("hook_event_name") or ("SubagentStart" if "agentName" in fields else "")
    # A subagent's payloads name it as the session.
    names = ("parent_agent_id", "session_id", "sessionId")
    session = next(filter(None, (text_field(fields, name) for name in names)), "")
    usual = str(places.transcript(session)) if re.fullmatch(r"[\w-]+", session) else ""
    tool, arguments = outcomes.translate(text_field(fields, "tool_name"), fields.get("tool_input"))
    translated = {
        "hook_event_name": event,
        "session_id": session,
        "transcript_path": text_field(fields, "transcript_path") or usual,
        "tool_name": _with_server(tool, text_field(fields, "cwd")),
        "tool_input": arguments,
    }
    payload = hook_format.parse("copilot", fields | translated, EVENTS, NOT_TYPED)
    if payload.event is HookEvent.TURN_END and payload.context:
        payload.event = HookEvent.OTHER
    if payload.tool:
        payload.make_up_call_id()
        payload.chosen_at = lambda: text_field(fields, "timestamp")  # one for a reply's calls
    return payload


def _with_server(tool: str, cwd: str) -> str:
    """Split an MCP tool's `server-tool`, by the configured servers or else at the last hyphen."""
    if "-" not in tool:
        return tool
    files = [places.user_folder() / "mcp-config.json"]
    for folder in repos.folders_up_to_top(cwd):
        files += [Path(folder, ".mcp.json"), Path(folder, places.REPO_FOLDER, "mcp.json")]
    servers: list[str] = []
    for file in files:
        with suppress(OSError, ValueError, LookupError, TypeError):
            names = json.loads(file.read_bytes())["mcpServers"]
            servers += [name for name in names if tool.startswith(f"{name}-")]
    server = max(servers, key=len, default=tool.rpartition("-")[0])
    return mcp_tool(server, tool[len(server) + 1 :])


def _has_our_hooks(folder: Path) -> bool:
    try:
        return _OUR_HOOK in (folder / places.HOOKS_FILE).read_text(errors="replace")
    except OSError:
        return False
