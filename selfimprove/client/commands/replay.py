from pathlib import Path

import click

from selfimprove.client import transcripts
from selfimprove.client.commands.output import json_option, plural, print_json, progress_bar
from selfimprove.client.learner import replay as playback
from selfimprove.client.transcripts.history import History
from selfimprove.core.text import scrub, truncate

_SHOWN = 5
_LINE_WIDTH = 70


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@json_option
def replay(paths: tuple[Path, ...], as_json: bool) -> None:
    """Show what guards would have stopped, had they been learned as your history went.

    Needs no server, stores nothing and calls no model. With no PATHS, look where each runtime
    keeps its transcripts.
    """
    with progress_bar("Replaying") as on_progress:
        history = History(paths or transcripts.usual_places(), on_progress=on_progress)
        report = playback.run(history)
    for path, reason in history.unread.items():
        click.echo(scrub(f"Skipped {path}: {reason}"), err=True)
    if as_json:
        print_json(_document(report))
    elif report.tool_calls:
        show(report)
        click.echo("\nNothing was stored or sent. To have your agents guarded: selfimprove setup")
    else:
        advice = "" if paths else " Name a file or a folder: selfimprove replay PATH"
        click.echo(f"No tool calls found.{advice}")
    if history.unread.keys() & set(paths):
        raise click.exceptions.Exit(1)


def show(report: playback.Report) -> None:
    """Print a replay's repeated mistakes, and what guards would have stopped."""
    _show_repeats(report)
    _show_stops(report)


def _document(report: playback.Report) -> dict[str, object]:
    """Build the JSON form of a replay's report."""
    return {
        "tool_calls": report.tool_calls,
        "failures": report.failures,
        "repeats": report.repeats,
        "repeated_refusals": report.refusals,
        "stopped": [
            {"call_id": stop.call_id, "lesson": stop.lesson, "failed": stop.failed}
            for stop in report.stops
        ],
    }


def _show_repeats(report: playback.Report) -> None:
    calls, sessions = (
        plural(report.tool_calls, "tool call"),
        plural(len(report.sessions), "session"),
    )
    click.echo(f"{calls} in {sessions}: {report.failures:,} failed.")
    if not report.repeats:
        return
    minutes = round(report.lost_seconds / 60)
    cost = f", and cost about {plural(minutes, 'minute')} of agent time" if minutes else ""
    share = report.repeats / report.failures
    click.echo(f"{report.repeats:,} of them ({share:.0%}) repeated an earlier failure{cost}.")
    groups = [it for it in report.groups.values() if it.count > 1]
    mistakes = [it for it in groups if not (it.is_refusal or it.is_churn)]
    if mistakes:
        click.secho("\nWhat repeats", bold=True)
    for group in sorted(mistakes, key=lambda it: -it.count)[:_SHOWN]:
        seen = f"{group.count:>5,} times in {plural(len(group.sessions), 'session')}"
        click.echo(f"{seen:<28} {_one_line(group.title)}")
    apart = {
        "the runtime's own refusals, which no hook sees": report.refusals,
        "failing tests and checks": sum(i.count - 1 for i in groups if i.is_churn > i.is_refusal),
    }
    for name, number in apart.items():
        if number:
            click.echo(f"{number:>5,} more repeats are {name}")


def _show_stops(report: playback.Report) -> None:
    right = sum(stop.failed is True for stop in report.stops)
    wrong = sum(stop.failed is False for stop in report.stops)
    if report.stops:
        click.secho(
            f"\nGuards learned along the way would have stopped {plural(right, 'failing call')}, "
            f"and {f'{wrong:,}' if wrong else 'none'} that worked",
            bold=True,
        )
    else:
        click.echo("\nNo call would have been stopped.")
    stopping = report.stops_by_guard()
    for lesson, number in stopping[: 2 * _SHOWN]:
        click.echo(f"{number:>5,}  {lesson}")
    if rest := sum(number for _, number in stopping[2 * _SHOWN :]):
        click.echo(f"{rest:>5,}  by other guards")
    shown = {lesson for lesson, _ in stopping}
    waiting = [lesson for lesson in reversed(report.guards.values()) if lesson not in shown]
    if waiting:
        click.secho(f"\n{plural(len(waiting), 'guard')} ready for next time", bold=True)
    for lesson in waiting[:_SHOWN]:
        click.echo(f"       {lesson}")
    if more := len(waiting[_SHOWN:]):
        click.echo(f"       And {more:,} more.")


def _one_line(text: str) -> str:
    line = " ".join(scrub(text).split())
    return truncate(line, _LINE_WIDTH)
