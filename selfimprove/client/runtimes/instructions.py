"""What a runtime loads from a workspace by itself. Hooks import this: standard library only."""
# ruff: noqa: PTH113, PTH118, PTH123 - hooks spare themselves the import of pathlib

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from selfimprove.client.git import repos
from selfimprove.core import limits, synced

# The file that most agents load, including those that have no folder here, such as Cursor.
SHARED_FILE = "AGENTS.md"
_READ_LENGTH = 1_000_000
_CODE = r"(?s)```.*?```|`[^`\n]*`|<!--.*?-->"  # an import here is only text

# Gives a file's text by its path from the workspace, or None if there is no such file.
Read = Callable[[str], str | None]


class Instructions(NamedTuple):
    signs: tuple[str, ...]  # any of these paths shows that a workspace is used with this runtime
    # The files that it loads, given the workspace's. If it loads `SHARED_FILE`, sync writes
    # there, and otherwise in the first.
    files: Callable[[Read], list[str]]
    skill_folders: tuple[str, ...]  # sync writes in the first
    limit: int | None = None  # how many bytes of a file reach the model
    # Its own files whose mere existence keeps it from loading `SHARED_FILE`, and the line that
    # makes one load it after all.
    hiding_files: tuple[str, ...] = ()
    include_line: str = ""
    fallback_file: str = ""  # which it loads only while there is no `SHARED_FILE`
    bare_subagents: tuple[str, ...] = ()  # the types of subagent that start without these files


def loaded_keys(described: Instructions, cwd: str) -> list[str]:
    """List the keys of what the runtime has loaded, from `cwd` up to the top of its checkout."""
    keys: set[str] = set()
    for folder in repos.folders_up_to_top(cwd):
        read = reader(folder)
        for name in described.files(read):
            seen = (read(name) or "").encode()[: described.limit].decode(errors="ignore")
            keys |= synced.lesson_keys(seen)
    return sorted(keys)[: limits.LIST_ITEMS]


def imports(text: str, folder: str = r"(?:\./)?") -> bool:
    """Tell whether a text imports the shared file with `@`, from the folder in this pattern."""
    line = rf"(?<!\S)@{folder}{re.escape(SHARED_FILE)}(?!\S)"
    return re.search(line, re.sub(_CODE, " ", text)) is not None


def reader(folder: str) -> Read:
    """Return a function that reads the workspace's files, taking an unreadable one for empty."""

    def read(name: str) -> str | None:
        if not os.path.isfile(path := os.path.join(folder, name)):
            return None
        try:
            with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
                return file.read(_READ_LENGTH)
        except OSError:
            return ""

    return read
