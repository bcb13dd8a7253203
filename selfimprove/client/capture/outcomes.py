"""What a tool's result amounts to. No runtime's error flag is enough to tell.

Hooks and scans share these rules. Patterns are left to `re`'s cache rather than compiled here,
because a hook pays for every import and needs few of them.
"""

import re
from enum import StrEnum
from typing import NamedTuple

from selfimprove.core import shell


class Outcome(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    BENIGN = "benign"  # a question answered with "no", such as grep finding nothing
    REJECTED = "rejected"  # a person refused the call
    REFUSED = "refused"  # a hook or a permission rule did
    ABORTED = "aborted"  # interrupted, killed or cancelled
    PENDING = "pending"  # still running
    UNKNOWN = "unknown"  # the runtime gives a hook the output, but not whether the call failed


class Verdict(NamedTuple):
    outcome: Outcome
    output: str = ""  # without the runtime's envelope
    exit_code: int | None = None


_OWN_TOOLS = ("mcp__selfimprove__", "selfimprove__")
_INTERRUPTED = 130
_BROKEN_PIPE = 141
_XARGS_CHILD_FAILED = 123

# Commands whose exit code 1 means "no" or "they differ".
_QUESTIONS = frozenset({
    "[", "[[", "ack", "ag", "cmp", "command -v", "diff", "egrep", "fgrep", "findstr",
    "git check-ignore", "git config", "git diff", "git diff-index", "git grep", "git merge-base",
    "git show-ref", "grep", "hash", "lsof", "npm outdated", "pgrep", "pidof", "pkill", "printenv",
    "rg", "self-reflection", "selfimprove self-reflection", "test", "type", "which", "zgrep",
})  # fmt: skip
# With their complaints silenced, these ask whether a file is there.
_LOOKS = frozenset({"cat", "find", "head", "ls", "readlink", "stat", "tail", "wc"})
_COMPLAINT = (
    r"(?im)^(?![-+<> @]|\S+:\d+:).{0,200}?"
    r"(?:\b(?:error|fatal|failed|traceback|usage|denied|invalid|cannot|unrecognized)\b"
    r"|no such file|command not found)"
)


def is_own_tool(tool: str) -> bool:
    """Whether this is one of the product's MCP tools, whose results are never captured."""
    return tool.startswith(_OWN_TOOLS)


def mcp_tool(server: str, tool: str) -> str:
    """Spell an MCP tool as Claude Code and Codex do, so that a failure has one name everywhere."""
    return f"mcp__{server}__{tool}"


def is_benign(command: str, output: str, exit_code: int | None) -> bool:
    """Whether a command's non-zero exit is an answer rather than a mistake."""
    if exit_code == _BROKEN_PIPE:
        return True
    if not (invocations := shell.invocations(command)):
        return False
    if invocations[-1][0] in _LOOKS and re.search(r"2> ?/dev/null\s*\Z", command):
        return not re.search(_COMPLAINT, output)
    if exit_code not in (1, _XARGS_CHILD_FAILED, None):
        return False
    if not output.strip():
        return any(map(_is_question, invocations))
    return _is_question(invocations[-1]) and not re.search(_COMPLAINT, output)


def hides_exit(command: str) -> bool:
    """Whether a command line can end with 0 although its program failed: `seed 2>&1 | tail`."""
    if not re.search(r"[|;\n]", command):
        return False
    calls = shell.invocations(command)
    programs = [call for call in shell.principals(calls) if call[0] not in shell.UTILITIES]
    return bool(programs) and programs[0] is not calls[-1]


def judge_exit(command: str, output: str, exit_code: int | None) -> Verdict:
    """Judge a shell command that ended. With no exit code, it is known to have gone wrong."""
    if exit_code == 0:
        return Verdict(Outcome.SUCCESS, output, exit_code)
    if exit_code == _INTERRUPTED:
        return Verdict(Outcome.ABORTED, output, exit_code)
    outcome = Outcome.BENIGN if is_benign(command, output, exit_code) else Outcome.FAILURE
    return Verdict(outcome, output, exit_code)


def text_of(content: object) -> str:
    """The text of a message or result, which every runtime gives as a string or as blocks."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = [block.get("text") for block in content if isinstance(block, dict)]
    return "\n".join([text for text in texts if isinstance(text, str)])


def _is_question(words: list[str]) -> bool:
    """Say whether the command is one whose exit status answers a question."""
    return words[0] in _QUESTIONS or " ".join(words[:2]) in _QUESTIONS
