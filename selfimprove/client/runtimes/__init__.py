"""The agent runtimes: one folder each, and one line in `core.runtime_names`.

A runtime's folder holds these modules, and each is imported only when it is needed:

    __init__.py     `RUNTIME`, a `Runtime`: what sets it apart, and the evolver's preset
    hooks.py        follows `HookAdapter`: its payloads and replies
    transcripts.py  `READER`, a `Reader`: its records, and where they are kept
    settings.py     `layout(repo, frame)`, a `Layout`: what `install` puts in its settings
    instructions.py `INSTRUCTIONS`: the files and skills that it loads, where sync writes
    outcomes.py     what a tool's result amounts to, for its hooks and its transcripts
    one_shot.py     follows `OneShot`, if `has_one_shot`: one question, for the reviewer

Hooks import `__init__`, `hooks`, `instructions` and `outcomes`, so those use only the standard
library.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, cast

from selfimprove.core import shell
from selfimprove.core.runtime_names import TITLES

if TYPE_CHECKING:
    from pathlib import Path

    from selfimprove.client.hooks.payload import HookAdapter
    from selfimprove.client.install.layout import Layout
    from selfimprove.client.reviewer.agents import OneShot
    from selfimprove.client.runtimes.instructions import Instructions
    from selfimprove.client.transcripts.readers import Reader

NAMES = tuple(TITLES)


class Runtime(NamedTuple):
    title: str = ""  # `get` fills it in
    # Reads its prompt on stdin, works in the current folder and keeps no transcript.
    evolver_command: str = ""
    # Whether a call's id is unique across sessions. Most leave the id to the model's provider.
    unique_call_ids: bool = False
    # The further arguments that let the evolver's agent run a repo's check.
    evolver_arguments: Callable[[str], list[str]] = lambda check: []
    program: str = ""  # its command, if that is not its name
    has_one_shot: bool = False
    script_tools: tuple[str, ...] = ()  # named like a shell, but running another language
    shell_variables: tuple[str, ...] = ()  # it sets one of these for its agent's commands
    repo_settings: tuple[str, ...] = ()  # its permissions and standing orders in a repo, as globs
    # The runtimes whose hooks it also runs. Its `hooks` module then follows `Borrower`.
    runs_hooks_of: tuple[str, ...] = ()


@cache
def get(name: str) -> Runtime:
    """Return the runtime with this name."""
    return cast("Runtime", _module(name).RUNTIME)._replace(title=TITLES[name])


def hooks(name: str) -> "HookAdapter":
    """Return a runtime's hook adapter."""
    return cast("HookAdapter", _module(name, "hooks"))


@cache
def reader(name: str) -> "Reader":
    """Return a runtime's transcript reader."""
    return cast("Reader", _module(name, "transcripts").READER)


def loads(name: str) -> "Instructions":
    """Return the description of what a runtime loads from a workspace."""
    return cast("Instructions", _module(name, "instructions").INSTRUCTIONS)


def one_shot(name: str) -> "OneShot":
    """Return the module that puts a single question to a runtime's program."""
    return cast("OneShot", _module(name, "one_shot"))


def layout(name: str, repo: "Path | None", frame: str | None) -> "Layout":
    """Describe an install for one repo, or for the user if `repo` is None."""
    return cast("Layout", _module(name, "settings").layout(repo, frame))


def is_shell(name: str, tool: str) -> bool:
    """Tell whether a tool runs a shell command line in this runtime."""
    return shell.is_shell(tool) and not (name in NAMES and tool in get(name).script_tools)


def _module(name: str, *part: str) -> ModuleType:
    """Import a runtime's package, or one of its modules."""
    return import_module(".".join([__name__, name.replace("-", "_"), *part]))
