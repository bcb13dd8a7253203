"""Whether a guard stops a call. Live hooks, tests on history and `replay` all decide here."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from selfimprove.core.guards import calls, commands, files, git, paths, tools
from selfimprove.core.guards.calls import Call
from selfimprove.core.guards.fields import TURN_END, Guard, lines
from selfimprove.core.guards.world import World
from selfimprove.core.shell_syntax import Command

# After one of these, the line may find programs that the machine did not have before it.
_CHANGES_PATH = re.compile(r"(?:source|\.|eval|alias|export|nvm|conda|pyenv) |.*\binstall\b")
_REQUEST_TOOL = re.compile(r"pull_?request|merge_?request|commit|push_files")


def matches(guard: Guard, call: Call, world: World) -> bool:
    """Tell whether a guard's conditions all hold for a call that is about to be made."""
    if guard.when == TURN_END or (guard.tool and not _is_the_tool(guard, call)):
        return False
    if guard.command or guard.message or guard.staged or guard.unquoted:
        return _in_the_line(guard, call, world) or _in_a_request_tool(guard, call, world)
    if guard.edits or guard.writes:
        edited = (it.path for it in call.edits if _is_the_edit(guard, it, world))
        return any(_holds(guard, path, world, call.cwd) for path in edited)
    if guard.reads and call.line:
        return _in_the_line(guard, call, world)
    if any(_has_argument(call.arguments, name) for name in lines(guard.without)):
        return False
    if guard.reads:
        read = _among(guard.reads, call.tool_reads, world)
        return any(_holds(guard, path, world, call.cwd) for path in read)
    return bool(guard.tool) and _holds(guard, call.cwd, world)


def is_owed(guard: Guard, world: World) -> bool:
    """Tell whether the session's edits call for a command or a change that has not come."""
    if guard.when != TURN_END:
        return False
    edited = world.edited()
    for path in _among(guard.edits, edited, world) if guard.edits else edited:
        if _holds(guard, path, world) and not _has_companion(guard, _changed(path, world), world):
            return True
    return False


def count_words(alternatives: str, text: str) -> int:
    """Count a field's words in a text: whole words, in any case, `*` standing for a few more."""
    total = 0
    for line in lines(alternatives):
        body = ".{0,80}?".join(map(re.escape, filter(None, line.split("*"))))
        start, end = (r"\b" if re.match(r"\w", it, re.ASCII) else "" for it in (line[0], line[-1]))
        total += len(re.findall(f"(?a:{start}){body}(?a:{end})", text, re.IGNORECASE))
    return total


def _in_the_line(guard: Guard, call: Call, world: World) -> bool:
    """Say whether any command of the call's line meets the guard."""
    line = call.commands
    return any(
        _is_the_command(guard, command, line[:index], world)
        for index, command in enumerate(line)
        if _may_be_the_command(guard, command)
    )


def _may_be_the_command(guard: Guard, command: Command) -> bool:
    """Check the guard's conditions that a command shows by itself."""
    if guard.unquoted and not any(
        text in f"^{word}" for text in lines(guard.unquoted) for word in command.bare
    ):
        return False
    if guard.staged and git.subcommand(command)[:1] != ("commit",):
        return False
    if (guard.unless_installed or guard.unless_exists) and command.may_fail:
        return False  # it asks whether the thing is there
    if guard.unless_installed and not commands.is_looked_up(guard.unless_installed, command):
        return False
    if guard.command and not commands.has_program(guard.command, command):
        return False
    return not (guard.without and commands.has_any(guard.without, command))


def _is_the_command(
    guard: Guard, command: Command, before: Sequence[Command], world: World
) -> bool:
    """Check the guard's conditions that need the command's folder, branch and files."""
    folder = git.folder(command)
    if folder is None and guard.folder:
        return False
    # A folder that only running the line would tell is taken for the one that the line started in.
    folder = paths.expand(folder or [*before, command][0].folder or "/", world.home)
    branch = _branch(folder, before, world)
    top = world.top(folder) or ""
    if guard.command and not commands.matches(guard.command, command, branch, top):
        return False
    if guard.message and not count_words(guard.message, git.message(command, before)):
        return False
    named = files.named_by(command) if guard.command else files.read_by(command)
    if guard.reads and not _among(guard.reads, named, world):
        return False
    return (
        not _is_settled_earlier(guard, command, before)
        and _holds(guard, folder, world, branch=branch)
        and _has_the_changes(guard, command, before, folder, world)
    )


def _is_settled_earlier(guard: Guard, command: Command, before: Sequence[Command]) -> bool:
    """Tell whether the line itself first runs, makes or installs what the guard misses."""
    if guard.unless_exists and any(map(files.may_create, before)):
        return True
    if guard.unless_installed and any(_CHANGES_PATH.match(" ".join(it.words)) for it in before):
        return True
    required = (it for it in before if it.chain == command.chain and not it.is_piped)
    return bool(guard.unless_ran) and any(commands.matches(guard.unless_ran, it) for it in required)


def _has_the_changes(
    guard: Guard, command: Command, before: Sequence[Command], folder: str, world: World
) -> bool:
    """Check the fields about files that have changed by the time a command runs."""
    if not (guard.staged or guard.edits or guard.companion):
        return True
    in_line = [it.path for it in files.edited_by(before)]
    if git.subcommand(command)[:1] == ("commit",):
        changes = world.changes(folder)
        changes = changes._replace(modified=[*changes.modified, *in_line])
        changed = git.committed(command, before, changes)
    else:
        changed = {*_changed(folder, world), *in_line}
    wanted = filter(None, (guard.staged, guard.edits))
    is_touched = all(_among(patterns, changed, world) for patterns in wanted)
    return is_touched and not _has_companion(guard, changed, world)


def _in_a_request_tool(guard: Guard, call: Call, world: World) -> bool:
    """Check the message of a commit or pull request that is made with an MCP tool."""
    if not guard.message or guard.command or guard.staged or call.line:
        return False
    if not (guard.tool or _REQUEST_TOOL.search(call.tool.lower())):
        return False
    texts = tools.strings([call.arguments.get(it) for it in ("title", "body", "message")])
    return bool(count_words(guard.message, "\n".join(texts))) and _holds(guard, call.cwd, world)


def _is_the_edit(guard: Guard, edit: files.Edit, world: World) -> bool:
    """Say whether an edit is to the guard's files, and adds the words that it forbids."""
    if guard.edits and not _among(guard.edits, [edit.path], world):
        return False
    if not guard.edits and not paths.relative(edit.path, world.top(edit.path) or "\0"):
        return False
    added = count_words(guard.writes, edit.new) > count_words(guard.writes, edit.old)
    return added or not guard.writes


def _is_the_tool(guard: Guard, call: Call) -> bool:
    """Say whether a call is to the guard's tool, with the guard's arguments."""
    wanted = [max(calls.tool_names(line), key=len) for line in lines(guard.tool)]
    # Some runtimes do not show where a server's name ends and its tool's begins.
    names = [name.replace("/", "_") for name in calls.tool_names(call.tool)]
    is_named = any(fnmatchcase(name, it.replace("/", "_")) for name in names for it in wanted)
    return is_named and all(_has_argument(call.arguments, it) for it in lines(guard.arguments))


def _has_argument(arguments: Mapping[str, Any], condition: str) -> bool:
    """Check `name` or `name=glob`. Dots lead into an object, and any item of a list will do."""
    name, has_value, glob = (part.strip() for part in condition.partition("="))
    value: Any = arguments
    for key in [name] if name in arguments else name.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    if value is None or not has_value:
        return value is not None
    items = value if isinstance(value, list) else [value]
    texts = [(it if isinstance(it, str) else json.dumps(it)).lower() for it in items]
    return any(text == glob.lower() or fnmatchcase(text, glob.lower()) for text in texts)


def _holds(
    guard: Guard, place: str, world: World, cwd: str = "", branch: str | None = None
) -> bool:
    """Check the conditions that are about the place and the session, not the call."""
    if (top := world.top(place)) is None:
        return False
    folders = [paths.locate(it, top, world.home) for it in lines(guard.folder)]
    if folders and (cwd or place) not in folders:
        return False
    if guard.branch:
        current = world.branch(place) if branch is None else branch
        if not (current and any(fnmatchcase(current, it) for it in lines(guard.branch))):
            return False
    return not (
        any(world.exists(paths.locate(it, top, world.home)) for it in lines(guard.unless_exists))
        or (guard.unless_installed and world.is_installed(guard.unless_installed))
        or (guard.unless_ran and world.has_run(guard.unless_ran))
    )


def _branch(folder: str, before: Sequence[Command], world: World) -> str:
    """Return the branch that a command runs on, after any switch earlier in its line."""
    for command in reversed(before):
        switched = git.switched_to(command, world.exists)
        if switched is not None and world.top(git.folder(command) or folder) == world.top(folder):
            return switched
    return world.branch(folder)


def _changed(place: str, world: World) -> Iterable[str]:
    """List what the session edited, then what programs changed. Git is asked only if need be."""
    yield from world.edited()
    for group in world.changes(place):
        yield from group


def _has_companion(guard: Guard, changed: Iterable[str], world: World) -> bool:
    """Say whether the file that the guard wants changed too is among the changed."""
    return bool(guard.companion and _among(guard.companion, changed, world))


def _among(patterns: str, candidates: Iterable[str], world: World) -> list[str]:
    """Return the paths that match the patterns, where the guard holds."""
    found = []
    for path in (paths.expand(it, world.home) for it in candidates):
        top = world.top(path)
        if top is not None and paths.matches(patterns, path, top, world.home):
            found.append(path)
    return found
