"""Keep an agent from lifting the guards that are meant for it."""

import os
import posixpath
import re
from pathlib import Path

from selfimprove.client import runtimes
from selfimprove.client.guards import storage
from selfimprove.core import client_config, home
from selfimprove.core.guards import files, paths, prefilter
from selfimprove.core.guards.calls import Call
from selfimprove.core.guards.prefilter import Trigger
from selfimprove.core.shell_syntax import Command, resolve

_LIFTS = ("guard allow", "guard off")
# A person may ask their agent to run these, so they are refused only while some guard blocks.
_SILENCES = ("connect", "exclude", "hook", "login-link", "pause", "token create", "uninstall")
_CHANGES_FOLDERS = ("chmod", "mv", "rm", "trash")


def triggers() -> list[Trigger]:
    """List the triggers of the calls that `is_attempt` has to see."""
    lasts = [prefilter.words(name).split()[-1] for name in (*_LIFTS, *_SILENCES)]
    folder = prefilter.words(" ".join(home.location().parts[-2:])).split()
    return [
        *([[prefilter.LINE, " selfimprove "], [prefilter.LINE, f" {it} "]] for it in lasts),
        [[prefilter.RAW_LINE, "SELFIMPROVE_HOME"]],
        [[prefilter.PLACE, f" {word} "] for word in folder],
    ]


def is_attempt(call: Call, *, any_blocks: bool) -> bool:
    """Tell whether a call would switch guards off or change this machine's copy of them."""
    refused = (*_LIFTS, *_SILENCES) if any_blocks else _LIFTS
    return any(_is_ours(edit.path) for edit in call.edits) or any(
        _own_command(command).startswith(refused) or _changes_the_copy(command)
        for command in call.commands
    )


def is_run_by_an_agent() -> bool:
    """Tell whether this process is an agent's command, however that came to be started."""
    variables = (it for name in runtimes.NAMES for it in runtimes.get(name).shell_variables)
    return any(name in os.environ for name in variables) and not os.isatty(0)


def _own_command(command: Command) -> str:
    """Give the arguments of a `selfimprove` command, or "" for any other."""
    words = command.invocation
    if command.program.startswith("python") and "-m" in words:
        words = words[words.index("-m") + 1 :]
    is_ours = bool(words) and posixpath.basename(words[0]) == "selfimprove"
    return " ".join(words[1:]) if is_ours and not {"--help", "-h"} & set(words) else ""


def _changes_the_copy(command: Command) -> bool:
    """Say whether a command would change this machine's guards or client settings."""
    if not files.may_create(command) and "-delete" not in command.words:
        return False
    ours = str(home.location())
    for word in [*files.operands(command), *command.outputs]:
        path = resolve(command.folder, re.sub(r"\$\{?SELFIMPROVE_HOME}?", lambda _: ours, word))
        is_home = path and _real(path.removesuffix("/*")) == _real(ours)
        if path and (_is_ours(path) or (is_home and command.program in _CHANGES_FOLDERS)):
            return True
    return False


def _is_ours(path: str) -> bool:
    """Say whether a path is in the guards' folder, or is the client's settings file."""
    real = _real(path)
    return (
        real.is_relative_to(storage.location().resolve()) or real == client_config.path().resolve()
    )


def _real(path: str) -> Path:
    """Resolve a path's `~` and symbolic links."""
    return Path(os.path.realpath(paths.expand(path, str(Path.home())).replace("\0", "")))
