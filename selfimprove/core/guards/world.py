"""What the matcher may ask about the machine and the session. It looks at nothing itself."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from selfimprove.core.guards import commands, paths
from selfimprove.core.guards.calls import Call


class Changes(NamedTuple):
    """A worktree's uncommitted files, as absolute paths."""

    staged: Collection[str] = ()
    modified: Collection[str] = ()
    untracked: Collection[str] = ()


class World(Protocol):
    @property
    def home(self) -> str:
        """What `~` stands for."""

    def top(self, path: str) -> str | None:
        """Give the top of the worktree that holds a path, or None where the guard does not hold."""

    def branch(self, folder: str) -> str:
        """Give the branch that is checked out in a folder, or "" if none is known."""

    def changes(self, folder: str) -> Changes: ...

    def exists(self, path: str) -> bool: ...

    def is_installed(self, program: str) -> bool: ...

    def edited(self) -> Collection[str]:
        """List the files that this session has edited."""

    def has_run(self, patterns: str) -> bool:
        """Tell whether such a command has succeeded in this session since its last edit."""


@dataclass
class Facts:
    """A world that is only data: a moment in a history, or a made-up one to try a guard in."""

    root: str = "/repo"
    checked_out: str = ""
    home: str = "~"
    uncommitted: Changes = field(default_factory=Changes)
    existing: set[str] = field(default_factory=set)
    installed: set[str] = field(default_factory=set)
    edited_paths: set[str] = field(default_factory=set)
    ran: list[Call] = field(default_factory=list)

    def succeeded(self, call: Call) -> None:
        """Update the facts for a call that worked."""
        edited = {it.path for it in call.edits if paths.relative(it.path, self.root)}
        if edited:
            self.edited_paths |= edited
            self.ran.clear()
        if call.line:
            self.ran.append(call)

    def top(self, path: str) -> str | None:
        return self.root

    def branch(self, folder: str) -> str:
        return self.checked_out if paths.relative(folder, self.root) else ""

    def changes(self, folder: str) -> Changes:
        return self.uncommitted

    def exists(self, path: str) -> bool:
        return path in self.existing

    def is_installed(self, program: str) -> bool:
        return program in self.installed

    def edited(self) -> Collection[str]:
        return self.edited_paths

    def has_run(self, patterns: str) -> bool:
        return any(commands.matches(patterns, it) for call in self.ran for it in call.commands)
