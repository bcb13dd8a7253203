"""Refuse a guard that is malformed, could never match, or would stop nearly everything."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from selfimprove.core import limits, shell
from selfimprove.core.guards import commands, paths
from selfimprove.core.guards.fields import NAMES, TURN_END, Action, Guard, lines

_ABOUT_A_COMMAND = ("command", "message", "staged", "unquoted")
_ABOUT_A_CALL = (*_ABOUT_A_COMMAND, "edits", "reads", "writes", "tool")
_COMMANDS = ("command", "unless_ran")
_PATHS = ("edits", "reads", "staged", "companion")
_CONDITIONS = ("branch", "unless_ran", "companion", "writes", "command", "staged")
_EVERYDAY_TOOLS = ("apply_patch", "edit", "read", "write")
# Each field, and those that it cannot be checked together with.
_CLASHES = {
    "writes": (*_ABOUT_A_COMMAND, "reads", "companion"),
    "reads": ("edits", "staged", "message", "companion"),
    "when": (*_ABOUT_A_COMMAND, "reads", "writes", "tool", "without", "folder"),
}
# Each field, and those of which it needs one.
_NEEDS = {
    "arguments": ("tool",),
    "companion": ("edits", "staged", "command", "when"),
    "unless_installed": ("command",),
    "when": ("unless_ran", "companion"),
    "without": (*_ABOUT_A_COMMAND, "reads", "tool"),
}


# Other tools' ways to write a pattern, which would be taken here and then never match.
_FOREIGN = (
    (_COMMANDS, r"^\$ ", "starts with a prompt. Leave out the `$`"),
    (_COMMANDS, r"^\w+\(.*\)$|^git [\w-]+:\*$", "is a permission rule. Write the command's words"),
    (_COMMANDS, r"(?<=\w)\.[*+] ?-", "is a regular expression. Write the command's words"),
    (_COMMANDS, r" [\u2013\u2014]\w", "has a long dash. Type `--` or `-`"),
    (_COMMANDS, r" (?:\.\.\.|\u2026)$", "ends in dots. Leave them out: further words always match"),
    ((*_PATHS, "branch"), r", |\{[^{}]*,[^{}]*}", "is a list. Put each item on its own line"),
    (_PATHS, r"\w\\(?:\w|\*\*)", "has a `\\`. Separate folders with `/`"),
    (("branch",), r"^refs/|[\s^~:\\]", "is not a branch's name. Write one such as `main`"),
)  # fmt: skip


class InvalidGuard(ValueError):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.field = field  # empty if the fault is in no one field


def validate(data: Mapping[str, Any]) -> Guard:
    """Build a guard from what somebody sent. Keys that are not a guard's fields are ignored."""
    guard = Guard.from_dict({name: _text(name, data.get(name)) for name in NAMES})
    if guard.action not in list(Action):
        raise InvalidGuard("action", "The action is `remind` or `block`.")
    if guard.when not in ("", TURN_END):
        raise InvalidGuard("when", f"`when` is `{TURN_END}`, or empty to check before the call.")
    if guard.edits and guard.companion and not _has(guard, *_ABOUT_A_COMMAND):
        guard = replace(guard, when=TURN_END)  # one of the two files has to be edited first
    if not _has(guard, *_ABOUT_A_CALL, "when"):
        raise InvalidGuard(
            "", "This guard would stop every call. Name a command, a file, a tool or some words."
        )
    _check_combination(guard)
    _check_notation(guard)
    for name in _COMMANDS:
        for line in lines(getattr(guard, name)):
            _check_command(name, line)
    for name in _PATHS:
        _check_paths(name, guard)
    _check_words(guard)
    return guard


def _text(name: str, value: object) -> str:
    """Return a field's value as text, or refuse it if it is malformed or too long."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    if not isinstance(value, str | None):
        raise InvalidGuard(name, f"`{name}` has to be text.")
    if len(value or "") > limits.GUARD_FIELD_LENGTH:
        raise InvalidGuard(name, f"`{name}` is over {limits.GUARD_FIELD_LENGTH} characters long.")
    text = "\n".join(re.sub(r"^`([^`]+)`$", r"\1", it) for it in lines(value or ""))
    if re.search("[\x00-\x08\x0b-\x1f\ud800-\udfff]", text):
        raise InvalidGuard(name, f"`{name}` holds a control character.")
    return text


def _has(guard: Guard, *names: str) -> bool:
    """Say whether any of these fields is set."""
    return any(getattr(guard, name) for name in names)


def _check_combination(guard: Guard) -> None:
    for name, others in _CLASHES.items():
        for other in others:
            if _has(guard, name) and _has(guard, other):
                reason = f"`{name}` and `{other}` never hold for the same call. Make two guards."
                raise InvalidGuard(other, reason)
    for name, others in _NEEDS.items():
        if _has(guard, name) and not _has(guard, *others):
            raise InvalidGuard(name, f"`{name}` needs {' or '.join(f'`{it}`' for it in others)}.")
    if guard.command and guard.edits and not _has(guard, "companion", "unless_ran"):
        raise InvalidGuard(
            "edits", "A guard stops either a command or an edit. Make two guards to stop both."
        )


def _check_notation(guard: Guard) -> None:
    for names, notation, reason in _FOREIGN:
        for name in names:
            for line in lines(getattr(guard, name)):
                if re.search(notation, shell.outside_quotes(line) if name in _COMMANDS else line):
                    raise InvalidGuard(name, f"`{line}` {reason}.")


def _check_command(name: str, line: str) -> None:
    if re.search(r"[;&|<>`]|\$\(", shell.outside_quotes(line)):
        raise InvalidGuard(name, f"`{line}` is more than one command. Put each on its own line.")
    try:
        program = commands.parse(line).program
    except ValueError:
        raise InvalidGuard(name, f"`{line}` has a quote that is not closed.") from None
    if re.search(r"^\^|\\[sbdw]|(?<=\w)\s?\.[*+]\s?(?=[\w-]{2})\S+\$$|\(\?", line):
        raise InvalidGuard(name, f"`{line}` is a regular expression. Write the command's words.")
    if _literal_length(program) < (2 if re.search(r"[*?\[]", program) else 1):
        raise InvalidGuard(name, f"`{line}` would match every command. Start with a program.")
    if program.startswith("-") or "=" in program:
        raise InvalidGuard(name, f"`{line}` does not start with a program.")


def _check_paths(name: str, guard: Guard) -> None:
    patterns = getattr(guard, name)
    if not patterns:
        return
    try:
        paths.compiled(patterns)
    except (ValueError, re.error):
        raise InvalidGuard(name, f"`{name}` is not a pattern as in .gitignore.") from None
    chosen = [it for it in lines(patterns) if not it.startswith(("!", "#"))]
    if not chosen or any(".." in it.split("/") for it in chosen):
        raise InvalidGuard(name, f"`{name}` matches no file. Give paths from the repo's top.")
    if any(it.count("*") > limits.GUARD_WILDCARDS for it in chosen):
        raise InvalidGuard(name, f"A pattern may have {limits.GUARD_WILDCARDS} `*` at most.")
    is_narrowed = _has(guard, *(it for it in _CONDITIONS if it != name))
    for pattern in chosen:
        is_specific = _literal_length(pattern) or re.search(r"\.\[\w+]", pattern)  # `*.[ch]`
        if not is_specific and (name == "companion" or not is_narrowed):
            raise InvalidGuard(name, f"`{pattern}` would match every file. Name some, or a folder.")


def _check_words(guard: Guard) -> None:
    for name in ("writes", "message"):
        for line in lines(getattr(guard, name)):
            if re.fullmatch(r"[\s*]*[A-Za-z0-9.]?[\s*]*", line):
                raise InvalidGuard(name, f"`{line}` would match nearly any text. Give a word.")
            if line.strip("*").count("*") > 2:
                raise InvalidGuard(name, f"`{line}` may have two `*` inside it at most.")
    is_narrowed = _has(guard, "arguments", *(it for it in _ABOUT_A_CALL if it != "tool"))
    for line in lines(guard.tool):
        is_everyday = shell.is_shell(line) or line.lower() in _EVERYDAY_TOOLS
        if not _literal_length(line.removeprefix("mcp")) or (is_everyday and not is_narrowed):
            raise InvalidGuard("tool", f"`{line}` would stop nearly all work. Narrow it down.")
    if any(re.fullmatch(r"\^?[\w-]?", line) for line in lines(guard.unquoted)):
        raise InvalidGuard("unquoted", "`unquoted` would match nearly every command.")
    if any(line.startswith("=") for line in lines(guard.arguments)):
        raise InvalidGuard("arguments", "Write each argument as `name` or `name=value`.")


def _literal_length(glob: str) -> int:
    """Count a glob's letters and digits outside its `[...]` classes."""
    return sum(map(str.isalnum, re.sub(r"(?<!\\)\[[^]]*]", "", glob)))
