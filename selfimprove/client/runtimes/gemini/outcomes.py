"""Name Gemini CLI's tools, and judge their results."""

import json
import re
from contextlib import suppress

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit, mcp_tool, text_of
from selfimprove.core import own_text, shell

_WRAPPED = r"(?s)<untrusted_context[^>\n]*>\n(.*)\n</untrusted_context>"
# These lines end a command's result. The exit code is there only if it is not 0.
_FOOTER_LINE = r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)"
_OLD_HEADER = r"(?s)\ACommand: .*?\nDirectory: [^\n]*\n(?=Output: )"
_CUT_HEADER = r"\AOutput too large\.[^\n]*\n"
_REFUSED = (
    r"Tool execution (?:blocked|denied by policy)|Agent execution stopped"
    r"|Tool execution for .* (?:denied by policy|requires user confirmation)"
)
_REJECTED = r"\[Operation Cancelled\].*User (?:denied|did not allow)"
_ABORTED = r"\[Operation Cancelled\]|(?:Operation|Command) (?:was )?cancelled by user"
_MCP_ERROR = (
    r"(?s)MCP tool '[^']*' reported tool error for function call: .*? with response: (\[.*)"
)


def tool_name(name: str) -> str:
    """Spell an MCP tool as other runtimes do. Gemini CLI's own rules split it at this place too."""
    parts = re.fullmatch(r"mcp_([^_]+)_(.+)", name)
    return mcp_tool(parts[1], parts[2]) if parts else name


def without_hook_context(text: str) -> str:
    """Remove what hooks added. Gemini CLI escapes the tags of our own block inside it."""
    first, *others = text.split("<hook_context>")
    return (first + "".join(it.split("</hook_context>", 1)[-1] for it in others)).strip()


def judge(tool: str, command: str, output: str, error: str) -> Verdict:
    if error:
        return _judge_error(error)
    text = re.sub(_CUT_HEADER, "", without_hook_context(output))
    text = wrapped[1] if (wrapped := re.fullmatch(_WRAPPED, text)) else text
    return _judge_command(command, text) if shell.is_shell(tool) else Verdict(Outcome.SUCCESS, text)


def _judge_error(error: str) -> Verdict:
    for pattern, outcome in (
        (_REFUSED, Outcome.REFUSED),
        (_REJECTED, Outcome.REJECTED),
        (_ABORTED, Outcome.ABORTED),
    ):
        if re.match(pattern, error):
            return Verdict(outcome, error)
    error = own_text.strip(error).strip()
    if envelope := re.fullmatch(_MCP_ERROR, error):  # it repeats the call's arguments
        error = "The MCP tool reported an error."
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            response = json.loads(envelope[1])[0]["functionResponse"]["response"]
            error = text_of(response.get("error", response)["content"])
    return Verdict(Outcome.FAILURE, error)


def _judge_command(command: str, text: str) -> Verdict:
    if text.startswith(("Command moved to background", "Command is running in background")):
        return Verdict(Outcome.PENDING)
    if re.match(_ABORTED, text):
        return Verdict(Outcome.ABORTED)
    if text.startswith("Command was automatically cancelled"):
        return Verdict(Outcome.FAILURE, text)
    lines = re.sub(_OLD_HEADER, "", text).split("\n")
    footer: dict[str, str] = {}
    while lines and (line := re.fullmatch(_FOOTER_LINE, lines[-1])) and line[1] not in footer:
        footer[line[1]] = line[2]
        lines.pop()
    output = "\n".join(lines).removesuffix("\nError: (none)")
    if not (footer or output.startswith("Output: ")):
        return Verdict(Outcome.UNKNOWN, output)
    output = "" if output == "Output: (empty)" else output.removeprefix("Output: ")
    if footer.get("Signal", "0") not in ("0", "(none)"):
        return Verdict(Outcome.ABORTED, output)
    code = re.fullmatch(r"-?\d{1,10}", footer.get("Exit Code", "0"))
    return judge_exit(command, output, int(code[0]) if code else None)
