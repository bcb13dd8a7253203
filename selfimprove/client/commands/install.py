import sys
from pathlib import Path

import click

from selfimprove.client import connection, runtimes
from selfimprove.client import install as installer
from selfimprove.client.capture import extraction
from selfimprove.client.commands import reviewer
from selfimprove.client.commands.connect import ask_for_token
from selfimprove.core.facts import PERSONAL

runtime_argument = click.argument("runtime", type=click.Choice(runtimes.NAMES))
repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Use this repo's settings, not the user's.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes and make none.")


@click.command()
@runtime_argument
@repo_option
@dry_run_option
@click.option(
    "--project",
    metavar="SLUG",
    help="Make this whole machine feed that project. Default: the one that it feeds now.",
)
def install(runtime: str, repo: Path | None, dry_run: bool, project: str | None) -> None:
    """Add the hooks, the MCP server and the skill to an agent's settings."""
    if project:
        _feed(project, dry_run)
    report = installer.install(runtime, repo, dry_run=dry_run)
    _show(report, dry_run, idle=f"{runtime} is already set up. Nothing was changed.")
    if not dry_run and sys.stdin.isatty() and sys.stdout.isatty():
        reviewer.ask_consent(runtime)
        _offer_personal_triggers()


@click.command()
@runtime_argument
@repo_option
@dry_run_option
def uninstall(runtime: str, repo: Path | None, dry_run: bool) -> None:
    """Take out of an agent's settings what `install` added."""
    report = installer.uninstall(runtime, repo, dry_run=dry_run)
    _show(report, dry_run, idle=f"{runtime} is not set up here. Nothing was changed.")


def _feed(project: str, dry_run: bool) -> None:
    """Connect this machine's agents to another project, and say so."""
    before = connection.current()
    if before and before.project == project:
        return
    instead = f", and no longer {before.project}" if before else ""
    if not dry_run:
        connection.move_to(project, lambda: ask_for_token(f"An agent token of {project}"))
    click.echo(f"Every agent here {'would feed' if dry_run else 'now feeds'} {project}{instead}.")


def _show(report: installer.Report, dry_run: bool, *, idle: str) -> None:
    """Print the files that were or would be changed, and the report's notes."""
    for file in report.changed:
        verb = "create" if file.before is None else "delete" if file.text is None else "change"
        click.echo(f"Would {verb} {file.path}" if dry_run else f"{verb.title()}d {file.path}")
        for change in file.changes:
            click.echo(f"  {change}")
    if not report.changed:
        click.echo(idle)
    for note in report.notes:
        click.echo(f"\n{note}")


def _offer_personal_triggers() -> None:
    """Ask once about each personal extraction trigger.

    They stay off unless the person says yes.
    """
    chosen = extraction.choices()
    if not (unasked := [trigger for trigger in PERSONAL if trigger not in chosen]):
        return
    click.echo(
        "\nRules, priorities and project news that you type to an agent are remembered. Personal "
        "notes can be too.\nOnly the sentence goes to the server, private to you and your agents, "
        "though whoever runs it can read its database."
    )
    for trigger in unasked:
        wanted = click.confirm(f"Remember {extraction.MEANINGS[trigger]}?", default=False)
        extraction.switch([trigger], on=wanted)
    click.echo("Change this at any time with `selfimprove extraction on|off TRIGGER`.")
