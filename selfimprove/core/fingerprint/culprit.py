"""Tell which program of a command line failed."""

import re
from itertools import pairwise

from selfimprove.core import shell

# What these programs print when they fail. One that printed none of it is the last to be suspected.
_TELLTALES = {
    name: re.compile(pattern, re.MULTILINE)
    for name, pattern in {
        "cargo": r"^error(?:\[E\d+\]|: could not compile)",
        "curl": r"^curl: ",
        "git": r"^(?:fatal|hint): |^! \[|^CONFLICT ",
        "make": r"^make(?:\[\d+\])?: \*\*\*",
        "node": r"^Node\.js v|\(node:internal/",
        "npm": r"^npm (?:error|ERR!)",
        "pip": r"^ERROR: ",
        "python": r'^Traceback \(|^File ".*", line \d',
    }.items()
}
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_SCRIPT = re.compile(r"\S+\.\w{1,3}")
_NESTED = frozenset({"aws", "az", "gcloud", "gh", "glab"})
_OPTIONS_WITH_VALUES = frozenset({"-C", "-c", "-f", "-n", "--filter", "--prefix"})
_INTERPRETERS = frozenset({"bash", "node", "perl", "python", "ruby", "sh", "zsh"})


def suspects(tool: str, command: str) -> list[list[str]] | None:
    """Return the invocations that may have failed, or None if the tool runs no command line.

    The tool may be a shell, be left out, or be named after the program itself.
    """
    calls = [_past_python(call) for call in shell.invocations(command)]
    if not tool or shell.is_shell(tool):
        return calls
    named = [call for call in calls if call[0] == tool]
    return named or ([[tool]] if tool in _TELLTALES else None)


def blame(calls: list[list[str]], line: str, lines: list[str]) -> list[str]:
    """Return the invocation most likely to have printed this error line."""
    signer = line.removeprefix("shell: ").partition(":")[0]
    calls = [call for call in calls if call[0] == signer] or shell.principals(calls)
    names = {call[0] for call in calls}
    if len(names) > 1:
        output = "\n".join(lines)
        betrayed = {name for name in names & _TELLTALES.keys() if _TELLTALES[name].search(output)}
        names = betrayed or names - _TELLTALES.keys() or {calls[-1][0]}
    return next((call for call in calls if call[0] in names), [""])


def action(call: list[str]) -> str:
    """Return the program with its subcommand or script: "git push", "npm run build"."""
    if call[0] in _INTERPRETERS and call[1:] and _SCRIPT.fullmatch(call[1]):
        return f"{call[0]} {call[1].rpartition('/')[2]}"
    if call[0] in shell.UTILITIES or call[0] in _INTERPRETERS:
        return call[0]
    operands = [
        word
        for before, word in pairwise(call)
        if not word.startswith("-") and before not in _OPTIONS_WITH_VALUES
    ]
    subcommand = operands[: 2 if operands[:1] == ["run"] else 1]
    return " ".join([call[0], *filter(_SUBCOMMAND.fullmatch, subcommand)])


def subcommands(call: list[str]) -> list[str]:
    """Return the program with its script, or with all its subcommands: gh, pr, view."""
    words = action(call).split()
    is_nested = call[0] in _NESTED and len(words) == 2 and words[1] != "api" and words == call[:2]
    return words + list(filter(_SUBCOMMAND.fullmatch, call[2:3] if is_nested else []))


def is_inline_script(call: list[str]) -> bool:
    """Tell whether an interpreter runs code that was written into the command line."""
    return call[0] in _INTERPRETERS and call[1:2] in ([], ["-"], ["-c"], ["-e"], ["-p"])


def _past_python(call: list[str]) -> list[str]:
    """Drop a leading `python -m` from an invocation."""
    return call[2:] if call[:2] == ["python", "-m"] and call[2:] else call
