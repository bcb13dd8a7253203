from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from selfimprove.client import transcripts
from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.commands.output import json_option, plural, print_json
from selfimprove.client.errors import ClientError, Refused, Unreachable
from selfimprove.client.git import repos
from selfimprove.client.guards import allowances, copy, records, tampering
from selfimprove.client.guards.machine import GuardsView, Machine
from selfimprove.client.guards.storage import Damaged
from selfimprove.client.learner import backtest
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits
from selfimprove.core.guards import calls, fields, matching, validation, wording
from selfimprove.core.guards.policy import LiveGuard
from selfimprove.core.text import clean


@click.group()
def guard() -> None:
    """Add, list, test and lift the checks that stop a mistake before the call."""


def _field_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add an option to the command for each guard condition."""
    for name in reversed(fields.NAMES):
        label, hint = fields.LABELS[name]
        option = f"--{name.replace('_', '-')}"
        command = click.option(option, multiple=True, help=f"{label}. {hint}")(command)
    return command


@guard.command()
@click.argument("lesson", nargs=-1, required=True)
@_field_options
@click.option("--repo", default="", help="A remote or a folder. Default: the repo that you are in.")
@click.option("--everywhere", is_flag=True, help="In every repo of the project.")
@click.option("--dry-run", is_flag=True, help="Only test it on your history. Needs no server.")
@json_option
def add(
    lesson: tuple[str, ...],
    repo: str,
    everywhere: bool,
    dry_run: bool,
    as_json: bool,
    **given: tuple[str, ...],
) -> None:
    """Test a guard on your history and add it. LESSON is what a stopped agent is told.

    Repeat an option to give alternatives. With an agent's token, the guard waits for approval.
    """
    try:
        checked = validation.validate({name: list(values) for name, values in given.items()})
    except validation.InvalidGuard as error:
        raise ClientError(str(error)) from error
    if repo and everywhere:
        raise click.UsageError("Give either --repo or --everywhere.")
    scope = "" if everywhere else _scope(repo)
    server = None if dry_run else Server.configured()
    result = backtest.run({"": checked}, _history(()), scope)[""]
    added = {"words": wording.describe(checked), "history": result.counts()}
    if server:
        if len(text := " ".join(lesson)) > limits.LESSON_LENGTH:
            raise ClientError(f"A lesson holds {limits.LESSON_LENGTH:,} characters at most.")
        texts = checked.as_dict() | {"lesson": text, "repo": scope}
        sent = {name: clean(value, 2 * limits.LESSON_LENGTH) for name, value in texts.items()}
        added = _report_test(server, server.post("/guards", sent)["id"], result)
        copy.refresh(server)
    if as_json:
        print_json(added)
        return
    click.echo(f"{added['words']} It holds {f'in {scope}' if scope else 'everywhere'}.")
    _print_test(result, is_rule=True)
    if server:
        state = "is on" if added["state"] == "on" else "stops nothing until an owner approves it"
        click.echo(f"Guard {added['id']} {state}: {added['url']}")


@guard.command("list")
@json_option
def list_guards(as_json: bool) -> None:
    """List the project's guards with what they have done, or this machine's copy in an outage."""
    try:
        server = Server.configured(timeout=limits.CHECK_SECONDS)
        records.send(server)
        page = server.get("/guards", limit=limits.PAGE_ITEMS)
        page["only_here"] = _only_here({item["key"] for item in page["items"]})
    except Unreachable as error:
        click.echo(f"{error}\nThese are the guards in this machine's copy.", err=True)
        items = [_as_listed(live) for live in copy.load()]
        page = {"items": items, "count": len(items), "only_here": []}
    if as_json:
        print_json(page)
        return
    for item in page["items"]:
        click.echo(_describe(item))
    if page["only_here"]:
        click.secho("\nOnly on this machine: about its own files, or failed only once", bold=True)
        click.echo("\n".join(map(_describe, page["only_here"])))
    if more := page["count"] - len(page["items"]):
        click.echo(f"And {more:,} more on the Guards page.", err=True)
    elif not (page["count"] or page["only_here"]):
        click.echo("No guard yet. Add one with `selfimprove guard add`.", err=True)


@guard.command()
@click.argument("line", required=False)
@click.option("--edit", "edited", metavar="PATH", help="Try an edit of this file instead.")
@click.option("--text", default="", help="What that edit writes.")
@click.option("--guard", "number", type=int, metavar="ID", help="Only this one, even if it is off.")
@click.option(
    "--history",
    "places",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Transcripts to test on. Default: the runtimes' usual places.",
)
@json_option
def test(
    line: str | None,
    edited: str | None,
    text: str,
    number: int | None,
    places: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Say which guards would stop the shell LINE here, without running it.

    With no LINE, test the guards on your history, and send the server only the counts.
    """
    if number is None:
        with suppress(ClientError):
            copy.refresh(Server.configured(timeout=limits.CHECK_SECONDS))
        guards = copy.load()
    else:
        guards = [LiveGuard.from_dict(Server.configured().get(f"/guards/{number}"))]
    cwd = str(Path.cwd())
    if edited is not None:
        _try(guards, calls.edit(edited, cwd, text), as_json)
    elif line is not None:
        _try(guards, calls.shell(line, cwd), as_json)
    else:
        _test_on_history(guards, places, as_json)


@guard.command()
@click.argument("number", metavar="[ID]", type=int, required=False)
@click.option("--session", default="", help="Default: the one in which it last blocked a call.")
def allow(number: int | None, session: str) -> None:
    """Lift a block for one session. With no ID, the guard that blocked a call last."""
    _require_a_person()
    live, session = allowances.allow(number, session)
    with suppress(ClientError):  # the next hook sends it
        records.send(Server.configured(timeout=limits.CHECK_SECONDS))
    click.echo(f"Guard {live.id} is lifted for session {session}. Tell the agent to try again.")


@guard.command()
@click.argument("number", metavar="ID", type=int)
def off(number: int) -> None:
    """Switch a guard off. For an approved one, that takes an owner's token or the guard's page."""
    _require_a_person()
    server = Server.configured()
    try:
        server.post(f"/guards/{number}/off", {})
    except Refused as error:
        if error.status != 403:
            raise
        page = server.get(f"/guards/{number}")["url"]
        raise ClientError(f"Only an owner can switch guard {number} off: {page}") from error
    copy.refresh(server)
    click.echo(f"Guard {number} is off. Other machines hear of it with their next prompt.")


def _only_here(served_keys: set[str]) -> list[dict[str, Any]]:
    """List the learned guards that remind here, and that the server does not have."""
    with suppress(Damaged):  # `doctor` reports it
        return [_as_listed(it) for it in copy.load() if not (it.id or it.name in served_keys)]
    return []


def _require_a_person() -> None:
    if tampering.is_run_by_an_agent():
        raise ClientError("Only a person can do this, in a terminal of their own.")


def _scope(repo: str) -> str:
    """Return the repo that was named or that this folder is in, or "" for everywhere."""
    folder = Path(repo or ".").expanduser()
    if not folder.is_dir():
        return repo
    here = str(folder.resolve())
    return repos.identify(here) if repo or repos.is_in_one(here) else ""


def _history(places: tuple[Path, ...]) -> History:
    """Open the transcripts in these places, or the usual ones, without excluded work."""
    return History(places or transcripts.usual_places(), excluded=privacy.Rules().excludes)


def _report_test(server: Server, number: int, result: backtest.Result) -> Any:
    """Send the result of a guard's test on history to the server."""
    return server.post(f"/guards/{number}/history", result.report())


def _try(guards: list[LiveGuard], call: calls.Call, as_json: bool) -> None:
    """Print which guards would stop the call."""
    machine = Machine(call.cwd)
    stopping = [it for it in guards if matching.matches(it.guard, call, GuardsView(machine, it))]
    if as_json:
        print_json({"stopped_by": [_as_listed(live) for live in stopping]})
    else:
        rows = [_describe(_as_listed(live)) for live in stopping]
        click.echo("\n".join(rows) or f"Stopped by none of {plural(len(guards), 'guard')}.")


def _test_on_history(guards: list[LiveGuard], places: tuple[Path, ...], as_json: bool) -> None:
    scopes = {live: live.repos for live in guards}
    results = backtest.run({live: live.guard for live in guards}, _history(places), scopes=scopes)
    if not places:  # other transcripts are not this person's history
        with suppress(ClientError):
            server = Server.configured(timeout=limits.CHECK_SECONDS)
            for live in (it for it in guards if it.id):
                _report_test(server, live.id, results[live])
    if as_json:
        print_json({"items": [_as_listed(it) | {"history": results[it].counts()} for it in guards]})
        return
    for live in guards:
        click.echo(f"{live.id or 'new'}  {wording.describe(live.guard)}")
        _print_test(results[live], is_rule=not live.is_learned)
    if not guards:
        click.echo("No guard is on. Add one with `selfimprove guard add`.", err=True)


def _print_test(result: backtest.Result, *, is_rule: bool) -> None:
    click.echo(f"    {result.sentence(is_rule=is_rule and bool(result.good))}")
    for example in result.examples:
        click.echo(f"      {'failed' if example.failed else 'worked'}  {example.command}")


def _as_listed(live: LiveGuard) -> dict[str, Any]:
    """Convert a locally stored guard to the shape that the API lists."""
    named = {"id": live.id or None, "lesson": live.lesson, "repos": list(live.repos)}
    return live.guard.as_dict() | named | {"words": wording.describe(live.guard)}


def _describe(item: dict[str, Any]) -> str:
    """Format a guard for the terminal, with its lesson, repos and counts."""
    state = f"[{item['state']}] " if item.get("state", "on") != "on" else ""
    facts = [", ".join(item["repos"]) or "everywhere"]
    if counts := item.get("counts"):
        facts += [plural(counts[f"{noun}s"], noun) for noun in ("stop", "override", "allowance")]
    lesson = " ".join(item["lesson"].split())
    return f"{item['id'] or 'new'}  {state}{item['words']}\n    {lesson}\n    {'; '.join(facts)}"
