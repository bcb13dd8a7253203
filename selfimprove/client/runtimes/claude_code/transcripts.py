"""Claude Code's session files."""

import re
from contextlib import suppress
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict, text_of
from selfimprove.client.runtimes.claude_code.outcomes import judge_error, judge_job
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.readers import Reader, folder_from
from selfimprove.client.transcripts.records import Record, blocks, mapping, string
from selfimprove.client.transcripts.steps import Journal
from selfimprove.core import limits
from selfimprove.core.corrections import is_relayed

# A file may open with these, or hold nothing else.
_BOOKKEEPING = (
    "agent-name", "ai-title", "api-request", "api-request-blob", "api-request-route",
    "api-request-shape", "atis-latch", "attachment", "call-started", "cost-state", "custom-title",
    "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "progress",
    "queue-operation", "summary", "system", "tools-used",
)  # fmt: skip
_BLOCKS = (
    "document", "image", "redacted_thinking", "server_tool_use", "text", "thinking", "tool_result",
    "tool_use", "web_search_tool_result",
)  # fmt: skip
_MARKS = ("sessionId", "leafUuid", "messageId")
_INTERRUPTION = "[Request interrupted by user"
_NOT_TYPED = (
    "<bash-", "<command-", "<local-command-", "<task-notification>", "<teammate-message",
    "<user-prompt-submit-hook>", "Caveat: The messages below", "Stop hook feedback:",
    "Implement the following plan:", "This session is being continued from",
)  # fmt: skip
_ADDED_CONTEXT = re.compile(r"<(ide_\w+|system[-_]\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_NOTIFICATION = "<task-notification>"
_NOTIFICATION_FIELD = re.compile(r"^<(task-id|output-file|status|summary)>(.*)</\1>$", re.MULTILINE)
_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# A reason that speaks of "the user" is Claude Code's own.
_OBJECTION = re.compile(
    r"(?:the user said:|reason for the rejection:)\s*+(?!The user )(.+?)(?:\n\nNote: The user|\Z)",
    re.DOTALL,
)


def recognises(record: Record) -> bool:
    """Say whether Claude Code wrote this record."""
    if record.get("type") in ("assistant", "user"):
        return "content" in mapping(record.get("message"))
    return record.get("type") in _BOOKKEEPING and any(mark in record for mark in _MARKS)


def read(record: Record, conversation: Conversation) -> None:
    """Pass what one record says on to the conversation."""
    kind = record.get("type")
    if kind not in ("assistant", "user", "attachment", "system"):
        if kind not in _BOOKKEEPING:
            conversation.not_understood(record, kind)
        return
    agent = "subagent" if record.get("isSidechain") else "main"
    context = (string(record.get("agentId")) or agent) if record.get("isSidechain") else ""
    conversation.locate(
        session=record.get("sessionId"), cwd=record.get("cwd"), agent=agent, context=context
    )
    message = mapping(record.get("message"))
    content = blocks(message.get("content"))
    _note_unknown(content, conversation)
    if conversation.journal:
        _describe_step(record, conversation.journal)
    if kind == "system":
        if record.get("subtype") == "compact_boundary":
            conversation.compacted()
    elif kind == "assistant":
        conversation.replying(string(message.get("id")))
        _read_reply(content, conversation)
    elif kind == "attachment":
        _read_queued(record, conversation)
    elif results := [block for block in content if block.get("type") == "tool_result"]:
        for result in results:
            _read_result(result, record, conversation)
    else:
        _read_prompt(record, content, conversation)


def _note_unknown(content: list[Record], conversation: Conversation) -> None:
    for block in content:
        if block.get("type") not in _BLOCKS:
            conversation.not_understood(block, block.get("type"))


def _describe_step(record: Record, journal: Journal) -> None:
    """Note a record's branch, its reply's id, and whether a script sent it."""
    journal.branch = string(record.get("gitBranch"))
    if record.get("type") == "assistant":
        journal.reply_id = string(mapping(record.get("message")).get("id"))
    else:
        is_typed = record.get("promptSource") in ("typed", "queued")
        journal.scripted = string(record.get("entrypoint")).startswith("sdk") and not is_typed


def _read_queued(record: Record, conversation: Conversation) -> None:
    """Read a message that arrived in the middle of a turn."""
    if (attachment := mapping(record.get("attachment"))).get("type") != "queued_command":
        return
    if attachment.get("commandMode") == "prompt":
        _read_prompt(record, blocks(attachment.get("prompt")), conversation)
    else:
        _read_notification(text_of(attachment.get("prompt")), conversation)


def _read_reply(content: list[Record], conversation: Conversation) -> None:
    for block in content:
        if block.get("type") == "tool_use":
            conversation.called(block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "text":
            conversation.replied()


def _read_result(result: Record, record: Record, conversation: Conversation) -> None:
    if not (call := conversation.answered(result.get("tool_use_id"))):
        return
    text, details = text_of(result.get("content")), mapping(record.get("toolUseResult"))
    if job := string(details.get("backgroundTaskId")):
        conversation.backgrounded(call, job)
        return
    if task := mapping(details.get("task")):
        _read_task(task, conversation)
    if result.get("is_error"):
        verdict = judge_error(call.tool, call.command, text)
        if record.get("toolDenialKind") and verdict.outcome is not Outcome.REJECTED:
            verdict = Verdict(Outcome.REFUSED, verdict.output)
    elif details.get("interrupted"):
        verdict = Verdict(Outcome.PENDING)
    elif details.get("returnCodeInterpretation"):
        verdict = Verdict(Outcome.BENIGN)
    else:
        verdict = Verdict(Outcome.SUCCESS, text)
    if conversation.journal:
        conversation.journal.is_invalid = text.startswith("<tool_use_error>")
    conversation.finished(call, verdict)
    if verdict.outcome is Outcome.REJECTED and (objection := _OBJECTION.search(verdict.output)):
        conversation.objected(call, objection[1], string(record.get("uuid")))


def _read_task(task: Record, conversation: Conversation) -> None:
    """Read what a poll says of a background command."""
    call = conversation.job(string(task.get("task_id")))
    if call and type(exit_code := task.get("exitCode")) is int:
        conversation.finished(call, judge_job(call.command, string(task.get("output")), exit_code))


def _read_notification(text: str, conversation: Conversation) -> None:
    """Read the end of a background command. Its output is in a file, while that lasts."""
    for notice in text.split(_NOTIFICATION)[1:] if text.startswith(_NOTIFICATION) else []:
        fields = dict(reversed(_NOTIFICATION_FIELD.findall(notice)))
        if not (call := conversation.job(fields.get("task-id", ""))):
            continue
        if fields.get("status") == "completed":
            conversation.finished(call, Verdict(Outcome.PENDING))  # what it printed is not known
        elif code := re.search(r"failed with exit code (\d{1,3})\Z", fields.get("summary", "")):
            output = _job_output(Path(fields.get("output-file", "")), call.job)
            output = output or f"Background command {code[0]}"
            conversation.finished(call, judge_job(call.command, output, int(code[1])))
        elif "status" in fields:
            conversation.finished(call, Verdict(Outcome.ABORTED))


def _job_output(path: Path, job: str) -> str:
    """Read the end of a background command's output file, or return ""."""
    with suppress(OSError, ValueError):
        if path.name == f"{job}.output" and path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                start = file.seek(max(0, path.stat().st_size - limits.HELD_LENGTH))
                text = file.read(limits.HELD_LENGTH).decode(errors="replace")
            return (text.partition("\n")[2] if start else text).strip()  # half a secret is missed
    return ""


def _read_prompt(record: Record, content: list[Record], conversation: Conversation) -> None:
    _read_notification(text_of(content), conversation)
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("isSidechain"):
        return
    text = _ADDED_CONTEXT.sub("", text_of(content)).strip()
    if text.startswith(_INTERRUPTION):
        conversation.interrupted()
        if not (text := text.partition("]")[2]):
            return
    sender = mapping(record.get("origin")).get("kind", "human")
    if sender == "human" and text.startswith("<command-") and (words := _ARGUMENTS.search(text)):
        conversation.commanded(words[1], string(record.get("uuid")))
    else:
        typed = sender == "human" and not (text.startswith(_NOT_TYPED) or is_relayed(text))
        conversation.prompted(text if typed else "", string(record.get("uuid")))


def usual_places() -> list[Path]:
    """List the folder in which Claude Code keeps its transcripts."""
    return [folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]


READER = Reader(("claude-code",), recognises, read, usual_places)
