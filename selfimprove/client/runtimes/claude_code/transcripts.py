"""Claude Code's session files."""

import re
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict, text_of
from selfimprove.client.runtimes.claude_code.outcomes import judge_error
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.readers import Reader, folder_from
from selfimprove.client.transcripts.records import Record, blocks, mapping, string
from selfimprove.client.transcripts.steps import Journal

# A file may open with these, or hold nothing else.
_BOOKKEEPING = (
    "agent-name", "ai-title", "attachment", "custom-title", "file-history-snapshot", "last-prompt",
    "permission-mode", "progress", "queue-operation", "summary", "system",
)  # fmt: skip
_MARKS = ("sessionId", "leafUuid", "messageId")
_INTERRUPTION = "[Request interrupted by user"
_NOT_TYPED = (
    "<bash-", "<command-", "<local-command-", "<task-notification>", "<teammate-message",
    "<user-prompt-submit-hook>", "Caveat: The messages below", "Stop hook feedback:",
    "Implement the following plan:", "This session is being continued from",
)  # fmt: skip
_ADDED_CONTEXT = re.compile(r"<(ide_\w+|system[-_]\w+)>.*?(?:</\1>|\Z)", re.DOTALL)
_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# A reason that speaks of "the user" is Claude Code's own.
_OBJECTION = re.compile(
    r"(?:the user said:|reason for the rejection:)\s*+(?!The user )(.+?)(?:\n\nNote: The user|\Z)",
    re.DOTALL,
)


def recognises(record: Record) -> bool:
    if record.get("type") in ("assistant", "user"):
        return "content" in mapping(record.get("message"))
    return record.get("type") in _BOOKKEEPING and any(mark in record for mark in _MARKS)


def read(record: Record, conversation: Conversation) -> None:
    kind = record.get("type")
    if kind not in ("assistant", "user", "attachment", "system"):
        return
    agent = "subagent" if record.get("isSidechain") else "main"
    conversation.locate(session=record.get("sessionId"), cwd=record.get("cwd"), agent=agent)
    content = blocks(mapping(record.get("message")).get("content"))
    if conversation.journal:
        _describe_step(record, conversation.journal)
    if kind == "system":
        if record.get("subtype") == "compact_boundary":
            conversation.compacted()
    elif kind == "assistant":
        _read_reply(content, conversation)
    elif kind == "attachment":
        attachment = mapping(record.get("attachment"))
        if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
            _read_prompt(record, blocks(attachment.get("prompt")), conversation)
    elif results := [block for block in content if block.get("type") == "tool_result"]:
        for result in results:
            _read_result(result, record, conversation)
    else:
        _read_prompt(record, content, conversation)


def _describe_step(record: Record, journal: Journal) -> None:
    is_subagent = record.get("isSidechain")
    journal.context = (string(record.get("agentId")) or "subagent") if is_subagent else ""
    journal.branch = string(record.get("gitBranch"))
    is_typed = record.get("promptSource") in ("typed", "queued")
    journal.scripted = string(record.get("entrypoint")).startswith("sdk") and not is_typed
    if record.get("type") == "assistant":
        journal.reply_id = string(mapping(record.get("message")).get("id"))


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
    if result.get("is_error"):
        verdict = judge_error(call.tool, call.command, text)
    elif details.get("backgroundTaskId") or details.get("interrupted"):
        verdict = Verdict(Outcome.PENDING)
    elif details.get("returnCodeInterpretation"):
        verdict = Verdict(Outcome.BENIGN)
    else:
        verdict = Verdict(Outcome.SUCCESS, text)
    conversation.finished(call, verdict)
    if verdict.outcome is Outcome.REJECTED and (objection := _OBJECTION.search(verdict.output)):
        conversation.objected(call, objection[1], string(record.get("uuid")))


def _read_prompt(record: Record, content: list[Record], conversation: Conversation) -> None:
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
        typed = sender == "human" and not text.startswith(_NOT_TYPED)
        conversation.prompted(text if typed else "", string(record.get("uuid")))


def usual_places() -> list[Path]:
    return [folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]


READER = Reader(("claude-code",), recognises, read, usual_places)
