from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import click

from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, plural, print_json, progress_bar
from selfimprove.client.transfer import exports, notes
from selfimprove.core.text import scrub
from selfimprove.formats.notes.parcels import Outcome
from selfimprove.formats.notes.records import Reading, Skipped

FILES_SHOWN = 30


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and store nothing.")
@click.option("--repo", default="", help="Serve the lessons only in the repo with this remote.")
@json_option
def import_(paths: tuple[Path, ...], dry_run: bool, repo: str, as_json: bool) -> None:
    """Import notes files, or all those in a workspace.

    Reads CLAUDE.md, AGENTS.md, Cursor's rules, MEMORY.md with its topic files, .learnings/,
    learnings.jsonl, self-review.md, a cyber-bye tree, free-form Markdown such as
    tasks/lessons.md, and a full export. Importing again adds only what is new.
    """
    server, outcome = Server.configured(), Outcome()
    with progress_bar("Importing") as on_progress:
        found = notes.find(paths)
        notes.confine(found.readings, repo)
        for path in found.full_exports:  # first, since it needs an empty project
            outcome += notes.outcome_of(exports.load(server, path, dry_run=dry_run))
        outcome += notes.send(found.readings, server, on_progress, dry_run=dry_run)

    _show_skipped(outcome.skipped)
    if as_json:
        print_json(asdict(outcome))
    elif found.readings or found.full_exports:
        _show_files([one for one in found.readings if one.format])
        _show_outcome(outcome, server, dry_run)
    else:
        click.echo("No notes found. To import any other Markdown file, name it.")
    if not found.is_whole:
        raise click.exceptions.Exit(1)


def _show_skipped(skipped: list[Skipped]) -> None:
    """Print each reason once for a file, with its lines."""
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for one in skipped:
        lines[one.path, one.reason] += [str(one.line)] if one.line else []
    for (path, reason), numbers in lines.items():
        place = f"{path}:{','.join(numbers)}" if numbers else path
        click.echo(scrub(f"Skipped {place}: {reason}"), err=True)


def _show_files(readings: list[Reading]) -> None:
    for one in readings[:FILES_SHOWN]:
        click.echo(scrub(f"{len(one.records):>7,}  {one.path} ({one.format})"))
    if more := readings[FILES_SHOWN:]:
        click.echo(f"{sum(len(one.records) for one in more):>7,}  in {len(more):,} more files")


def _show_outcome(outcome: Outcome, server: Server, dry_run: bool) -> None:
    entries = f"{outcome.entries:,} {'entry' if outcome.entries == 1 else 'entries'}"
    updated = f", {outcome.updated:,} updated" if outcome.updated else ""
    click.echo(f"Read {entries}: {outcome.new:,} new{updated}.")
    if dry_run:
        click.echo("Nothing was stored.")
    elif outcome.batch:
        me = server.get("/me")
        page = f"{me['dashboard']}imports/{outcome.batch}/"
        waits = me["role"] == "agent"
        click.echo(f"{'It waits for approval' if waits else 'See it, or undo it'}: {page}")
        if outcome.held:
            click.echo(f"Until then, only you can see its {plural(outcome.held, 'correction')}.")
