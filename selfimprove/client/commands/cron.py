from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from selfimprove.client import local_zone
from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.git import repos
from selfimprove.core import limits
from selfimprove.core.text import clean


@click.group()
def cron() -> None:
    """Set, list and cancel jobs that fire once."""


@cron.command()
@click.argument("purpose", nargs=-1, required=True)
@click.option(
    "--at",
    required=True,
    help="Such as 'friday 17:00', 'tomorrow 9am' or 'in 20 minutes', in this machine's zone.",
)
@click.option("-m", "--message", default="", help="The reminder or the task. Default: PURPOSE.")
@click.option(
    "--action",
    type=click.Choice(["reminder", "task", "review", "report"]),
    default="reminder",
    show_default=True,
    help="Remind you, hand a task to your agent, run a review or report the open escalations.",
)
@click.option("--agent", default="", help="Hand it only to your agent of this name.")
@click.option("--repo", default="", help="Only in this repo: a remote, or a folder like '.'")
@json_option
def add(purpose: tuple[str, ...], repo: str, as_json: bool, **fields: str) -> None:
    """Set a job. Every member of the project can see its PURPOSE, but not its message."""
    if repo and Path(repo).is_dir():
        repo = repos.identify(str(Path(repo).resolve()))
    fields |= {"purpose": " ".join(purpose), "repo": repo}
    redacted = {name: clean(text, limits.TEXT_LENGTH) for name, text in fields.items()}
    job = Server.configured().post("/crons", redacted | local_zone.field())
    if as_json:
        print_json(job)
    else:
        click.echo(f"{job['id']} fires once, on {job['when']}.")


@cron.command("list")
@click.option("--status", type=click.Choice(["active", "completed", "cancelled"]))
@click.option("--limit", type=click.IntRange(0, limits.PAGE_ITEMS), default=50, show_default=True)
@json_option
def list_jobs(status: str | None, limit: int, as_json: bool) -> None:
    """List the active jobs, the next first, and then the others with their results."""
    wanted = local_zone.field() | ({"status": status} if status else {})
    page = Server.configured().get("/crons", limit=limit, **wanted)
    if as_json:
        print_json(page)
        return
    for job in page["items"]:
        click.echo(_describe(job))
    if more := page["count"] - len(page["items"]):
        click.echo(f"And {more:,} more. --limit shows them.", err=True)
    elif not page["count"]:
        click.echo("No job. Set one with `selfimprove cron add`.", err=True)


@cron.command()
@click.argument("job", metavar="ID")
@json_option
def cancel(job: str, as_json: bool) -> None:
    """Cancel a job, or withdraw a task that no agent has taken yet."""
    cancelled = Server.configured().post(f"/crons/{quote(job.strip(), safe='')}/cancel", {})
    if as_json:
        print_json(cancelled)
    else:
        click.echo(f"Cancelled {cancelled['id']}.")


def _describe(job: dict[str, Any]) -> str:
    """Format a job for the terminal, with its result if it has one."""
    line = f"{job['id']}  {job['status']}  {job['action']}  {job['when']}"
    return f"{line}\n    {job['result']}" if job["result"] else line
