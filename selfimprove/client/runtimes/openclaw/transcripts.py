"""The sessions of pi, and of OpenClaw, which is built on it and writes the same records."""

import re
from dataclasses import replace
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, is_own_tool, text_of
from selfimprove.client.runtimes.openclaw import database
from selfimprove.client.runtimes.openclaw.hooks import NOT_TYPED, is_from_group
from selfimprove.client.runtimes.openclaw.outcomes import judge
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.database import is_database
from selfimprove.client.transcripts.findings import Call, Origin
from selfimprove.client.transcripts.readers import Reader, folder_from
from selfimprove.client.transcripts.records import Record, blocks, mapping, string
from selfimprove.client.transcripts.steps import seconds

PI = "pi"  # until the file's place or one of its records shows OpenClaw
OPENCLAW = "openclaw"

_OPENCLAW_TOOLS = ("exec", "process", "tool_call", "web_fetch", "memory_search", "sessions_spawn")
_OPENCLAW_RECORDS = ("openclaw", "model-snapshot")
_BOOKKEEPING = (
    "branch_summary", "custom", "custom_message", "label", "model_change", "session_info",
    "thinking_level_change",
)  # fmt: skip
_OTHER_ROLES = ("bashExecution", "branchSummary", "compactionSummary", "custom", "system")
_WRAPPER = "tool_call"  # the call inside it, if it gets that far, has a record of its own
_SCRIPT = "code_mode_exec"  # OpenClaw's name for an `exec` of JavaScript, which wraps calls too
_RELAYED = "SECURITY NOTICE"  # comes with whatever a wrapper passes on from an MCP server
_ADDED_CONTEXT = re.compile(
    r"""(?:\s*+(?:
        [A-Z][^\n]{0,80}(?:\(untrusted[^\n)]*\):|:\ ?⟦openclaw:ctx⟧)\s*```.*?```
      | (?:Conversation\ info|Sender|Thread\ starter|Forwarded\ message\ context
           |Reply\ target\ of\ current\ user\ message):\s*```.*?```
      | System(?:\ \(untrusted\))?:[^\n]*
      | \[(?:\w+\ )[^\]\n]{0,200}?\d{4}-\d\d-\d\d[\ T]\d\d:\d\d[^\]\n]*\]
    ))*+\s*""",
    re.VERBOSE | re.DOTALL,
)


def recognises(record: Record) -> bool:
    """Say whether pi or OpenClaw wrote this record."""
    if record.get("type") == "session":
        return "id" in record and "timestamp" in record
    return record.get("type") == "message" and "role" in mapping(record.get("message"))


def read(record: Record, conversation: Conversation) -> None:
    """Pass what one record says on to the conversation."""
    match record.get("type"):
        case "message" if not _is_copy(conversation):
            _read_message(mapping(record.get("message")), string(record.get("id")), conversation)
        case "session":
            conversation.locate(session=record.get("id"), cwd=record.get("cwd"))
            if record.get("parentSession"):
                conversation.origin = replace(conversation.origin, forked_at=conversation.time)
            if record.get("version") == 4 or ".openclaw" in conversation.origin.cwd:
                _note_openclaw(conversation)
        case "compaction":
            conversation.compacted()
        case "custom" if string(record.get("customType")).startswith(_OPENCLAW_RECORDS):
            _note_openclaw(conversation)
        case kind if kind not in _BOOKKEEPING:
            conversation.not_understood(record, kind)


def _is_copy(conversation: Conversation) -> bool:
    """Check for a message that a fork took over from its parent, where it is counted."""
    forked_at = conversation.origin.forked_at
    return bool(forked_at and conversation.time) and seconds(conversation.time) < seconds(forked_at)


def _note_openclaw(conversation: Conversation) -> None:
    """Mark the conversation as OpenClaw's rather than pi's."""
    if conversation.origin.runtime != OPENCLAW:
        conversation.origin = replace(conversation.origin, runtime=OPENCLAW)


def _read_message(message: Record, message_id: str, conversation: Conversation) -> None:
    match message.get("role"):
        case "assistant":
            _read_reply(message, conversation)
        case "toolResult" if _is_from_wrapper(message):
            _read_wrapper_result(message, conversation)
        case "toolResult":
            tool = string(message.get("toolName"))
            if call := conversation.answered(message.get("toolCallId"), tool):
                _read_result(call, message, message.get("isError") is True, conversation)
        case "user":
            conversation.prompted(_typed_words(message), message_id)
        case "custom" if message.get("customType") == "openclaw.nested-tool.v1":
            _note_openclaw(conversation)
            inner = mapping(message.get("details"))
            conversation.unwrapped(string(inner.get("parentToolCallId")))
            call_id, name = inner.get("toolCallId"), inner.get("toolName")
            if call := conversation.called(call_id, name, inner.get("input")):
                result = mapping(inner.get("result"))
                _read_result(call, result, inner.get("isError") is True, conversation)
        case role if role not in _OTHER_ROLES:
            conversation.not_understood(message, role)


def _read_reply(message: Record, conversation: Conversation) -> None:
    conversation.replying()
    for block in blocks(message.get("content")):
        if block.get("type") == "toolCall":
            if block.get("name") in _OPENCLAW_TOOLS:
                _note_openclaw(conversation)
            _read_call(block, conversation)
        elif block.get("text"):
            conversation.replied()
        elif block.get("type") not in ("image", "text", "thinking"):
            conversation.not_understood(block, block.get("type"))
    if message.get("stopReason") == "aborted":
        conversation.interrupted()


def _read_call(block: Record, conversation: Conversation) -> None:
    call_id, tool, arguments = block.get("id"), block.get("name"), mapping(block.get("arguments"))
    if tool == _WRAPPER:
        if not is_own_tool(target := string(arguments.get("id"))):
            conversation.wrapped(call_id, _WRAPPER, target)
    elif tool == "exec" and "code" in arguments:
        conversation.wrapped(call_id, _SCRIPT, "")  # its code may hold a file's contents
    elif not (tool == "wait" and "runId" in arguments):  # which only lets a script go on
        conversation.called(call_id, tool, block.get("arguments"))


def _is_from_wrapper(result: Record) -> bool:
    has_telemetry = "telemetry" in mapping(result.get("details"))
    tool = result.get("toolName")
    return tool == _WRAPPER or (has_telemetry and tool in ("exec", "wait"))


def _read_wrapper_result(result: Record, conversation: Conversation) -> None:
    """Count a wrapper's result only if it failed by itself, as for a tool that it cannot find."""
    if call := conversation.answered(result.get("toolCallId")):
        verdict = judge(call.tool, call.command, result, result.get("isError") is True)
        if verdict.outcome is Outcome.FAILURE and _RELAYED not in verdict.output:
            conversation.finished(call, verdict)
        else:
            conversation.unwrapped(call.id)


def _read_result(call: Call, result: Record, is_error: bool, conversation: Conversation) -> None:
    verdict = judge(call.tool, call.command, result, is_error)
    details = mapping(result.get("details"))
    job = string(details.get("sessionId"))
    is_poll, is_running = call.tool == "process", verdict.outcome is Outcome.PENDING
    if job and is_running and not is_poll:
        conversation.backgrounded(call, job)
    elif job and is_poll and not is_running:
        if started := conversation.polled(call, job):
            verdict = judge(started.tool, started.command, result, is_error)
            # A poll's text leaves out what earlier polls have shown.
            verdict = verdict._replace(output=string(details.get("aggregated")) or verdict.output)
            conversation.finished(started, verdict)
    else:
        conversation.finished(call, verdict)


def _typed_words(message: Record) -> str:
    """What the owner typed, without the channel's labels; nothing if another sent the message."""
    is_owner = mapping(message.get("__openclaw")).get("senderIsOwner")
    if is_owner is False or (not is_owner and is_from_group(text_of(message.get("content")))):
        return ""
    if mapping(message.get("provenance")).get("kind", "external_user") != "external_user":
        return ""
    text = _ADDED_CONTEXT.sub("", text_of(message.get("content")), count=1)
    return "" if text.startswith(NOT_TYPED) or "HEARTBEAT_OK" in text else text


def usual_places() -> list[Path]:
    """List the folders in which OpenClaw and pi keep their sessions."""
    state = folder_from("OPENCLAW_HOME", Path.home()) / ".openclaw"
    return [
        folder_from("OPENCLAW_STATE_DIR", state) / "agents",
        folder_from("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent") / "sessions",
    ]


def origin_from_path(path: Path, origin: Origin) -> Origin:
    """Tell OpenClaw's sessions from pi's, and name their agent, by where they are kept."""
    match path.absolute().parts:
        case [*_, "agents", agent, "sessions" | "agent", _]:
            return replace(origin, agent=agent)
    return origin if is_database(path) else replace(origin, runtime=PI)


READER = Reader(
    (OPENCLAW, PI),
    recognises,
    read,
    usual_places,
    origin_from_path,
    database_name="openclaw-agent.sqlite",
    database_logs=database.sessions,
)
