"""The first five minutes: each step says what it does, and asks before it changes anything."""

import os
import shutil
import sys
import webbrowser
from collections.abc import Callable
from pathlib import Path

import click

from selfimprove.client import install as installer
from selfimprove.client import local_zone, runtimes, transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.commands import inbox, replay, review, reviewer, scan
from selfimprove.client.commands.output import progress_bar
from selfimprove.client.errors import ClientError
from selfimprove.client.learner import replay as playback
from selfimprove.client.reviewer import settings as reviewer_settings
from selfimprove.client.setup import local_server, service
from selfimprove.client.transcripts.history import History

_INBOX_ITEMS = 5

Ask = Callable[[str], bool]


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--yes",
    is_flag=True,
    help="Ask nothing: start, connect and scan, but leave the reviewer and the service off.",
)
@click.pass_context
def setup(context: click.Context, paths: tuple[Path, ...], yes: bool) -> None:
    """Find your agents, show what would have been stopped, and set everything up.

    With no PATHS, it reads each runtime's transcripts in their usual place. It can be run again.
    """

    def ask(question: str) -> bool:
        return yes or click.confirm(question, default=True)

    found = [name for name in runtimes.NAMES if _is_here(name)]
    titles = ", ".join(runtimes.get(name).title for name in found)
    click.echo(f"Found {titles}." if found else "Found no agent on this machine.")
    has_history = _show_history(list(paths) or transcripts.usual_places())

    _heading("The server")
    if not _have_server(ask, offers_service=not yes):
        click.echo("Nothing was changed. To use a team's server: selfimprove connect URL")
        return
    server = Server.configured()
    _offer_zone(server, ask)

    if found:
        _heading("Your agents")
    for name in found:
        if _connect(name, ask) and not yes:
            reviewer.ask_consent(name)

    if has_history:
        _heading("Your history")
        click.echo(
            "A scan sends the server your agents' failures, and the corrections and rules that you "
            "typed.\nSecrets are removed, and only you see your words unless you share them."
        )
        if ask("Scan it, and look for repeats?"):
            context.meta[scan.REVIEW_FOLLOWS] = True
            context.invoke(scan.scan, paths=paths)
            review.run(server)
            if not yes:
                _offer_learning(context, paths)
    _open_inbox(server, in_browser=not yes)


def _is_here(name: str) -> bool:
    """Say whether a runtime has transcripts or its program on this machine."""
    has_transcripts = any(place.exists() for place in runtimes.reader(name).usual_places())
    return has_transcripts or bool(shutil.which(runtimes.get(name).program or name))


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _show_history(places: list[Path]) -> bool:
    """Replay the transcripts and print the result, and say whether they held any calls."""
    with progress_bar("Replaying") as on_progress:
        history = History(places, excluded=privacy.Rules().excludes, on_progress=on_progress)
        report = playback.run(history)
    if report.tool_calls:
        click.echo()
        replay.show(report)
    return bool(report.tool_calls)


def _have_server(ask: Ask, *, offers_service: bool) -> bool:
    """Find the server or start one. False means that the person wants none here."""
    is_up = local_server.answers()
    if not local_server.is_ours():
        me = Server.configured().get("/me")
        click.echo(f"This machine feeds {me['project']}, at {me['dashboard']}")
        return True
    if not (is_up or ask("Start the dashboard on this machine? Only this machine can reach it.")):
        return False
    port = local_server.saved_port() if is_up else local_server.free_port()
    if offers_service and _keep_running(port, now=not is_up):
        local_server.wait()
    elif not is_up:
        process = local_server.start(port)
        click.echo(f"It runs until this machine restarts, or until `kill {process}`.")
        click.echo("`selfimprove setup` starts it again. Guards hold while it is down.")
    click.echo(f"It is at {Server.configured().url}")
    return True


def _keep_running(port: int, *, now: bool) -> bool:
    """Offer to install the server as a user service, and say whether that was done."""
    unit = service.for_this_machine(port)
    if unit is None or unit.path.exists():
        return False
    if not click.confirm("Keep it running as a user service, from each login?", default=True):
        return False
    try:
        unit.install(now=now)
    except (ClientError, OSError) as error:
        click.echo(f"No service was made. {error}")
        return False
    click.echo(f"Wrote {unit.path}. To stop it: {unit.how_to_stop}")
    return True


def _offer_zone(server: Server, ask: Ask) -> None:
    """Offer to move a local project's nightly review to this machine's time zone."""
    me, zone = server.get("/me"), local_zone.name()
    if not (zone and me["may_want_a_zone"] and zone != me["time_zone"] and local_server.is_ours()):
        return
    when = f"{me['review_time'][:5]}, {me['time_zone']} time"
    if ask(f"It looks for repeats every night at {when}. Use your zone, {zone}, instead?"):
        local_server.run("project", "zone", me["project"], zone)


def _connect(name: str, ask: Ask) -> bool:
    """Offer to install into a runtime, and say whether it is now connected."""
    title = runtimes.get(name).title
    try:
        planned = installer.install(name, None, dry_run=True).changed
        if not planned:
            click.echo(f"{title} is connected.")
            return True
        if not ask(f"Connect {title}? This adds hooks, an MCP server and a skill to its settings."):
            return False
        report = installer.install(name, None, dry_run=False)
    except ClientError as error:  # the other agents can still be connected
        click.echo(f"{title} was not connected. {error}")
        return False
    click.echo("\n".join([*report.notes, f"`selfimprove uninstall {name}` takes it out again."]))
    return True


def _offer_learning(context: click.Context, paths: tuple[Path, ...]) -> None:
    """Offer to have the reviewer read earlier sessions, with an estimate of the cost."""
    if not reviewer_settings.reviewers():
        return
    try:
        estimate = reviewer.estimate(paths)
        question = f"\n{estimate}\nHave the reviewer read these earlier sessions now?"
        if estimate and click.confirm(question, default=False):
            context.invoke(reviewer.learn, paths=paths)
    except ClientError as error:
        click.echo(str(error))


def _open_inbox(server: Server, *, in_browser: bool) -> None:
    page = server.get("/inbox", limit=_INBOX_ITEMS)
    _heading("Most worth approving" if page["items"] else "Nothing needs you yet")
    inbox.print_briefly(page["items"])
    if local_server.is_ours():
        link = local_server.run("login-link")
        click.echo(f"\nOpen your inbox with this link, which works once:\n  {link}")
    else:
        link = server.get("/me")["dashboard"]
        click.echo(f"\nYour inbox: {link}")
    # With no display, the browser would be one that takes over the terminal.
    has_display = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if in_browser and has_display and sys.stdout.isatty():
        webbrowser.open(link)
