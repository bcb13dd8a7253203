"""List what asks for a decision, and decide it, in a terminal."""

import os
import sys
from collections import Counter
from typing import Any

import click

from selfimprove.client import config
from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, plural, print_json
from selfimprove.client.errors import Refused
from selfimprove.core import limits
from selfimprove.formats import patch

Item = dict[str, Any]

_NEEDS_AN_OWNER = (
    "Deciding needs an owner's token, and never the saved one, which agents can read. Make one "
    "with `selfimprove token create --project SLUG --role owner`, and put it in SELFIMPROVE_TOKEN "
    "for this command."
)
_yes_option = click.option("--yes", is_flag=True, help="Do not ask after showing it.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def inbox(context: click.Context, as_json: bool) -> None:
    """List what asks you for a decision, the costliest first."""
    if context.invoked_subcommand:
        return
    items = _fetch(Server.configured())
    if as_json:
        print_json({"items": items})
        return
    print_briefly(items)
    hint = f"{plural(len(items), 'decision')}. Go through them with `selfimprove inbox decide`."
    click.echo(f"\n{hint}" if items else "Nothing needs you.")


@inbox.command()
@click.argument("item_id", metavar="ID")
def show(item_id: str) -> None:
    """Print one item, with the exact text of all that it offers."""
    _print_whole(_find(Server.configured(), item_id))


@inbox.command()
@click.argument("item_id", metavar="ID")
@click.option("--lesson", default="", help="Your own words, in place of the proposal.")
@click.option("--only-lesson", is_flag=True, help="Approve no guard or skill with it.")
@_yes_option
def accept(item_id: str, lesson: str, only_lesson: bool, yes: bool) -> None:
    """Approve an item's proposal and its ticked parts. Needs an owner's token."""
    server = _as_owner()
    item = _find(server, item_id)
    _print_whole(item)
    if yes or click.confirm("Accept it?"):
        _send(server, item, "accept", lesson=lesson, only_lesson=only_lesson)


@inbox.command()
@click.argument("item_id", metavar="ID")
@_yes_option
def decline(item_id: str, yes: bool) -> None:
    """Say no to an item. Needs an owner's token."""
    server = _as_owner()
    item = _find(server, item_id)
    _print_whole(item)
    if yes or click.confirm("Decline it?"):
        _send(server, item, "decline")


@inbox.command()
def decide() -> None:
    """Go through the items one by one. Needs an owner's token."""
    server = _as_owner()
    for item in _fetch(server):
        _print_whole(item)
        choices = click.Choice(["a", "w", "d", "s", "q"])
        asked = "[a]ccept, [w]rite the lesson, [d]ecline, [s]kip or [q]uit"
        key = click.prompt(asked, type=choices, default="s", show_choices=False)
        if key == "q":
            return
        try:
            if key == "d":
                _send(server, item, "decline")
            elif key != "s":
                _send(server, item, "accept", lesson=click.prompt("Lesson") if key == "w" else "")
        except Refused as refusal:
            _print(str(refusal), fg="red")
        click.echo()
    click.echo("That was all.")


def print_briefly(items: list[Item]) -> None:
    for item in items:
        _print_heading(item)
        if item["proposal"] and item["proposal"] != item["title"]:
            _print(item["proposal"].partition("\n")[0], indent=2)
        kinds = Counter(part["kind"] for part in item["parts"] if part["kind"] != "words")
        if parts := [plural(number, kind) for kind, number in kinds.items()]:
            _print(f"with {' and '.join(parts)}", indent=2, dim=True)


def _as_owner() -> Server:
    """Return a server connection with an owner's token, asking for one at a terminal."""
    saved = config.settings().get("token")
    token = os.environ.get("SELFIMPROVE_TOKEN", "").strip()
    if token in ("", saved) and sys.stdin.isatty():
        token = click.prompt("An owner's token", hide_input=True).strip()
    if token in ("", saved):
        raise click.ClickException(_NEEDS_AN_OWNER)
    server = Server(Server.configured().url, token)
    if server.get("/me")["role"] not in ("owner", "admin"):
        raise click.ClickException(_NEEDS_AN_OWNER)
    return server


def _fetch(server: Server) -> list[Item]:
    """Fetch every page of the inbox."""
    items: list[Item] = []
    while True:
        page = server.get("/inbox", limit=limits.PAGE_ITEMS, offset=len(items))
        items += page["items"]
        if not page["items"] or len(items) >= page["count"]:
            return items


def _find(server: Server, item_id: str) -> Item:
    """Fetch the inbox item with that id, or say that there is none."""
    for item in _fetch(server):
        if item["id"] in (item_id, f"mistake-{item_id}"):
            return item
    raise click.ClickException("The inbox has no item with that id. See `selfimprove inbox`.")


def _send(server: Server, item: Item, verb: str, **more: object) -> None:
    """Accept or decline an inbox item on the server, and say so."""
    server.post(f"/inbox/{item['id']}/{verb}", {"revision": item["revision"], **more})
    click.echo("Accepted." if verb == "accept" else "Declined.")


def _print_heading(item: Item) -> None:
    about = ", ".join(filter(None, [item["kind"], item["cost"]]))
    _print(f"{item['id']} ({about}): {' '.join(item['title'].split())}", bold=True)


def _print_whole(item: Item) -> None:
    """Print an inbox item in full, with its question, proposal and parts."""
    _print_heading(item)
    _print(item["question"])
    _print(item["proposal"] or "(Nothing is proposed.)", indent=2, fg="cyan")
    if item["repos"] is not None:
        _print(f"In {', '.join(item['repos']) or 'every repo'}.", indent=2, dim=True)
    if item["warning"]:
        _print(item["warning"], indent=2, fg="yellow")
    for part in item["parts"]:
        _print(f"[{'x' if part['is_ticked'] else ' '}] {part['kind'].capitalize()}")
        _print("\n".join(filter(None, [part["text"].rstrip(), part["note"]])), indent=4)
    _print(item["url"], dim=True)


def _print(text: str, indent: int = 0, **style: Any) -> None:
    """Print text that agents or tools wrote, with its control characters escaped."""
    for line in patch.visible(text):
        click.secho(" " * indent + line, **style)
