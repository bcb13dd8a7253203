"""A tool call as a guard sees it, whatever its runtime names the tool and its arguments."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from selfimprove.core import shell_syntax
from selfimprove.core.guards import files, tools
from selfimprove.core.guards.files import Edit
from selfimprove.core.shell import SHELLS, is_shell


@dataclass(frozen=True)
class Call:
    tool: str
    cwd: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    line: str = ""  # the shell line, if it runs one
    tool_edits: tuple[Edit, ...] = ()
    tool_reads: tuple[str, ...] = ()

    @cached_property
    def commands(self) -> tuple[shell_syntax.Command, ...]:
        return shell_syntax.parse(self.line, self.cwd) if self.line else ()

    @cached_property
    def words(self) -> frozenset[str]:
        """Split the line at its spaces, for a test that may spare a parse."""
        return frozenset(self.line.split())

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        """List what the call writes by hand: with an edit tool, a patch, `sed -i` or `>`."""
        return self.tool_edits + tuple(files.edited_by(self.commands))


def shell(line: str, cwd: str) -> Call:
    """Build a call that runs this shell line."""
    return Call("Bash", cwd, {"command": line}, line)


def edit(path: str, cwd: str, text: str = "") -> Call:
    """Build a call that writes this text to a file."""
    return read("Write", {"file_path": path, "content": text}, cwd)


def read(tool: str, arguments: object, cwd: str) -> Call:
    """Translate a runtime's call. Its arguments may be of any shape."""
    given = _as_mapping(arguments)
    if tool == "tool_call" and (inner := _text(given, "id")):  # OpenClaw's wrapper for MCP
        return Call(inner, cwd, _as_mapping(given.get("args")))
    name = tool.lower()
    if name in tools.PATCHERS:
        return Call(tool, cwd, given, tool_edits=tuple(files.patched(tools.patch_in(given), cwd)))
    if is_shell(tool):
        cwd = shell_syntax.resolve(cwd, _text(given, *tools.FOLDER)) or cwd
        return Call(tool, cwd, given, _line(given.get("command") or given.get("cmd")))
    path = (named := _text(given, *tools.PATH)) and files.absolute(cwd, named)
    if path and name in tools.EDITORS:
        return Call(tool, cwd, given, tool_edits=(_edit(path, given),))
    return Call(tool, cwd, given, tool_reads=(path,) if path and name in tools.READERS else ())


def tool_names(tool: str) -> set[str]:
    """Give a tool's names: `server/tool` and `tool` for an MCP tool, however it was spelled."""
    name = re.sub(r"__|\.", "/", tool.lower().removeprefix("mcp__")).replace("-", "_")
    return {name, name.rpartition("/")[2]}


def _as_mapping(arguments: object) -> Mapping[str, Any]:
    """Return a call's arguments as a dict, parsing them if they are JSON text."""
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _text(arguments: Mapping[str, Any], *names: str) -> str:
    """Return the first of these arguments that is a non-empty string, or ""."""
    for name in names:
        if (value := arguments.get(name)) and isinstance(value, str):
            return value
    return ""


def _line(command: object) -> str:
    """Return a command as one shell line, whether it came as text or as a list."""
    match command:
        case str():
            return command
        case [str(program), *_, "-c" | "-lc", str(script)] if program.split("/")[-1] in SHELLS:
            return script
    return shlex.join(tools.strings(command))


def _edit(path: str, arguments: Mapping[str, Any]) -> Edit:
    """Build an edit from a tool's arguments, joining its new and its old texts."""
    several = arguments.get("edits")
    parts = [arguments, *(several if isinstance(several, list) else [])]
    changes = [part for part in parts if isinstance(part, dict)]
    new, old = (
        "\n".join(_text(it, *names) for it in changes) for names in (tools.NEW_TEXT, tools.OLD_TEXT)
    )
    return Edit(path, new, old)
