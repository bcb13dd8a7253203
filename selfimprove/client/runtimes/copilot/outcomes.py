"""Name Copilot CLI's tools, and judge their results."""

import re

from selfimprove.client.capture.outcomes import Outcome, Verdict, judge_exit
from selfimprove.core.guards import tools

SHELL = "Bash"
# It gives hooks Claude Code's names for these, and keeps its own in the transcript.
_HOOK_NAMES = {
    "ask_user": "AskUserQuestion", "bash": SHELL, "create": "Write", "edit": "Edit", "glob": "Glob",
    "grep": "Grep", "rg": "Grep", "str_replace_editor": "Edit", "task": "Agent",
    "update_todo": "TodoWrite", "view": "Read", "web_fetch": "WebFetch", "web_search": "WebSearch",
}  # fmt: skip
_GUIDANCE = r'\n\nTool "[^"\n]*" (?:succeeded|failed)\. Additional guidance from '
_EXIT = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>"
_RUNNING = r"<command (?:started in .*|with )(?:shellId|sessionId): ([^\s>]+).*>"
_CUT_HEADER = r"\AOutput too large to read at once[^\n]*\n[^\n]*\n+Preview[^\n]*\n"
_REFUSED = r"Denied by \w+ hook|Permission (?:to run this tool was )?denied (?:due|and|because)"


def translate(tool: str, arguments: object) -> tuple[str, object]:
    """Give a call one name for hooks and scans, and its file under the usual argument."""
    name = _HOOK_NAMES.get(tool, tool)
    if isinstance(arguments, dict) and "path" in arguments and name in ("Edit", "Read", "Write"):
        given = arguments | {"file_path": arguments["path"]}
        only_views = given.pop("command", None) == "view"  # `str_replace_editor` does both
        return "Read" if only_views else name, given
    if name == "Edit" and tools.patch_in(arguments):
        return "apply_patch", arguments
    return name, arguments


def without_guidance(text: str) -> str:
    """Remove what hooks added to a result."""
    return re.split(_GUIDANCE, text, maxsplit=1)[0]


def running_job(text: str) -> str:
    """Return the shell's id if a result says that its command still runs."""
    running = re.fullmatch(_RUNNING, text.rstrip().rpartition("\n")[2])
    return running[1] if running else ""


def judge_command(command: str, text: str, exit_code: object = None) -> Verdict:
    """Judge a command's result, which Copilot CLI calls a success whatever its exit code."""
    output, _, last_line = text.rstrip().rpartition("\n")
    if exited := re.fullmatch(_EXIT, last_line):
        return judge_exit(command, re.sub(_CUT_HEADER, "", output).strip(), int(exited[1]))
    if type(exit_code) is int:
        return judge_exit(command, text, exit_code)
    return Verdict(Outcome.PENDING) if running_job(text) else Verdict(Outcome.UNKNOWN, text)


def judge_error(message: str, code: str = "") -> Verdict:
    if code == "rejected" or message.startswith("The user rejected this tool call"):
        return Verdict(Outcome.REJECTED, message)
    if code == "denied" or re.match(_REFUSED, message):
        return Verdict(Outcome.REFUSED, message)
    if code in ("aborted", "cancelled") or re.match(
        r"(?:The o|O)peration (?:was )?aborted", message
    ):
        return Verdict(Outcome.ABORTED, message)
    return Verdict(Outcome.FAILURE, re.sub(r"\AMCP server '[^']*': ", "", message))
