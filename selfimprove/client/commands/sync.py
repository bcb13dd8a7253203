from pathlib import Path

import click

from selfimprove.client import runtimes
from selfimprove.client import sync as syncing
from selfimprove.client.api import Server
from selfimprove.client.commands import consent
from selfimprove.client.commands.output import json_option, plural, print_json
from selfimprove.client.git.commits import Patch
from selfimprove.client.sync import listing, places
from selfimprove.client.sync.workspace import Action, Result
from selfimprove.core.text import scrub

PLANNED = {
    Action.CREATED: "Would create",
    Action.UPDATED: "Would update",
    Action.REMOVED: "Would remove",
    Action.APPLIED: "Would apply",
}


@click.command()
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="The folder to write in. Default: the current one if it has agents' files, else the "
    "top of its checkout.",
)
@click.option(
    "--runtime",
    type=click.Choice(runtimes.NAMES),
    help="Write only for this runtime. Default: for each that the workspace uses.",
)
@click.option("--all-repos", is_flag=True, help="Include what was approved for other repos.")
@click.option("--dry-run", is_flag=True, help="Show the changes and make none.")
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if anything is stale.")
@click.option("--yes", "-y", is_flag=True, help="Apply approved patches without asking.")
@json_option
def sync(
    workspace: Path | None,
    runtime: str | None,
    all_repos: bool,
    dry_run: bool,
    check: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Write approved skills, rules and lessons into a workspace, and remove withdrawn ones.

    A file or block that you wrote or edited is reported and left alone. An approved patch is shown,
    and applied as a commit if you agree.
    """

    def agrees(name: str, patch: Patch) -> bool:
        """Show a patch and ask whether to apply it, unless `--yes` has answered."""
        if as_json:  # a script is reading, and nobody is there to ask
            return yes
        state = "verified" if patch.verified else "unverified"
        consent.show(f"Patch {name} ({state}): {patch.summary}", patch.diff, is_diff=True)
        return yes or consent.ask("Apply it as a commit?")

    workspace, dry_run = workspace or places.default_root(Path.cwd()), dry_run or check
    report = syncing.sync(
        Server.configured(),
        workspace,
        runtime=runtime,
        all_repos=all_repos,
        dry_run=dry_run,
        consent=agrees,
    )
    if as_json:
        print_json(
            {
                "workspace": str(workspace),
                "repo": report.repo,
                "dry_run": dry_run,
                "files": [result._asdict() for result in report.results],
                "patches": [result._asdict() for result in report.patches],
                "left_out": report.left_out,
            }
        )
    else:
        _show(report, dry_run)
    if check and not report.was_current:
        raise click.ClickException("The synced files are out of date. Run `selfimprove sync`.")
    if any(action is Action.FAILED for _, action, _ in _rows(report)):
        raise click.exceptions.Exit(1)


def _rows(report: syncing.Report) -> list[Result]:
    """List a sync's results, with its patches first."""
    patches = [
        Result(f"patch {name}", action, f"commit {commit[:10]}" if commit else reason)
        for name, action, reason, commit in report.patches
    ]
    return [*patches, *report.results]


def _show(report: syncing.Report, dry_run: bool) -> None:
    """Print what a sync changed, or would change."""
    news = [row for row in _rows(report) if row.action is not Action.UNCHANGED]
    for path, action, reason in news:
        verb = PLANNED[action] if dry_run and action in PLANNED else action.title()
        verb = "Conflict in" if action is Action.CONFLICT else verb
        click.echo(scrub(f"{verb} {path}: {reason}" if reason else f"{verb} {path}"))
    if not (report.results or report.patches):
        click.echo(
            "Nothing is approved for this workspace. Approvals are in the dashboard's inbox."
        )
    elif not news:
        files = f"{plural(len(report.results), 'file')} up" if report.results else "Up"
        click.echo(f"{files} to date. Nothing was changed.")
    if report.rules_over_budget:
        click.echo(
            f"The block has no room for {plural(report.rules_over_budget, 'rule')}, so it points "
            f"agents to {listing.PAGE}. Shorten or withdraw rules to have them all loaded."
        )
    if report.left_out:
        click.echo(
            f"Left out {plural(report.left_out, 'item')} approved only for repos other than "
            f"{scrub(report.repo)}. --all-repos includes them."
        )
