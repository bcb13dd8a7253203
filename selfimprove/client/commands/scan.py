from pathlib import Path

import click

from selfimprove.client import runtimes, transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy, spool
from selfimprove.client.capture.events import FACT, Event
from selfimprove.client.commands.output import json_option, plural, print_json, progress_bar
from selfimprove.client.guards import trouble
from selfimprove.client.learner import live, reporting
from selfimprove.client.transcripts import formats, scanning
from selfimprove.core.text import scrub, truncate

REVIEW_FOLLOWS = "selfimprove.review_follows"  # a key of click's `meta`, which `setup` sets
MISTAKES_SHOWN = 5
LINE_WIDTH = 100


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would be sent. Needs no server.")
@click.option("--rescan", is_flag=True, help="Read every transcript from its start.")
@json_option
def scan(paths: tuple[Path, ...], dry_run: bool, rescan: bool, as_json: bool) -> None:
    """Find failures, corrections and facts in transcripts, and send the new ones.

    With no PATHS, look where each runtime keeps its transcripts.
    """
    places = paths or transcripts.usual_places()
    server = None if dry_run else Server.configured()
    events: list[Event] = []
    guards = 0
    if server:  # first, as learning goes on when the server is down
        with progress_bar("Learning guards") as on_progress, trouble.noted("Learning"):
            guards = live.learn_from(places, on_progress)
    with progress_bar("Scanning") as on_progress:
        if server:
            report = scanning.send(places, server, rescan=rescan, on_progress=on_progress)
            with trouble.noted("Testing the guards"):
                reporting.after_scan(server)
        else:
            report, events = scanning.preview(places, rescan=rescan, on_progress=on_progress)

    _warn(report)
    if server and not paths and (dropped := spool.dropped()):
        click.echo(
            f"The spool was full, and had dropped {plural(dropped, 'event')}. "
            "This scan has sent those that are in transcripts.",
            err=True,
        )
        spool.forget_dropped()
    if as_json:
        print_json(_document(report) | (_as_sent(report, events) if dry_run else {}))
    elif not (report.files or report.drained or report.new_facts):
        advice = "" if paths else " Name a file or a folder: selfimprove scan PATH"
        click.echo(f"No transcripts found.{advice}")
    elif server:
        _show_outcome(report, server)
        if guards:
            click.echo(f"{plural(guards, 'learned guard')} in force: selfimprove guard list")
    else:
        _show_preview(report, events)
    if report.unread(paths):
        raise click.exceptions.Exit(1)


def _document(report: scanning.Report) -> dict[str, object]:
    """Build the JSON form of a scan's report."""
    return {
        "files": report.files,
        "tool_calls": report.tool_calls,
        "failures": len(report.failures),
        "corrections": len(report.corrections),
        "new": report.new,
        "facts": len(report.facts),
        "new_facts": report.new_facts,
        "drained": report.drained,
        "skipped": [skip._asdict() | {"path": str(skip.path)} for skip in report.skipped],
        "not_understood": {name: it.unknown for name, it in report.statuses.items() if it.unknown},
        "refused": [{"id": name, "error": error} for name, error in report.refused.items()],
    }


def _as_sent(report: scanning.Report, events: list[Event]) -> dict[str, object]:
    """Sort a preview into the events, call counts and facts that would be sent."""
    return {
        "events": [event for event in events if event["type"] != FACT],
        "call_counts": report.call_counts,
        "extracted": [event["body"] for event in events if event["type"] == FACT],
    }


def _warn(report: scanning.Report) -> None:
    """Warn of skipped files, refused events and a pause in capture."""
    for path, line, reason in report.skipped:
        click.echo(scrub(f"Skipped {path}{f':{line}' if line else ''}: {reason}"), err=True)
    for name, status in report.statuses.items():
        title = runtimes.get(name).title
        if status.unknown:
            counts = formats.in_words(status.unknown)
            click.echo(f"Records of {title} that were not understood: {counts}", err=True)
        if status.change:
            click.echo(scrub(f"{title}'s format seems to have changed. {status.cause}"), err=True)
    for name, error in report.refused.items():
        click.echo(scrub(f"The server refused {name}: {error}"), err=True)
    if privacy.is_paused():
        click.echo("Capture is paused. `selfimprove resume` starts it again.", err=True)


def _show_outcome(report: scanning.Report, server: Server) -> None:
    click.echo(f"{_counts(report)}; {report.new:,} new.")
    if report.drained:
        click.echo(f"Also sent {plural(report.drained, 'event')} that had waited for the server.")
    if report.new_facts:
        click.echo(
            f"Remembered {plural(report.new_facts, 'fact')} from what you typed, "
            "private to you and your agents. See the Memory page."
        )
    wanted = {"type": "error", "churn": "false", "sort": "count", "limit": MISTAKES_SHOWN}
    mistakes = server.get("/learnings", **wanted)["items"]
    if mistakes:
        click.secho("\nMost repeated mistakes", bold=True)
    for mistake in mistakes:
        click.echo(f"{mistake['count']:>7,}  {_one_line(_with_area(mistake))}")
    click.echo(f"\nDashboard: {server.get('/me')['dashboard']}")
    if report.corrections:
        click.echo("Corrections are yours to keep or erase, in the inbox there.")
    if not click.get_current_context().meta.get(REVIEW_FOLLOWS):
        click.echo("Next: `selfimprove review` turns repeated mistakes into lessons.")


def _with_area(mistake: dict[str, str]) -> str:
    """Put the tool before a mistake's title, as two tools can fail in the same words."""
    area, title = mistake["area"], mistake["title"]
    return title if area in title else f"{area}: {title}"


def _show_preview(report: scanning.Report, events: list[Event]) -> None:
    for event in events:
        click.echo(f"{event['type']:<10}  {_one_line(_gist(event))}")
        if "fact" in event:
            click.echo(f"{FACT:<10}  {_one_line('if you keep that correction: ' + event['fact'])}")
    click.echo(f"{_counts(report)}. Nothing was sent; add --json to see each event in full.")


def _gist(event: Event) -> str:
    """Sum up an event for the preview."""
    if event["type"] == FACT:
        return f"{event['body']['trigger']}: {event['body']['text']}"
    return event.get("text") or f"{event['tool']} {event['command']} -> {event['output']}"


def _counts(report: scanning.Report) -> str:
    """Say in a sentence how many calls, transcripts, failures and corrections were read."""
    return (
        f"Read {plural(report.tool_calls, 'tool call')} in {plural(report.files, 'transcript')}: "
        f"{plural(len(report.failures), 'failure')}, "
        f"{plural(len(report.corrections), 'correction')}"
    )


def _one_line(text: str) -> str:
    line = " ".join(scrub(text).split())
    return truncate(line, LINE_WIDTH)
