import json
import os
import signal
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import click

from selfimprove.client.api import Server
from selfimprove.client.commands import consent
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.evolver import intents, loop, reporting, settings
from selfimprove.client.evolver.cycle import Evolver, Idle, Plan
from selfimprove.client.evolver.record import Cycle, Result
from selfimprove.client.evolver.workspace import Workspace, require_no_evolver_above
from selfimprove.core.evolution import Outcome
from selfimprove.core.text import scrub

workspace_option = click.option(
    "--workspace",
    "folder",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder in the git repo. Default: the current one.",
)


@click.group(invoke_without_command=True)
@workspace_option
@click.option("--review", is_flag=True, help="Show the result, and ask before it is kept.")
@click.option("--loop", "--mad-dog", "looping", is_flag=True, help="Run cycles until stopped.")
@click.option("--dry-run", is_flag=True, help="Show the intent and the prompt. Run nothing.")
@click.option(
    "--strategy",
    type=click.Choice(list(intents.STRATEGIES), case_sensitive=False),
    envvar="EVOLVE_STRATEGY",
    show_envvar=True,
    help="Draw the intent with this strategy's odds.",
)
@click.option("--seed", envvar="EVOLVE_SEED", show_envvar=True, help="Make the draws repeatable.")
@json_option
@click.pass_context
def evolve(
    context: click.Context,
    folder: Path | None,
    review: bool,
    looping: bool,
    dry_run: bool,
    strategy: str | None,
    seed: str | None,
    as_json: bool,
) -> None:
    """Have your agent repair or improve this git repo, in a throwaway worktree.

    What it makes waits for approval in the inbox. A worktree is not a sandbox: the agent and the
    check can do whatever you can. Start with `selfimprove evolve setup`.
    """
    if context.invoked_subcommand:
        return
    workspace = _workspace(folder)
    chosen = settings.load(workspace.name)
    tool = os.environ.get("EVOLVE_REPORT_TOOL") or reporting.MESSAGE
    evolver = Evolver(
        Server.configured(),
        workspace,
        chosen,
        Random(seed),  # noqa: S311 (it guards no secret)
        _tell,
        strategy=strategy,
        report_command=reporting.command_for(tool, workspace, chosen, _tell),
        review=_review if review else None,
    )
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, signal.default_int_handler)
    try:
        if dry_run:
            _show_plan(evolver.preview(datetime.now(UTC)), as_json)
        else:
            _work(evolver, looping, as_json)
    except Idle as reason:
        idle = {"outcome": "idle", "summary": str(reason)}
        click.echo(json.dumps(idle) if as_json else scrub(str(reason)))
    except KeyboardInterrupt:
        _tell("Stopped.")
        context.exit(128 + signal.SIGINT)


@evolve.command()
@workspace_option
@click.option("--agent", help=f"{', '.join(settings.PRESETS)}, or a command that reads a prompt.")
@click.option("--check", help="The command that has to pass. Without one, nothing is verified.")
@click.option("--agent-seconds", type=float, help="The agent's time limit.")
@click.option("--check-seconds", type=float, help="The check's time limit.")
@click.option("--max-files", type=int, help="The most files that a patch may change.")
@click.option("--max-lines", type=int, help="The most lines that it may add and remove.")
@click.option("--forbid", "forbidden", multiple=True, help="A path it may not change. Repeatable.")
@click.option("--mutation", type=float, help="The share of cycles that innovate, from 0 to 1.")
@click.option("--pause-seconds", type=float, help="Between the cycles of a loop.")
@click.option("--daily-cycles", type=int, help="The most cycles that a loop runs in 24 hours.")
@click.option("--auto-apply/--no-auto-apply", default=None, help="Apply verified patches at once.")
@click.option("--push-to", metavar="REMOTE", help="Push each patch's branch there.")
@click.option("--report", "reports", type=(str, str), multiple=True, metavar="NAME COMMAND",
              help="A report command for EVOLVE_REPORT_TOOL. Repeatable.")  # fmt: skip
@json_option
@click.pass_context
def setup(context: click.Context, /, folder: Path | None, as_json: bool, **given: Any) -> None:
    """Show or change this workspace's settings. An empty value clears one."""
    assert context.parent
    workspace = _workspace(folder or context.parent.params["folder"])
    changes = {name: value for name, value in given.items() if value not in (None, ())}
    if "forbidden" in changes:
        changes["forbidden"] = list(filter(None, changes["forbidden"]))
    if "reports" in changes:
        changes["reports"] = {name: command for name, command in changes["reports"] if command}
    chosen = settings.save(workspace.name, changes) if changes else settings.load(workspace.name)
    if as_json:
        print_json(chosen.model_dump())
        return
    click.secho(scrub(workspace.name), bold=True)
    for name, value in (chosen.model_dump() | {"agent": chosen.agent_command}).items():
        click.echo(f"  {name:<15}{json.dumps(value, ensure_ascii=False).removesuffix('.0')}")


def _workspace(folder: Path | None) -> Workspace:
    """Return the workspace that holds the folder, unless an evolver is running above it."""
    require_no_evolver_above(folder := folder or Path.cwd())
    return Workspace.holding(folder)


def _work(evolver: Evolver, looping: bool, as_json: bool) -> None:
    """Run one evolver cycle, or loop, and print the outcome."""
    with evolver.working():
        if looping:
            loop.run(evolver, partial(_show_cycle, as_json=as_json), time.sleep)
        _show_cycle(cycle := evolver.run(datetime.now(UTC)), as_json)
    if cycle["outcome"] == Outcome.FAILED:
        raise click.exceptions.Exit(1)


def _tell(text: str) -> None:
    """Print a message to stderr."""
    click.echo(scrub(text), err=True)


def _show_cycle(cycle: Cycle, as_json: bool) -> None:
    """Print a cycle. As JSON it takes one line, so that a loop can be read as it runs."""
    click.echo(json.dumps(cycle) if as_json else reporting.describe(cycle))


def _show_plan(plan: Plan, as_json: bool) -> None:
    intent, reason = plan.choice.intent, plan.choice.reason
    if as_json:
        print_json({"intent": intent, "reason": reason, "base": plan.base, "prompt": plan.prompt})
        return
    click.echo(scrub(plan.prompt))
    click.echo(f"Would {intent}. {reason}")
    click.echo("Nothing was run or written. A real cycle repairs a failing check first.")


def _review(result: Result) -> bool:
    """Show what a cycle made, and ask whether to keep it."""
    made = result.proposal
    for heading, text in {
        "The patch": made.patch,
        "The skill": made.skill,
        "The rule": made.rule,
        "The lesson": made.lesson,
        "The check": result.check_output,
    }.items():
        if text:
            consent.show(heading, text, is_diff=text is made.patch)
    consent.show("Verified" if result.verified else "Unverified", made.summary)
    return consent.ask("Keep it?")
