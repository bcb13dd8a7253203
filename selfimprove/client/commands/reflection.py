"""`self-reflection`. Scripts depend on its words and exit codes, so it reads its own arguments."""

import os
import sys
from datetime import UTC, datetime, timedelta
from math import ceil
from pathlib import Path

import click

from selfimprove.client.api import DeadlineClient
from selfimprove.client.errors import ClientError
from selfimprove.client.reflection import settings
from selfimprove.client.reflection.keeper import Keeper
from selfimprove.client.reflection.state import State
from selfimprove.core import limits
from selfimprove.core.text import scrub

HELP = """\
Usage: self-reflection <command> [arguments]

Commands:
  check [--quiet]         Say whether a reflection is due. Exits with 1 if it is.
  log <tag> <miss> <fix>  Record a reflection as a learning, and restart the timer.
  read [n]                Show the last reflections.
  stats                   Show the counts and the commonest tags.
  reset                   Restart the timer, and record nothing.
  heartbeat               Print the tasks that are due, and the recent learnings
                          if a reflection is. Prints nothing otherwise.

AGENT_NAME picks the timer (default: main).
Settings are in ~/.openclaw/self-reflection.json."""
LOG_USAGE = """\
Usage: self-reflection log <tag> <miss> <fix>
Example: self-reflection log api "Did not check the status code" "Check it before parsing\""""
_MINUTE = timedelta(minutes=1)


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def reflection(arguments: tuple[str, ...]) -> None:
    """Keep an agent's reflection timer and log. The same as `self-reflection`."""
    sys.exit(_run(list(arguments)))


def main() -> None:
    try:
        sys.exit(_run(sys.argv[1:]))
    except ClientError as error:
        sys.exit(f"Error: {error}")


def _run(arguments: list[str]) -> int:
    """Run the verb that the arguments name, and return its exit code."""
    verb, *rest = arguments or ["check"]
    if verb in ("help", "-h", "--help"):
        return _say(HELP)
    if verb not in _VERBS:
        return _say(f"Unknown command: {verb}\nRun 'self-reflection --help' for usage.", code=1)
    keeper = Keeper(
        settings.read(os.environ.get("AGENT_NAME", "")),
        cwd=str(Path.cwd()),
        connect=lambda: DeadlineClient.configured(timeout=limits.CHECK_SECONDS),
        warn=lambda warning: click.echo(f"selfimprove: {warning}", err=True),
    )
    return _VERBS[verb](keeper, rest)


def _check(keeper: Keeper, arguments: list[str]) -> int:
    """Print whether a reflection is due, and return 1 if it is."""
    state = keeper.check()
    if minutes := _minutes_left(keeper, state):
        verdict, reason = "OK", f"Status good. Next reflection due in {minutes} minutes."
    elif state.reflected_at:
        ago = (datetime.now(UTC) - state.reflected_at) // _MINUTE
        verdict, reason = (
            "ALERT",
            f"Self-reflection required. Last reflection was {ago} minutes ago.",
        )
    else:
        verdict, reason = "ALERT", "No reflection recorded yet. Please run self-reflection."
    is_quiet = {"--quiet", "-q"} & set(arguments)
    return _say(verdict if is_quiet else f"{verdict}: {reason}", code=0 if minutes else 1)


def _log(keeper: Keeper, arguments: list[str]) -> int:
    """Log a reflection from its tag, miss and fix."""
    # More than three is a text without its quotes, of which only a word would be kept.
    if len(arguments) != 3 or not all(scrub(word).strip() for word in arguments):
        return _say(LOG_USAGE, code=1)
    kept = keeper.log(*arguments)
    return _say(
        "Reflection logged successfully.\n"
        f"  Tag:  {kept['tag']}\n  Miss: {kept['miss']}\n  Fix:  {kept['fix']}"
    )


def _read(keeper: Keeper, arguments: list[str]) -> int:
    """Print the latest reflections."""
    wanted = arguments[0] if arguments else str(keeper.settings.max_entries_context)
    if not (wanted.isdecimal() and len(wanted) < 10):
        return _say("Usage: self-reflection read [n]", code=1)
    log = keeper.read(int(wanted))
    if not log.total:
        return _say("No reflections yet. File will be created on first log.")
    heading = f"=== Last {wanted} reflections (of {log.total} total) ==="
    return _say("\n\n".join([heading, *log.latest]))


def _stats(keeper: Keeper, _arguments: list[str]) -> int:
    """Print the reflections' counts and top tags, and the settings."""
    state, log = keeper.check(), keeper.read(0)
    groups = [
        ["=== Self-Reflection Statistics ==="],
        [
            f"Last reflection: {state.in_words}",
            f"Total reflections: {state.count}",
            f"Entries in memory: {log.total}",
        ],
        ["Top tags:", *(f"  {tag}: {times}" for tag, times in log.top_tags.items())],
        [
            f"Threshold: {keeper.settings.threshold_minutes} minutes",
            f"Memory file: {keeper.settings.memory_file or 'none'}",
        ],
    ]
    return _say("\n\n".join(map("\n".join, groups)))


def _reset(keeper: Keeper, _arguments: list[str]) -> int:
    """Reset the timer, and print when the next reflection is due."""
    minutes = _minutes_left(keeper, keeper.reset())
    return _say(f"Timer reset. Next reflection due in {minutes} minutes.")


def _heartbeat(keeper: Keeper, _arguments: list[str]) -> int:
    """Print what is due. Always returns 0, or an outage would be captured as a failure."""
    try:
        if text := keeper.beat():
            _say(text)
    except ClientError as error:
        keeper.warn(str(error))
    return 0


def _minutes_left(keeper: Keeper, state: State) -> int:
    now = datetime.now(UTC)
    return ceil((keeper.settings.timer(state.reflected_at).due_at(now) - now) / _MINUTE)


def _say(text: str, code: int = 0) -> int:
    """Print the text, and return the exit code."""
    click.echo(scrub(text))
    return code


_VERBS = {
    "check": _check,
    "log": _log,
    "read": _read,
    "stats": _stats,
    "reset": _reset,
    "heartbeat": _heartbeat,
}
