"""Codex's rollouts.

An output has no error flag, only a header to parse. Some versions also write a structured event
for the call; whichever comes first settles the call.
"""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from selfimprove.client.capture.events import describe
from selfimprove.client.capture.outcomes import Outcome, Verdict, text_of
from selfimprove.client.runtimes.codex.hooks import NOT_TYPED
from selfimprove.client.runtimes.codex.outcomes import (
    ABORT,
    judge_command,
    judge_output,
    split_header,
)
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.findings import Call
from selfimprove.client.transcripts.readers import Reader, folder_from
from selfimprove.client.transcripts.records import Record, mapping, parse, string
from selfimprove.client.transcripts.steps import seconds
from selfimprove.core import shell
from selfimprove.core.repos import normalise

_KINDS = ("session_meta", "turn_context", "response_item", "event_msg")
# The kinds of record, response and event that add nothing to what is read.
_BOOKKEEPING = (
    "additional_tools", "agent_reasoning", "agent_reasoning_raw_content", "CollabAgentToolCall",
    "compaction", "context_compacted", "ContextCompaction", "error", "ghost_snapshot",
    "item_started", "message", "Plan", "reasoning", "Reasoning", "task_complete", "task_started",
    "thread_settings_applied", "token_count", "token_usage_record", "tool_search_call",
    "tool_search_output", "web_search_call", "web_search_end", "WebSearch", "world_state",
    # Of these, only some are read.
    "CommandExecution", "exec_command_end", "turn_aborted",
)  # fmt: skip
_POLLS = ("write_stdin", "wait")
_WITH_HEADER = ("exec_command", "shell_command")
_FROM_A_SCRIPT = "exec-"
_KILLED = (-1, 137, 143)  # as a job is by `kill`, and by Codex when it exits
_FAILED_PATCH = re.compile(r"\s*(?:Error: )?apply_patch (?:verification )?failed")
_RUNNING = re.compile(r"^(?:Process|Script) running(?: with \w+ ID (\S+))?", re.MULTILINE)
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)


def recognises(record: Record) -> bool:
    """Say whether Codex wrote this record."""
    return record.get("type") in _KINDS and isinstance(record.get("payload"), dict)


def read(record: Record, conversation: Conversation) -> None:
    """Pass what one record says on to the conversation."""
    payload = mapping(record.get("payload"))
    match record.get("type"):
        case "response_item":
            _read_response(payload, conversation)
        case "event_msg":
            _read_event(payload, conversation)
        case "turn_context":
            conversation.locate(cwd=payload.get("cwd"))
        case "session_meta" if conversation.origin.first_cwd:  # a fork's copy of its parent's
            parent, now = string(payload.get("id")), conversation.time
            conversation.origin = replace(conversation.origin, id_scope=parent, forked_at=now)
        case "session_meta":
            _read_start(payload, conversation)
            if journal := conversation.journal:
                journal.branch = string(mapping(payload.get("git")).get("branch"))
                journal.scripted = payload.get("source") in ("exec", "mcp")
        case "compacted":
            conversation.compacted()
        case kind if kind not in _BOOKKEEPING:
            conversation.not_understood(record, kind)


def _read_start(meta: Record, conversation: Conversation) -> None:
    """Read whose rollout this is. A subagent's belongs to its parent's session, as in a hook."""
    own, source = string(meta.get("id")), mapping(meta.get("source"))
    conversation.locate(session=own, cwd=meta.get("cwd"))
    remote = normalise(string(mapping(meta.get("git")).get("repository_url")))
    conversation.origin = replace(conversation.origin, remote=remote)
    if "subagent" in source:
        spawn = mapping(mapping(source["subagent"]).get("thread_spawn"))
        sessions = map(string, (meta.get("session_id"), spawn.get("parent_thread_id")))
        parent = next((session for session in sessions if session not in ("", own)), own)
        conversation.locate(session=parent, agent="subagent", context=own)
        conversation.origin = replace(conversation.origin, id_scope=own)


def _read_response(item: Record, conversation: Conversation) -> None:
    call_id = item.get("call_id")
    if string(item.get("type")).endswith("_call"):
        conversation.replying("until its first output")
    match item.get("type"):
        case "function_call":
            arguments = mapping(parse(string(item.get("arguments"))))
            tool = _tool_name(item)
            if tool in _POLLS:  # known by their job, since what is typed into one may be a password
                arguments = {"command": str(arguments.get("session_id", arguments.get("cell_id")))}
            conversation.called(call_id, tool, arguments)
        case "custom_tool_call":
            conversation.called(call_id, item.get("name"), item.get("input"))
        case "local_shell_call":
            conversation.called(call_id, "local_shell", item.get("action"))
        case "function_call_output" | "custom_tool_call_output":
            if call := conversation.answered(call_id):
                _read_output(call, text_of(item.get("output")), conversation)
            conversation.awaited()
        case "message" if item.get("role") == "assistant":
            conversation.replied()
        case kind if kind not in _BOOKKEEPING:
            conversation.not_understood(item, kind)


def _tool_name(item: Record) -> str:
    namespace, name = string(item.get("namespace")), string(item.get("name"))
    return f"{namespace.removesuffix('__')}__{name}" if namespace.startswith("mcp__") else name


def _read_output(call: Call, text: str, conversation: Conversation) -> None:
    header, body = split_header(text)
    if running := _RUNNING.search(header):
        if call.tool in _POLLS:
            conversation.finished(call, Verdict(Outcome.PENDING))
            conversation.printed(call.command, body)
        else:
            conversation.backgrounded(call, running[1] or call.id)
            conversation.printed(call.job, body)
    elif call.tool in _POLLS and header and not ABORT.match(text):
        if started := conversation.polled(call, call.command):
            conversation.finished(started, judge_output(_command(started), text, started.printed))
    else:
        verdict = judge_output(_command(call), text, call.printed)
        if call.tool in _WITH_HEADER and not header and verdict == (Outcome.SUCCESS, text, None):
            verdict = Verdict(Outcome.UNKNOWN, text)
        if call.tool == "exec" and _FAILED_PATCH.match(verdict.output):
            # The script holds the patch's contents, which no event may.
            files = describe("apply_patch", call.command.replace("\\n", "\n"))
            call = replace(call, tool="apply_patch", command=files)
        conversation.finished(call, verdict)


def _command(call: Call) -> str:
    """Return a shell call's command line, or "" for another tool."""
    return call.command if shell.is_shell(call.tool) else ""


def _read_event(event: Record, conversation: Conversation) -> None:
    event = mapping(event.get("item")) if event.get("type") == "item_completed" else event
    call_id = event.get("call_id", event.get("id"))
    match event.get("type"):
        case "user_message" | "UserMessage":
            _read_prompt(text_of(event.get("message", event.get("content"))), conversation)
        case "agent_message" | "AgentMessage":
            conversation.replied()
        case "turn_aborted" if event.get("reason", "interrupted") == "interrupted":
            conversation.interrupted()
        case "exec_command_end" | "CommandExecution" if event.get("source") != "user_shell":
            _read_command_end(call_id, event, conversation)
        case "patch_apply_end" | "FileChange":
            if call := conversation.answered(call_id, "apply_patch"):
                conversation.finished(call, _judge_patch(event))
        case "mcp_tool_call_end" | "McpToolCall":
            _read_mcp_end(call_id, event, conversation)
        case kind if kind not in _BOOKKEEPING:
            conversation.not_understood(event, kind)


def _read_prompt(text: str, conversation: Conversation) -> None:
    origin = conversation.origin
    # A fork stamps its copies anew, all at once. Their originals are in the parent's rollout.
    is_copy = origin.forked_at and seconds(conversation.time) - seconds(origin.forked_at) < 1
    typed = origin.agent == "main" and not (is_copy or text.startswith(NOT_TYPED))
    conversation.prompted(_REQUEST.split(text)[-1] if typed else "")


def _command_call(call_id: object, event: Record, conversation: Conversation) -> Call | None:
    """Find the call of a command that ended. One that a script made has no record but this."""
    cwd = string(event.get("cwd"))
    arguments = event | {"cwd": unquote(cwd[7:]) if cwd.startswith("file://") else cwd}
    if string(call_id).startswith(_FROM_A_SCRIPT):
        return conversation.called(call_id, "exec_command", arguments)
    return conversation.answered(call_id, "exec_command", arguments)


def _read_command_end(call_id: object, event: Record, conversation: Conversation) -> None:
    is_awaited = conversation.is_waiting()  # a script's job is known by nothing else
    if not (call := _command_call(call_id, event, conversation)):
        return
    if event.get("status") == "declined":
        conversation.finished(call, Verdict(Outcome.REJECTED))
    elif event.get("exit_code") in _KILLED and (call.job or not is_awaited):
        conversation.finished(call, Verdict(Outcome.ABORTED))
    elif type(exit_code := event.get("exit_code")) is int:
        output = string(event.get("aggregated_output")) or _streams(event) or call.printed
        conversation.finished(call, judge_command(_command(call), output, exit_code))


def _judge_patch(event: Record) -> Verdict:
    if event.get("status") == "declined":
        return Verdict(Outcome.REJECTED)
    failed = event.get("success") is False or event.get("status") == "failed"
    return Verdict(Outcome.FAILURE if failed else Outcome.SUCCESS, _streams(event))


def _read_mcp_end(call_id: object, event: Record, conversation: Conversation) -> None:
    invocation = mapping(event.get("invocation")) or event
    tool = f"mcp__{string(invocation.get('server'))}__{string(invocation.get('tool'))}"
    if not (call := conversation.answered(call_id, tool, invocation.get("arguments"))):
        return
    answer = mapping(event.get("result"))
    result = mapping(answer.get("Ok")) or answer
    error = string(answer.get("Err")) or string(mapping(event.get("error")).get("message"))
    if error.startswith(("user cancelled", "user rejected")):
        outcome = Outcome.REJECTED
    elif error or result.get("isError") or event.get("status") == "failed":
        outcome = Outcome.FAILURE
    else:
        outcome = Outcome.SUCCESS
    conversation.finished(call, Verdict(outcome, error or text_of(result.get("content"))))


def _streams(event: Record) -> str:
    """Join an event's stdout and stderr."""
    return f"{string(event.get('stdout'))}\n{string(event.get('stderr'))}".strip()


def usual_places() -> list[Path]:
    """List the folders in which Codex keeps its rollouts."""
    home = folder_from("CODEX_HOME", Path.home() / ".codex")
    return [home / "sessions", home / "archived_sessions"]


READER = Reader(("codex",), recognises, read, usual_places)
