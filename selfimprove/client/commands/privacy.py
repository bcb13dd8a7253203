from datetime import UTC, datetime

import click

from selfimprove.client.capture import privacy
from selfimprove.client.commands.output import json_option, print_json


@click.command()
def pause() -> None:
    """Stop capturing on this machine. No later scan sends what happens meanwhile."""
    privacy.pause(datetime.now(UTC))
    click.echo("Capture is paused. Start it again with `selfimprove resume`.")


@click.command()
def resume() -> None:
    """Capture again after a pause."""
    privacy.resume(datetime.now(UTC))
    click.echo("Capture is on.")


@click.command()
@click.argument("repo_or_folder", required=False)
@json_option
def exclude(repo_or_folder: str | None, as_json: bool) -> None:
    """Let nothing from a repo or folder leave this machine. With no argument, list them."""
    place = None if repo_or_folder is None else privacy.exclude(repo_or_folder)
    excluded = privacy.Rules().excluded
    if as_json:
        print_json({"excluded": excluded})
    elif place:
        click.echo(f"Excluded {place}. What was captured there before stays on the server.")
    elif excluded:
        click.echo("\n".join(excluded))
    else:
        click.echo("Nothing is excluded. Add a place with `selfimprove exclude FOLDER`.", err=True)


@click.command()
@click.argument("repo_or_folder")
def include(repo_or_folder: str) -> None:
    """Capture from an excluded repo or folder again."""
    place = privacy.include(repo_or_folder)
    click.echo(f"Included {place}. To send what was passed over, run `selfimprove scan --rescan`.")
