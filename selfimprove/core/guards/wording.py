"""A guard in plain words."""

from selfimprove.core.guards.fields import ELSEWHERE, TURN_END, Action, Guard, lines


def describe(guard: Guard) -> str:
    """Say in one sentence what a guard does: "Blocks running `git push` on branch `main`."."""
    if guard.when == TURN_END:
        edited = f"editing {_paths(guard.edits)}" if guard.edits else "an edit"
        return f"Sends the agent back once if a turn ends after {edited}{_conditions(guard)}."
    verb = "Blocks" if guard.action == Action.BLOCK else "Reminds once before"
    return f"{verb} {subject(guard)}."


def subject(guard: Guard) -> str:
    """Name the calls that a guard stops: "running `git push` on branch `main`"."""
    return _call(guard) + _conditions(guard)


def _call(guard: Guard) -> str:
    """Word the kind of call that a guard stops."""
    if guard.command or guard.staged or guard.message or guard.unquoted:
        return _command(guard)
    if guard.writes:
        return f"writing {_either(guard.writes)}" + _part(" in {}", _paths(guard.edits))
    if guard.edits:
        return f"editing {_paths(guard.edits)}"
    if guard.reads:
        return f"reading {_paths(guard.reads)}" + _part(" with {}", _either(guard.tool))
    return f"calling {_either(guard.tool)}"


def _command(guard: Guard) -> str:
    """Word the command that a guard stops, with its files and message."""
    if guard.staged:
        start = f"committing {_paths(guard.staged)}"
    elif guard.command:
        start = f"running {_either(guard.command)}"
    else:
        start = "a commit or pull request" if guard.message else "running a command"
    return (
        start
        + _part(" on {}", _paths(guard.reads))
        + _part(" with {} in its message", _either(guard.message))
        + _part(" with {} outside quotes", _either(guard.unquoted.replace("^", "")))
        + _part(" after a change to {}", _paths(guard.edits))
    )


def _conditions(guard: Guard) -> str:
    """Word a guard's conditions on place, and its exceptions."""
    folder = "the repo's top folder" if guard.folder == "." else _either(guard.folder)
    without = set(lines(guard.without))
    elsewhere = set(ELSEWHERE) if without.issuperset(ELSEWHERE) else set()
    words = [word for word in lines(guard.without) if word not in {*elsewhere, "||"}]
    exceptions = [
        _part("{} has changed too", _paths(guard.companion)),
        _part("{} has passed since the last edit", _either(guard.unless_ran)),
        _part("{} exists", _paths(guard.unless_exists)),
        _part("{} is installed", _either(guard.unless_installed)),
        "an option names another folder" if elsewhere else "",
        "`||` follows" if "||" in without else "",
    ]
    return (
        _part(" with {}", " and ".join(f"`{line}`" for line in lines(guard.arguments)))
        + _part(" without {}", _either("\n".join(words)))
        + _part(" on branch {}", _either(guard.branch))
        + _part(" in {}", folder)
        + _part(", unless {}", " or ".join(filter(None, exceptions)))
    )


def _paths(patterns: str) -> str:
    """Word a field of path patterns, with its exclusions."""
    names = [line.removeprefix("/").replace("\\", "") for line in lines(patterns)]
    chosen = [name for name in names if not name.startswith("!")]
    spared = [name[1:] for name in names if name.startswith("!")]
    text = "any file" if chosen in (["*"], ["**"]) else _either("\n".join(chosen))
    return text + _part(" (but not {})", _either("\n".join(spared)))


def _either(value: str) -> str:
    """Quote a field's lines, joined by "or"."""
    return " or ".join(f"`{line}`" for line in lines(value))


def _part(template: str, text: str) -> str:
    """Fill in the template, or return "" if there is no text."""
    return template.format(text) if text else ""
