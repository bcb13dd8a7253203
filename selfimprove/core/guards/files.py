"""The files that shell commands and patches read, make or edit."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selfimprove.core.guards import tools
from selfimprove.core.shell_syntax import Command, resolve

_READERS = frozenset({
    ".", "base64", "bat", "cat", "cd", "cut", "diff", "file", "find", "head", "less", "ls", "more",
    "nl", "od", "sort", "source", "stat", "strings", "tac", "tail", "tree", "uniq", "wc", "xxd",
})  # fmt: skip
# Their first operand is a pattern or a script.
_FILTERS = frozenset({"awk", "egrep", "fgrep", "grep", "jq", "rg", "sed", "yq"})
_PRINTERS = ("echo", "printf")


class Edit(NamedTuple):
    path: str  # absolute
    new: str = ""  # the text that it writes
    old: str = ""  # the text that this replaces


def absolute(cwd: str, path: str) -> str:
    """Resolve a path that no shell reads, so that `$` in it means nothing."""
    return posixpath.normpath(path if path.startswith("~/") else posixpath.join(cwd, path))


def patched(patch: str, cwd: str) -> Iterator[Edit]:
    """List the edits in a patch in `apply_patch`'s format."""
    _, *parts = re.split(tools.PATCHED_FILE, patch)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        rows = body.split("\n")
        new, old = ("\n".join(row[1:] for row in rows if row[:1] == sign) for sign in "+-")
        yield Edit(absolute(cwd, path.strip()), new, old)


def edited_by(commands: Sequence[Command]) -> Iterator[Edit]:
    """List the edits made by hand. A generator's or formatter's output is none."""
    piped: str | None = None
    for command in commands:
        text = _typed_text(command, piped)
        if command.program == "apply_patch" and command.folder:
            yield from patched("\n".join([command.stdin, *command.invocation[1:]]), command.folder)
        elif _edits_in_place(command):
            script, *names = operands(command) or [""]
            old, new = [*script.split(script[1:2] or "/"), "", ""][1:3]
            yield from (Edit(path, new, old) for path in _resolved(command, names))
        elif text is not None:
            names = command.outputs + (operands(command) if command.program == "tee" else [])
            paths = _resolved(command, names)
            yield from (Edit(path, text) for path in paths if not path.startswith("/dev/"))
        piped = None if command.outputs else text


def read_by(command: Command) -> list[str]:
    """List the paths that a file tool such as `cat`, `grep` or `cd` is pointed at."""
    if command.program in _FILTERS:
        return _resolved(command, operands(command)[1:])
    return named_by(command) if command.program in _READERS else []


def named_by(command: Command) -> list[str]:
    """List every word of a command that could be a path, as one."""
    values = [word.partition("=")[2] for word in command.invocation if word.startswith("--")]
    program = [word for word in command.invocation[:1] if "/" in word]
    return _resolved(command, [*program, *operands(command), *values])


def may_create(command: Command) -> bool:
    """Tell whether files may exist after a command that did not before."""
    only_looks = command.program in _READERS | _FILTERS or command.program in (*_PRINTERS, "pwd")
    return not only_looks or any(not path.startswith("/dev/") for path in command.outputs)


def operands(command: Command) -> list[str]:
    """List the arguments that are no options, nor the numbers that options take."""
    words = command.invocation
    return [
        word
        for before, word in itertools.pairwise(words)
        if word and word[0] != "-" and not (before.startswith("-") and word.isdigit())
    ]


def _typed_text(command: Command, piped: str | None) -> str | None:
    """Return the literal text that `echo`, `cat` or the like passes on, or None."""
    if command.program in _PRINTERS:
        return " ".join(command.invocation[1:])
    if command.program == "tee" or (command.program == "cat" and not operands(command)):
        return command.stdin or piped
    return None


def _edits_in_place(command: Command) -> bool:
    flags = (re.match(r"-[Enpr0]*i|--in-place", word) for word in command.invocation)
    return command.program in ("sed", "gsed", "perl") and any(flags)


def _resolved(command: Command, names: list[str]) -> list[str]:
    """Make these paths absolute from the command's folder, where that can be told."""
    return [path for name in names if name and (path := resolve(command.folder, name))]
