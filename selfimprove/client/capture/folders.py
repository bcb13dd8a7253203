"""Find the folder in which a call runs, which need not be its session's."""
# ruff: noqa: PTH111, PTH112, PTH118, PTH120

import os

from selfimprove.client.git import repos
from selfimprove.core import shell
from selfimprove.core.guards import tools

_FOLDERS = tools.FOLDER
_FILES = ("file_path", "filePath", "notebook_path")
_PLACES = (*_FOLDERS, *_FILES)


def given(arguments: object) -> str:
    """Return the folder that a call's arguments give, or that of the file they name, or ""."""
    fields = arguments if isinstance(arguments, dict) else {}
    for name in filter(fields.get, _PLACES):
        if isinstance(path := fields[name], str):
            return path if name in _FOLDERS else os.path.dirname(path)
    return ""


def named_by(command: str, workdir: str, cwd: str) -> str:
    """Follow a working directory, and a shell command's `cd` up to its first real program."""
    folder = _enter(cwd, workdir) if workdir else cwd
    calls = shell.invocations(command) if "cd" in command or "-C" in command else []
    principal = next(iter(shell.principals(calls)), None)
    for call in calls:
        match call:
            case ["cd", *_, target] | ["git" | "make" | "pnpm", "-C", target, *_]:
                folder = _enter(folder, target)
        if call is principal:
            break
    return folder


def settle(named: str, cwd: str) -> str:
    """Choose the folder whose repo a call belongs to. A visit to `/tmp` is the session's work."""
    is_elsewhere = named != cwd and os.path.isdir(named) and repos.is_in_one(named)
    return named if is_elsewhere else cwd


def _enter(folder: str, path: str) -> str:
    """Return the folder that `cd path` leads to from this one."""
    if "\0" in path:
        return folder
    path = os.path.expanduser(path.replace("$HOME/", "~/"))
    return os.path.normpath(os.path.join(folder, path))
