"""OpenCode's sessions, from its database or from `opencode export`."""

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.runtimes.opencode import outcomes, places, records
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.readers import Document, Reader
from selfimprove.client.transcripts.records import Record, blocks, mapping, string

_BOOKKEEPING = (
    "agent", "file", "patch", "reasoning", "retry", "snapshot", "step-finish", "step-start",
    "subtask",
)  # fmt: skip
_FEEDBACK = "with the following feedback: "
# Older versions print a line before the JSON, as any version does with `2>&1`.
_EXPORT = rb'(?:Exporting session[^{]*)?\{\s*"info"\s*:\s*\{(?s:.*?)"id"\s*:\s*"ses_'


def read(record: Record, conversation: Conversation) -> None:
    if record.get("type") == records.SESSION:
        _read_session(mapping(record.get("info")), conversation)
    elif not record.get("is_copy"):
        _read_part(mapping(record.get("part")), mapping(record.get("message")), conversation)


def _read_part(part: Record, message: Record, conversation: Conversation) -> None:
    conversation.locate(cwd=mapping(message.get("path")).get("cwd"))
    if is_reply := message.get("role") == "assistant":
        conversation.replying(reply_id := string(message.get("id")))
        if conversation.journal:
            conversation.journal.reply_id = reply_id
    match kind := part.get("type"):
        case "tool":
            _read_call(part, conversation)
        case "text" if is_reply:
            conversation.replied()
        case "text":
            if not (part.get("synthetic") or part.get("ignored") or conversation.origin.context):
                conversation.prompted(string(part.get("text")), string(message.get("id")))
        case "compaction":
            conversation.compacted()
        case _ if kind not in _BOOKKEEPING:
            conversation.not_understood(part, kind)
    if mapping(message.get("error")).get("name") == "MessageAbortedError":
        conversation.interrupted()


def _read_session(info: Record, conversation: Conversation) -> None:
    own, parent = string(info.get("id")), string(info.get("parentID"))
    conversation.locate(session=parent or own, cwd=info.get("directory"))
    if parent:
        conversation.locate(agent="subagent", context=own)
    if conversation.journal:  # `opencode run` has nobody to put a question to
        rules = {
            (str(it.get("permission")), str(it.get("action")))
            for it in blocks(info.get("permission"))
        }
        conversation.journal.scripted = ("question", "deny") in rules


def _read_call(part: Record, conversation: Conversation) -> None:
    state, name = mapping(part.get("state")), string(part.get("tool"))
    tool = outcomes.tool_name(name) or None
    if not (call := conversation.called(part.get("callID"), tool, state.get("input"))):
        return
    conversation.time = records.iso_time(mapping(state.get("time")).get("end")) or conversation.time
    verdict = outcomes.judge(call.tool, call.command, state)
    conversation.finished(call, verdict)
    if verdict.outcome is Outcome.REJECTED and (words := verdict.output.partition(_FEEDBACK)[2]):
        conversation.objected(call, words)


READER = Reader(
    ("opencode",),
    lambda record: False,  # it writes no JSON lines
    read,
    places.usual_places,
    database_name=places.DATABASE,
    database_logs=records.sessions,
    document=Document(_EXPORT, records.of_export),
)
