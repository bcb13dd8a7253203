"""Gemini CLI's sessions. It writes a message again, whole, each time one of its calls changes."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from selfimprove.client.capture.outcomes import Outcome, Verdict, text_of
from selfimprove.client.runtimes.gemini import outcomes
from selfimprove.client.runtimes.gemini.hooks import typed_words
from selfimprove.client.runtimes.gemini.places import PROJECT_FILE, usual_places
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.findings import Call, Origin
from selfimprove.client.transcripts.readers import Document, Reader
from selfimprove.client.transcripts.records import Record, blocks, mapping, string

_UPDATES = ("$set", "$patch", "$rewindTo")
_NOTICES = ("info", "warning", "error")


def recognises(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def read(record: Record, conversation: Conversation) -> None:
    match kind := record.get("type"):
        case "gemini":
            _read_reply(record, conversation)
        case "user":
            _read_prompt(record, conversation)
        case "info" if text_of(record.get("content")) == "Request cancelled.":
            conversation.interrupted()
        case None if recognises(record):
            if record.get("kind") != "subagent":
                conversation.locate(session=record["sessionId"])
            elif not conversation.origin.context:
                conversation.locate(agent="subagent", context=string(record["sessionId"]))
        case _ if kind not in _NOTICES and not any(name in record for name in _UPDATES):
            conversation.not_understood(record, kind)


def _read_prompt(record: Record, conversation: Conversation) -> None:
    content = blocks(record.get("content"))
    if conversation.origin.context or any("functionResponse" in part for part in content):
        return
    if "<state_snapshot>" in text_of(content):
        conversation.compacted()
        return
    words = typed_words(text_of(record.get("displayContent") or content))
    # After compaction it writes the latest messages again, under new ids.
    name = f"{zlib.crc32(words.encode(errors='replace')):08x}"
    if words.startswith("/"):
        conversation.commanded(words.partition(" ")[2], name)
    else:
        conversation.prompted(words, name)


def _read_reply(record: Record, conversation: Conversation) -> None:
    conversation.replying(reply_id := string(record.get("id")))
    if conversation.journal:
        conversation.journal.reply_id = reply_id
    if text_of(record.get("content")):
        conversation.replied()
    calls = blocks(record.get("toolCalls"))
    for made in calls:
        if conversation.is_new_in_reply(made.get("id")):
            tool = outcomes.tool_name(name) if (name := string(made.get("name"))) else None
            conversation.called(made.get("id"), tool, made.get("args"))
    for made in calls:
        has_ended = made.get("result") or made.get("status") == "cancelled"
        if has_ended and (call := conversation.answered(made.get("id"))):
            conversation.time = string(made.get("timestamp")) or conversation.time
            conversation.finished(call, _judge(call, made))


def _judge(call: Call, made: Record) -> Verdict:
    part = next(iter(blocks(made.get("result"))), {})
    response = mapping(mapping(part.get("functionResponse")).get("response"))
    output, error = string(response.get("output")), string(response.get("error"))
    verdict = outcomes.judge(call.tool, call.command, output, error)
    if made.get("status") == "cancelled" and verdict.outcome is not Outcome.REJECTED:
        return Verdict(Outcome.ABORTED)
    return verdict


def origin_from_path(path: Path, origin: Origin) -> Origin:
    """Read the project's folder, and a subagent's session, from where the file is kept."""
    chats = path.absolute().parent
    if chats.parent.name == "chats":
        origin = replace(origin, session=chats.name, agent="subagent", context=origin.session)
        chats = chats.parent
    with suppress(OSError, ValueError):
        cwd = (chats.parent / PROJECT_FILE).read_text(encoding="utf-8").strip()
        origin = replace(origin, cwd=cwd, first_cwd=cwd)
    return origin


def _document_records(session: Record) -> Iterator[Record]:
    """List the records of an older version's session, which is one JSON object."""
    yield {name: value for name, value in session.items() if name != "messages"}
    yield from blocks(session.get("messages"))


READER = Reader(
    ("gemini",),
    recognises,
    read,
    usual_places,
    origin_from_path,
    document=Document(rb'\{\s*\n\s*"sessionId":\s*"[^"]*",\s*"projectHash"', _document_records),
)
