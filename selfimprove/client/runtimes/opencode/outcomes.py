"""Name OpenCode's tools, and judge their results."""

import re
from collections.abc import Mapping

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit, mcp_tool, text_of
from selfimprove.core import own_text, shell

_BUILT_IN = ("apply_patch", "plan_enter", "plan_exit", "list_mcp_", "read_mcp_")
_NOTE = r"\n*<(?:shell|bash)_metadata>\n(.*)\n</(?:shell|bash)_metadata>\Z"
_REFUSED = "The user has specified a rule which prevents you"
_REJECTED = ("The user rejected permission", "The user dismissed this question")
_ABORTED = (
    r"Tool execution (?:aborted|was interrupted)|(?:The operation was a|A)borted\.?\Z|Cancelled\Z"
)


def tool_name(name: str) -> str:
    """Spell an MCP tool as other runtimes do. OpenCode records only `server_tool`."""
    server, _, tool = name.partition("_")
    return mcp_tool(server, tool) if tool and not name.startswith(_BUILT_IN) else name


def judge(tool: str, command: str, state: Mapping[str, object]) -> Verdict:
    """Judge a call by its state: `{status, output, metadata}` or `{status, error}`."""
    metadata = found if isinstance(found := state.get("metadata"), dict) else {}
    if state.get("status") == "error":
        error = text_of(state.get("error")).removeprefix("Error: ")
        return Verdict(Outcome.ABORTED) if metadata.get("interrupted") else _judge_error(error)
    if state.get("status") != "completed":
        return Verdict(Outcome.PENDING)
    output = own_text.strip(text_of(state.get("output"))).strip()
    if tool == "invalid":  # stands in for a call to no tool, or with arguments that are no JSON
        return Verdict(Outcome.FAILURE, output.partition(" Available tools: ")[0])
    if not shell.is_shell(tool):
        return Verdict(Outcome.SUCCESS, output)
    if type(exit_code := metadata.get("exit")) is int:
        return judge_exit(command, "" if output == "(no output)" else output, exit_code)
    if (note := re.search(_NOTE, output)) and "timeout" in note[1]:
        return Verdict(Outcome.FAILURE, f"{output[: note.start()]}\n{note[1]}")
    return Verdict(Outcome.ABORTED if "exit" in metadata else Outcome.UNKNOWN, output)


def _judge_error(error: str) -> Verdict:
    if error.startswith(_REJECTED):
        return Verdict(Outcome.REJECTED, error)
    if error.startswith(_REFUSED) or own_text.is_refusal(error):
        return Verdict(Outcome.REFUSED, error)
    return Verdict(Outcome.ABORTED if re.match(_ABORTED, error) else Outcome.FAILURE, error)
