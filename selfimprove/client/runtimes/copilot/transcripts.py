"""Copilot CLI's `events.jsonl`, which holds a session and its subagents."""

from selfimprove.client.capture.outcomes import Outcome, Verdict, mcp_tool
from selfimprove.client.runtimes.copilot import outcomes
from selfimprove.client.runtimes.copilot.hooks import NOT_TYPED
from selfimprove.client.runtimes.copilot.places import usual_places
from selfimprove.client.transcripts.conversation import Conversation
from selfimprove.client.transcripts.findings import Call
from selfimprove.client.transcripts.readers import Reader
from selfimprove.client.transcripts.records import Record, blocks, mapping, string
from selfimprove.client.transcripts.steps import Message

_POLL = "read_bash"
_JOB_TOOLS = (_POLL, "write_bash", "stop_bash")
# The beginnings of the known types that hold no call or result.
_OTHERS = (
    "abort", "assistant.fusion", "assistant.reasoning", "assistant.turn_", "external_tool.",
    "hook.", "human_response.", "mcp.", "permission.", "session.", "skill.", "subagent.",
    "system.message", "tool_search.", "tool.execution_start", "tool.user_requested", "user.message",
)  # fmt: skip
_SCRIPTED = "You are running in non-interactive mode"
_FEEDBACK = "User feedback: "


def recognises(record: Record) -> bool:
    return record.get("type") == "session.start" and "sessionId" in mapping(record.get("data"))


def read(record: Record, conversation: Conversation) -> None:
    data = mapping(record.get("data"))
    context = string(record.get("agentId")) or string(data.get("parentToolCallId"))
    conversation.locate(agent="subagent" if context else "main", context=context)
    match kind := string(record.get("type")):
        case "assistant.message":
            _read_reply(data, conversation)
        case "tool.execution_complete":
            if call := conversation.answered(data.get("toolCallId")):
                _read_result(call, data, conversation)
        case "system.notification":
            _read_job_end(mapping(data.get("kind")), conversation)
        case _ if not kind.startswith(_OTHERS):
            conversation.not_understood(record, kind)
        case _ if not context:
            _read_main_agents(kind, data, string(record.get("id")), conversation)


def _read_main_agents(kind: str, data: Record, record_id: str, conversation: Conversation) -> None:
    match kind:
        case "user.message":
            conversation.prompted(_typed_words(data), record_id)
        case "system.message":
            _read_mode(string(data.get("content")), conversation)
        case "abort" if string(data.get("reason")).startswith("user"):
            conversation.interrupted()
        case "session.compaction_complete" | "session.context_cleared":
            if data.get("success") is not False:
                conversation.compacted()
        case "session.start" | "session.resume" | "session.context_changed":
            place = mapping(data.get("context")) or data
            conversation.locate(session=data.get("sessionId"), cwd=place.get("cwd"))
            if conversation.journal:
                conversation.journal.branch = string(place.get("branch"))


def _typed_words(message: Record) -> str:
    text = string(message.get("content"))
    is_sent = message.get("source") not in (None, "user") or message.get("isAutopilotContinuation")
    return "" if is_sent or text.startswith(NOT_TYPED) else text


def _read_mode(system_prompt: str, conversation: Conversation) -> None:
    """Note whether a script runs the session. This record follows the prompt that it is about."""
    if journal := conversation.journal:
        journal.scripted = _SCRIPTED in system_prompt.partition("\n")[0]
        if journal.steps and isinstance(prompt := journal.steps[-1], Message):
            prompt.scripted = journal.scripted


def _read_reply(message: Record, conversation: Conversation) -> None:
    conversation.replying()
    if message.get("content"):
        conversation.replied()
    for request in blocks(message.get("toolRequests")):
        tool, arguments = outcomes.translate(string(request.get("name")), request.get("arguments"))
        if server := string(request.get("mcpServerName")):
            tool = mcp_tool(server, string(request.get("mcpToolName")))
        elif (
            tool in _JOB_TOOLS
        ):  # known by their job, since what is typed into one may be a password
            given = mapping(arguments)
            arguments = {"command": str(given.get("shellId", given.get("sessionId")))}
        conversation.called(request.get("toolCallId"), tool or None, arguments)


def _read_result(call: Call, data: Record, conversation: Conversation) -> None:
    text = outcomes.without_guidance(string(mapping(data.get("result")).get("content")))
    exit_code = mapping(data.get("shellExecution")).get("exitCode")
    if data.get("success") is False:
        _read_error(call, mapping(data.get("error")), conversation)
    elif call.tool == outcomes.SHELL and (job := outcomes.running_job(text)):
        conversation.backgrounded(call, job)
    elif call.tool == outcomes.SHELL:
        conversation.finished(call, outcomes.judge_command(call.command, text, exit_code))
    elif call.tool == _POLL and outcomes.judge_command("", text, exit_code).exit_code is not None:
        if started := conversation.polled(call, call.command):
            conversation.finished(started, outcomes.judge_command(started.command, text, exit_code))
    else:
        conversation.finished(call, Verdict(Outcome.SUCCESS, text))


def _read_error(call: Call, error: Record, conversation: Conversation) -> None:
    verdict = outcomes.judge_error(string(error.get("message")), string(error.get("code")))
    conversation.finished(call, verdict)
    if verdict.outcome is Outcome.REJECTED and (words := verdict.output.partition(_FEEDBACK)[2]):
        conversation.objected(call, words)


def _read_job_end(notice: Record, conversation: Conversation) -> None:
    """Settle a job that ended well. One that failed waits for the poll that has its output."""
    if notice.get("exitCode") == 0 and (call := conversation.job(string(notice.get("shellId")))):
        conversation.finished(call, Verdict(Outcome.SUCCESS, "", 0))


READER = Reader(("copilot",), recognises, read, usual_places)
