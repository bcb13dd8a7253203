"""How a runtime starts us. It may have neither our PATH nor our environment."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.core import home

# The MCP tools that change nothing.
READ_TOOLS = ("recall", "search_learnings", "search_memory", "list_jobs")
NAME = "selfimprove"
_HOME = "SELFIMPROVE_HOME"
_OR_SUCCEED = " || true"


def path() -> str:
    """Find this program. A link to it is kept as a link, since that outlives an upgrade."""
    for candidate in (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), NAME)):
        if candidate.name == NAME and is_runnable(str(candidate)):
            return os.path.abspath(candidate)  # noqa: PTH100 (resolve() would follow the link)
    raise ClientError(
        f"Cannot find the `{NAME}` program for the hooks to run. "
        f"Install the package with pip, pipx or uv, and run `{NAME}` rather than `python -m`."
    )


def is_runnable(program: str) -> bool:
    return Path(program).is_file() and os.access(program, os.X_OK)


def launch(*arguments: str) -> dict[str, object]:
    """Build the command, arguments and environment that start this program without a shell."""
    return {"command": path(), "args": list(arguments), "env": environment()}


def environment() -> dict[str, str]:
    return {_HOME: str(home.location())}


def is_launch(setting: object) -> bool:
    """Say whether a setting has the form that `launch` gives, wherever the program was then."""
    match setting:
        case {"command": str(command), "args": list(), "env": dict(env)} | {
            "command": [str(command), *_],
            "environment": dict(env),
        }:
            return Path(command).is_absolute() and _HOME in env
    return False


def hook_command(runtime: str, *variables: str, never_fails: bool = False) -> str:
    """Build the shell line that runs the hook. One that `never_fails` outlasts the program."""
    moved = os.environ.get(_HOME) or os.environ.get("XDG_DATA_HOME")
    variables = (f"{_HOME}={home.location()}", *variables) if moved else variables
    prefix = ["env", *variables] if variables else []
    line = shlex.join([*prefix, path(), "hook", "--runtime", runtime])
    return line + _OR_SUCCEED if never_fails else line


def in_hook_command(command: str) -> str | None:
    """The program that a line starts, if the line is our hook and nothing more."""
    try:
        words = shlex.split(command.removesuffix(_OR_SUCCEED))
    except ValueError:
        return None
    match [word for word in words if word != "env" and not word.startswith("SELFIMPROVE_")]:
        case [program, "hook", "--runtime", _] if Path(program).name == NAME:
            return program
    return None
