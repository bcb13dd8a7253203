from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from selfimprove.client import runtimes
from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, print_json
from selfimprove.client.errors import ClientError
from selfimprove.client.reviewer import agents, background, ledger, settings
from selfimprove.client.reviewer.reading import Report, Run
from selfimprove.client.transcripts import places
from selfimprove.core.text import scrub

_OUTCOMES = {
    "added": "New",
    "waiting": "Waits for you",
    "repeated": "Said again",
    "replaced": "Changed",
    "remembered": "Remembered",
    "refused": "Not stored",
}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--agent",
    type=click.Choice(settings.agents()),
    help="Who reads them. Naming one is consent for this run.",
)
@click.option("--dry-run", is_flag=True, help="Print the questions, and ask none.")
@json_option
def learn(paths: tuple[Path, ...], agent: str | None, dry_run: bool, as_json: bool) -> None:
    """Have your agent find lasting rules in what you typed, and lessons in repeated failures.

    With no PATHS, an agent reads only its own transcripts, from their usual place. The agent
    `model` is the one that the server has configured.
    """
    with ledger.locked():
        runs = _runs(paths, agent)
        plan = _plan(runs)
        if dry_run:
            _show_plan(plan, as_json)
            return
        click.echo(_estimate(plan), err=as_json)
        report = Report()
        for _, run in runs:
            _add(report, run.ask_all(lambda: click.echo(".", nl=False, err=True)))
    if report.questions:
        click.echo(err=True)
    if as_json:
        print_json(asdict(report))
    else:
        _show_report(report)
    if report.error:
        raise ClientError(f"{report.error} Nothing is lost: the next run reads what is left.")


@click.group(invoke_without_command=True)
@click.pass_context
def reviewer(context: click.Context) -> None:
    """Show or set whether the reviewer runs when a session ends, and what it has used today."""
    if context.invoked_subcommand:
        return
    reviewers, used = settings.reviewers(), ledger.use()
    for runtime, agent in reviewers.items():
        click.echo(f"{settings.title(runtime)}'s sessions are read by {settings.title(agent)}.")
    if not reviewers:
        click.echo("The reviewer is off. Turn it on with `selfimprove reviewer on RUNTIME`.")
    click.echo(
        f"Today: {used.background_tokens:,} of {settings.daily_tokens():,} tokens in the "
        f"background, and {used.tokens_by_hand:,} by hand. "
        f"Transcripts waiting: {background.waiting()}."
    )
    if used.error:
        click.echo(f"Last run: {used.error}")


@reviewer.command()
@click.argument("runtime", type=click.Choice(runtimes.NAMES))
@click.option(
    "--with",
    "agent",
    type=click.Choice(settings.agents()),
    help="Send this runtime's transcripts to another reviewer than itself.",
)
def on(runtime: str, agent: str | None) -> None:
    """Review this runtime's sessions when they end."""
    if (agent := agent or runtime) not in settings.agents():
        raise ClientError(
            f"{settings.title(runtime)} cannot be the reviewer. "
            f"Choose one with `--with {'|'.join(settings.agents())}`."
        )
    settings.choose(runtime, agent)
    click.echo(settings.terms(runtime, agent))
    click.echo("It is on. `selfimprove learn` reads your earlier sessions too.")


@reviewer.command()
@click.argument("runtime", type=click.Choice(runtimes.NAMES), required=False)
def off(runtime: str | None) -> None:
    """Stop reviewing this runtime's sessions, or all. Your rules stay."""
    for name in [runtime] if runtime else settings.reviewers():
        settings.choose(name, settings.OFF)
    click.echo(f"The reviewer is off{f' for {settings.title(runtime)}' if runtime else ''}.")


@reviewer.command()
@click.argument("tokens", type=click.IntRange(min=0))
def budget(tokens: int) -> None:
    """Set how many tokens background runs may use in a day."""
    settings.set_daily_tokens(tokens)
    click.echo(f"Background runs may use {tokens:,} tokens a day.")


def ask_consent(runtime: str) -> None:
    """Ask once whether this runtime may review its own sessions."""
    if runtime in settings.agents() and runtime not in settings.choices():
        click.echo(f"\n{settings.terms(runtime, runtime)}")
        wanted = click.confirm("Turn the reviewer on?", default=False)
        settings.choose(runtime, runtime if wanted else settings.OFF)
        click.echo(f"Change this at any time with `selfimprove reviewer on|off {runtime}`.")


def estimate(paths: tuple[Path, ...]) -> str:
    """Say what the reviewers that are on would be asked, or "" if there is nothing new."""
    plan = _plan(_runs(paths, None))
    return _estimate(plan) if plan["questions"] else ""


def _runs(paths: tuple[Path, ...], agent: str | None) -> list[tuple[str, Run]]:
    """Build one run for each reviewer, over the transcripts that it may read."""
    server, where = Server.configured(), list(paths) or places.usual_places()
    readers = _readers(agent, has_paths=bool(paths))
    return [(name, Run(server, name, where, wanted)) for name, wanted in readers.items()]


def _readers(agent: str | None, *, has_paths: bool) -> dict[str, list[str] | None]:
    """Map each reviewer to the runtimes whose transcripts it gets. None means any runtime."""
    agreed = settings.reviewers()
    if agent and (has_paths or agent == settings.MODEL):
        return {agent: None}
    if agent:
        agreed = {runtime: one for runtime, one in agreed.items() if one == agent} | {agent: agent}
    if not agreed:
        raise ClientError(
            f"Name who may read your messages, with `--agent {'|'.join(settings.agents())}`."
        )
    return {one: [name for name in agreed if agreed[name] == one] for one in agreed.values()}


def _plan(runs: list[tuple[str, Run]]) -> dict[str, Any]:
    """Sum up what the runs would ask, and about how many tokens that takes."""
    prompts = [agents.prompt(question) for _, run in runs for question in run.questions()]
    return {
        "reviewers": [settings.title(name) for name, _ in runs],
        "messages": sum(len(batch) for _, run in runs for batch in run.batches),
        "failures": sum(len(batch) for _, run in runs for batch in run.failure_batches),
        "estimated_tokens": agents.estimate(*prompts),
        "questions": prompts,
        "skipped": {str(path): why for _, run in runs for path, why in run.history.unread.items()},
    }


def _estimate(plan: dict[str, Any]) -> str:
    """Word a plan's counts and cost, with the files that were skipped."""
    skipped = [f"Skipped {scrub(path)}: {why}" for path, why in plan["skipped"].items()]
    estimate = (
        f"New messages: {plan['messages']:,}. Failures that are due: {plan['failures']:,}. "
        f"Questions to {' and '.join(plan['reviewers'])}: {len(plan['questions'])}, "
        f"of about {plan['estimated_tokens']:,} tokens in all."
    )
    return "\n".join([*skipped, estimate if plan["questions"] else "There is nothing new to read."])


def _show_plan(plan: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(plan)
        return
    for number, question in enumerate(plan["questions"], 1):
        click.echo(f"Question {number}\n\n{question}\n")
    click.echo(f"{_estimate(plan)} Nothing was asked.")


def _add(total: Report, report: Report) -> None:
    """Add a run's report to the total, keeping the first error."""
    for name, value in vars(report).items():
        setattr(
            total, name, (total.error or value) if name == "error" else vars(total)[name] + value
        )


def _show_report(report: Report) -> None:
    latest = {rule["text"]: rule for rule in reversed(report.rules) if rule["outcome"] in _OUTCOMES}
    for rule in reversed(latest.values()):
        click.echo(f"{_OUTCOMES[rule['outcome']] + ':':<15}{scrub(rule['text'])}")
        for note in filter(None, [rule["guard"], rule["why"]]):
            click.echo(f"{'':<15}{scrub(note)}")
    for proposal in report.proposals:
        if proposal["lesson"]:
            click.echo(f"{'Proposed:':<15}{scrub(proposal['lesson'])}")
    if report.questions:
        click.echo(
            f"Read {report.messages:,} messages and {report.failures:,} failures, "
            f"for {report.tokens:,} tokens."
        )
    if report.rules:
        click.echo(f"Share, keep or drop your rules at {report.rules[-1]['url']}")
