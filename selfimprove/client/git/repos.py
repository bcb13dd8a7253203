"""Which repository a working directory belongs to.

Hooks ask on every call, so this reads git's files rather than starting git.
"""
# ruff: noqa: PTH110, PTH112, PTH117, PTH118, PTH120, PTH123

import os
import re

from selfimprove.client.config import short_hash
from selfimprove.core import home, home_location
from selfimprove.core.repos import normalise

_WORKTREES = "worktrees"


def identify(cwd: str, recorded: str = "") -> str:
    """Name a folder's repo: its remote, else its main worktree's path, else the folder.

    For a folder that is gone, the remote that a transcript `recorded` comes first.
    """
    if recorded and not os.path.isdir(cwd):
        return normalise(recorded)
    worktree, git_dir = _locate(cwd)
    remote = _remote(git_dir) if git_dir else ""
    if remote.startswith("."):
        remote = _resolve(worktree, remote)
    return normalise(remote or worktree)


def root(cwd: str) -> str:
    """The main worktree's path, or the directory itself outside a repository."""
    worktree, _ = _locate(cwd)
    return worktree


def folders_up_to_top(cwd: str) -> list[str]:
    """List `cwd` and the folders above it in its worktree, or only `cwd` outside one."""
    folders = [cwd] if os.path.isabs(cwd) else []
    while folders and not os.path.exists(os.path.join(folders[-1], ".git")):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            return [cwd]
        folders.append(parent)
    return folders


def is_in_one(cwd: str) -> bool:
    """Say whether the folder is inside a git repository."""
    return _locate(cwd)[1] is not None


def remember_worktrees(cwd: str) -> None:
    """Note where this repo's linked worktrees are, as git forgets one when it is removed."""
    main, git_dir = _locate(cwd)
    if not (git_dir and os.path.isdir(linked := os.path.join(git_dir, "worktrees"))):
        return
    for entry in os.scandir(linked):
        pointer = _resolve(entry.path, _read(os.path.join(entry.path, "gitdir")))
        note = _note_of(os.path.realpath(os.path.dirname(pointer)))
        if _read(note) != main:
            home.write(home.folder(_WORKTREES) / os.path.basename(note), main)  # noqa: PTH119


def _note_of(worktree: str) -> str:
    """Return the path of the file that remembers a worktree's repo."""
    return os.path.join(_notes(), short_hash(worktree))


def _notes() -> str:
    return os.path.join(home_location.path(), _WORKTREES)


def _locate(cwd: str) -> tuple[str, str | None]:
    """Find the main worktree, and the git directory that all its worktrees share.

    A folder that is gone belongs to the repo whose worktree it was, else to the nearest above it.
    """
    if not os.path.isabs(cwd) or "\0" in cwd:
        return cwd, None
    folder, has_notes = os.path.realpath(cwd), os.path.isdir(_notes())
    while not os.path.exists(git_dir := os.path.join(folder, ".git")):
        may_be_noted = has_notes and not os.path.isdir(folder)
        if may_be_noted and os.path.isdir(main := _read(_note_of(folder))):
            return _locate(main)
        if folder == os.path.dirname(folder):
            return cwd, None
        folder = os.path.dirname(folder)
    if pointer := _read(git_dir).removeprefix("gitdir: "):  # a linked worktree or a submodule
        git_dir = _resolve(folder, pointer)
    if shared := _read(os.path.join(git_dir, "commondir")):
        git_dir = _resolve(git_dir, shared)
        folder = git_dir.removesuffix("/.git")
    return folder, git_dir


def _remote(git_dir: str) -> str:
    """The URL of `origin`, else that of the first remote."""
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, _read(os.path.join(git_dir, "config")).splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line.partition("]")[0]
        elif section.startswith("[remote ") and key.strip().lower() == "url":
            urls.setdefault(section, re.split(r"\s[#;]", value)[0].strip().strip('"'))
    return urls.get('[remote "origin"') or next(iter(urls.values()), "")


def _resolve(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))


def _read(path: str) -> str:
    """Read a small text file, or return "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except (OSError, ValueError):
        return ""
