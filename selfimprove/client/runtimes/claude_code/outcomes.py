"""Judge the results of Claude Code's tools."""

import re

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit
from selfimprove.core import shell
from selfimprove.core.refusals import is_refusal

_REJECTION = r"The user doesn't want to (?:proceed|take this action)|User rejected"
_ABORT = (
    r"\[Request interrupted by user|Interrupted by user|Cancelled: |Sibling tool call errored"
    r"|Tool permission request failed|The operation was aborted(?! due to timeout)"
)
# After an exit code comes the program's own text, unless it is one of these whole phrases.
_EXACT_REJECTION = r"The user doesn't want to (?:proceed with this tool use|take this action)"
_EXACT_ABORT = r"\[Request interrupted by user(?: for tool use)?\]|Interrupted by user\Z"
_KILLED = (137, 143, 144)


def judge_job(command: str, output: str, exit_code: int) -> Verdict:
    """Judge a background command that ended. One that a signal stopped is no mistake."""
    if exit_code in _KILLED:
        return Verdict(Outcome.ABORTED)
    return judge_exit(command, output, exit_code)


def judge_error(tool: str, command: str, text: str) -> Verdict:
    """Judge a result that Claude Code flagged as an error."""
    output = text.partition("<system-reminder>")[0].strip()
    refused_by_runtime = output.startswith("<tool_use_error>")
    output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    exit_code = None
    if header := re.match(r"(?:Error: )?Exit code (-?\d{1,10})\b\s*", output):
        output, exit_code = output[header.end() :], int(header[1])
    if re.match(_EXACT_REJECTION if header else _REJECTION, output):
        return Verdict(Outcome.REJECTED, output)
    if not header and is_refusal(output):  # a hook's payload has no `toolDenialKind`
        return Verdict(Outcome.REFUSED, output)
    if re.match(_EXACT_ABORT if header else _ABORT, output):
        return Verdict(Outcome.ABORTED, output)
    if shell.is_shell(tool) and not refused_by_runtime:
        # Early versions write "Error" for a command that printed nothing.
        return judge_exit(command, "" if output == "Error" else output, exit_code)
    return Verdict(Outcome.FAILURE, output, exit_code)
