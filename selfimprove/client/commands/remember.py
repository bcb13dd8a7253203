from pathlib import Path

import click

from selfimprove.client import memory
from selfimprove.client.api import TIMEOUT_SECONDS, Server
from selfimprove.client.capture import extraction as switches
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.git import repos
from selfimprove.core import limits
from selfimprove.core.vocabulary import Category, MemoryTag, Trigger


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--category", type=click.Choice(list(map(str, Category)), case_sensitive=False))
@click.option("--tag", type=click.Choice(list(map(str, MemoryTag)), case_sensitive=False))
@click.option("--repo", default="", help="Only in this repo: a remote, or a folder like '.'")
@click.option("--private", is_flag=True, help="For you and your agents alone.")
@json_option
def remember(
    text: tuple[str, ...], category: str, tag: str, repo: str, private: bool, as_json: bool
) -> None:
    """Add one fact to memory, which agents get when a session starts.

    Of the category and the tag, either follows from the other. With neither, the wording decides.
    """
    if repo and Path(repo).is_dir():
        repo = repos.identify(str(Path(repo).resolve()))
    entry = memory.remember(
        Server.configured(timeout=limits.MODEL_SECONDS + TIMEOUT_SECONDS),  # it may compress
        " ".join(text),
        category=Category(category) if category else None,
        tag=MemoryTag(tag) if tag else None,
        repo=repo,
        private=private,
    )
    if as_json:
        print_json(entry)
    else:
        outcome, *notes = memory.account(entry)
        click.echo("\n".join([outcome, f"  {entry['text']}", *notes, entry["url"]]))


@click.command()
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
@click.argument(
    "triggers",
    nargs=-1,
    type=click.Choice(list(map(str, Trigger)), case_sensitive=False),
    metavar="[TRIGGER]...",
)
@json_option
def extraction(state: str | None, triggers: tuple[str, ...], as_json: bool) -> None:
    """List what is remembered from your prompts unasked, or turn triggers on or off."""
    if state and not triggers:
        raise click.UsageError(f"Name what to turn {state}: {', '.join(Trigger)}.")
    if state:
        switches.switch(map(Trigger, triggers), on=state == "on")
    on = switches.triggers()
    if as_json:
        print_json({"triggers": {trigger: trigger in on for trigger in Trigger}})
        return
    for trigger, meaning in switches.MEANINGS.items():
        click.echo(f"{'on' if trigger in on else 'off':<3}  {trigger:<14}  {meaning}")
    if state == "off":
        click.echo("\nWhat was remembered before stays until you delete it on the Memory page.")
