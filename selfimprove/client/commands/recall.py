from pathlib import Path

import click

from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.git import repos
from selfimprove.core import limits
from selfimprove.core.text import clean


@click.command()
@click.argument("query", nargs=-1)
@click.option("--task-slug", "--task", help="Put this task's lessons first.")
@click.option("--tag", "--tags", "tags", multiple=True, help="Match this tag too. May be repeated.")
@click.option("--repo", help="Only lessons that apply in this repo: a remote, or a folder like '.'")
@click.option("--limit", type=int, default=limits.RECALL_LESSONS, show_default=True)
@click.option("--budget", type=int, default=limits.RECALL_BUDGET, help="Characters at most.")
@json_option
def recall(
    *,
    query: tuple[str, ...],
    task_slug: str | None,
    tags: tuple[str, ...],
    repo: str | None,
    limit: int,
    budget: int,
    as_json: bool,
) -> None:
    """Show the lessons that match a task, as an agent gets them."""
    if not (query or task_slug or tags):
        raise click.UsageError("Describe the task, or give --task-slug or --tag.")
    if repo and Path(repo).is_dir():
        repo = repos.identify(str(Path(repo).resolve()))
    words = {"query": " ".join(query), "task_slug": task_slug or "", "tags": ",".join(tags)}
    question = {name: clean(text, limits.TEXT_LENGTH) for name, text in words.items()}
    answer = Server.configured().post(
        "/recall", question | {"repo": repo, "limit": limit, "budget": budget}
    )
    if as_json:
        print_json(answer)
    elif answer["text"]:
        click.echo(answer["text"])
    else:
        click.echo("No lesson matches.", err=True)
