"""The things an install puts into files. Each can add itself, again and again, and leave."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from selfimprove.client.install import program, skill
from selfimprove.client.install.files import File
from selfimprove.client.install.json_text import Keys
from selfimprove.client.install.settings import JSON, Settings, Syntax, dotted
from selfimprove.core import frame, limits


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def name(self) -> str: ...

    def describe(self) -> str:
        """Say what the part is called, and what `add` puts there."""

    def add(self, file: File) -> None: ...

    def remove(self, file: File) -> None: ...


@dataclass(frozen=True)
class Hook:
    """Our handler for one event, in the shape that Claude Code defined."""

    path: Path
    event: str
    command: str
    syntax: Syntax = JSON
    timeout: int = limits.HOOK_TIMEOUT  # in the runtime's own unit

    @property
    def name(self) -> str:
        return f"hooks.{self.event}"

    def describe(self) -> str:
        return f"{self.name}: {self.command}"

    def add(self, file: File) -> None:
        settings = Settings(file, self.syntax)
        if ours := self.handlers(settings):
            settings.merge((*next(iter(ours)), "command"), self.command)
        else:
            handler = {"type": "command", "command": self.command, "timeout": self.timeout}
            # Last, because Codex remembers by position which of the user's hooks are trusted.
            settings.append(("hooks", self.event), {"hooks": [handler]})

    def remove(self, file: File) -> None:
        settings = Settings(file, self.syntax)
        for keys in reversed(self.handlers(settings)):
            alone = len(settings.items(keys[:-1])) == 1
            settings.remove(keys[:-2] if alone else keys)

    def program(self, file: File) -> str | None:
        """Return the program that our installed hook names, if there is one."""
        return next(iter(self.handlers(Settings(file, self.syntax)).values()), None)

    def handlers(self, settings: Settings) -> dict[Keys, str]:
        """Find our handlers in the settings, each with the program that it names."""
        found: dict[Keys, str] = {}
        for group in range(len(settings.items(("hooks", self.event)))):
            keys = ("hooks", self.event, group, "hooks")
            for index in range(len(settings.items(keys))):
                if named := program.in_hook_command(str(settings.get((*keys, index, "command")))):
                    found[*keys, index] = named
        return found


@dataclass(frozen=True)
class Entry:
    """A setting under our own name that starts the program: the MCP server or the plugin."""

    path: Path
    syntax: Syntax
    keys: Keys
    value: dict[str, object]
    command: Keys = ("command",)  # where in the value the program is named
    # People set up MCP servers by hand, and under the same name. A plugin's entry is always ours.
    may_be_the_users: bool = True

    @property
    def name(self) -> str:
        return dotted(self.keys)

    def describe(self) -> str:
        return f"{self.name}: {json.dumps(self.value, ensure_ascii=False)}"

    def add(self, file: File) -> None:
        if not self.is_the_users(file):
            Settings(file, self.syntax).merge(self.keys, self.value)

    def remove(self, file: File) -> None:
        settings = Settings(file, self.syntax)
        if settings.get(self.keys) is not None and not self.is_the_users(file):
            settings.remove(self.keys)

    def is_the_users(self, file: File) -> bool:
        """Say whether the user has put something of their own under this name."""
        found = Settings(file, self.syntax).get(self.keys)
        return self.may_be_the_users and bool(found) and not program.is_launch(found)

    def program(self, file: File) -> str | None:
        """Return the program that our installed entry names, if there is one."""
        if self.is_the_users(file):
            return None
        named = Settings(file, self.syntax).get((*self.keys, *self.command))
        return None if named is None else str(named)


@dataclass(frozen=True)
class Listed:
    """Our item in a list that others share."""

    path: Path
    syntax: Syntax
    keys: Keys
    item: str
    # An empty allowlist allows everything, so we neither begin one nor empty one.
    allowlist: bool = False

    @property
    def name(self) -> str:
        return f"{self.item} in {dotted(self.keys)}"

    def describe(self) -> str:
        return self.name

    def add(self, file: File) -> None:
        settings = Settings(file, self.syntax)
        items = settings.items(self.keys)
        if self.item not in items and (items or not self.allowlist):
            settings.append(self.keys, self.item)

    def remove(self, file: File) -> None:
        settings = Settings(file, self.syntax)
        items = settings.items(self.keys)
        if self.item in items and (len(items) > 1 or not self.allowlist):
            settings.remove((*self.keys, items.index(self.item)))


@dataclass(frozen=True)
class PluginFile:
    path: Path
    text: str

    @property
    def name(self) -> str:
        return f"the plugin's {self.path.name}"

    def describe(self) -> str:
        return self.name

    def add(self, file: File) -> None:
        file.text = self.text

    def remove(self, file: File) -> None:
        file.text = None


@dataclass(frozen=True)
class Skill:
    """The skill, unless a person wrote or edited the one that is there."""

    path: Path
    frame: str | None  # None when the server could not be asked

    @property
    def name(self) -> str:
        return "the skill"

    def describe(self) -> str:
        whose = "project's" if self.frame else "default"
        return f"{self.name}, with the {whose} working frame"

    def add(self, file: File) -> None:
        if file.text is None or (self.frame is not None and skill.is_untouched(file.text)):
            file.text = skill.render(self.frame or frame.DEFAULT)

    def remove(self, file: File) -> None:
        if file.text is not None and skill.is_untouched(file.text):
            file.text = None

    def is_the_users(self, file: File) -> bool:
        """Say whether the user wrote or edited this skill's file."""
        return file.text is not None and not skill.is_untouched(file.text)
