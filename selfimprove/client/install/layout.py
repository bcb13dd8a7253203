"""What a runtime provides so that `install`, `uninstall` and `doctor` can work on it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from selfimprove.client.install import program
from selfimprove.client.install.files import File
from selfimprove.client.install.json_text import Keys
from selfimprove.client.install.parts import Entry, Hook, Part, Skill
from selfimprove.client.install.settings import Settings, Syntax, dotted


@dataclass(frozen=True)
class Switch:
    """A setting of the user's that turns a part of ours off."""

    path: Path
    syntax: Syntax
    keys: Keys
    off: bool | str = False  # the value that does so, or the item in a list that does

    def is_off(self, file: File) -> bool:
        settings = Settings(file, self.syntax)
        if isinstance(self.off, str):
            return self.off in settings.items(self.keys)
        return settings.get(self.keys) is self.off

    def explain(self) -> str:
        return f"`{dotted(self.keys)}` in {self.path} keeps selfimprove from running."


@dataclass(frozen=True)
class Layout:
    hooks: list[Part]
    mcp: Entry
    skill: Skill
    next_step: str
    hook_switches: list[Switch]
    mcp_switches: list[Switch] = field(default_factory=list)
    # For a runtime that runs a hook only once the user has trusted it.
    is_trusted: Callable[[Hook], bool] = lambda hook: True
    # Parts that `doctor` only warns about, by the name of their check.
    optional: dict[str, Part] = field(default_factory=dict)
    # Notes for the user, given the files as the install leaves them.
    advice: Callable[[dict[Path, File]], list[str]] = lambda opened: []

    @property
    def parts(self) -> list[Part]:
        return [*self.hooks, self.mcp, self.skill, *self.optional.values()]


def command_hooks(
    path: Path, runtime: str, events: Iterable[str], *, never_fail: bool = False
) -> list[Part]:
    """Make a hook that runs `selfimprove hook` for each of a runtime's events."""
    command = program.hook_command(runtime, never_fails=never_fail)
    return [Hook(path, event, command) for event in events]


def skill_in(folder: Path, frame: str | None) -> Skill:
    """Build the part that puts our skill in a runtime's folder."""
    return Skill(folder / "skills" / program.NAME / "SKILL.md", frame)


def path_from(variable: str) -> Path | None:
    """Return the path that an environment variable names, if it is set."""
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else None
