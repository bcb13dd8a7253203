import time
from typing import Any

import click

from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, plural, print_json

POLL_SECONDS = 0.25
# A live worker takes a review within seconds, unless it is busy with others.
PICKUP_SECONDS = 120


@click.command()
@json_option
def review(as_json: bool) -> None:
    """Run the review now, wait for it and print the outcome."""
    server = Server.configured()
    outcome = run(server)
    if as_json:
        print_json(outcome)
    if outcome["state"] == "failed":
        raise click.ClickException(f"The review failed: {outcome['error']}")
    if as_json:
        return
    click.echo(
        f"Reviewed {plural(outcome['reviewed'], 'new learning')}: {outcome['fixed']} fixed, "
        f"{outcome['escalated']} escalated, {outcome['promoted']} promoted."
    )
    if outcome["patterns"] or outcome["drafts"]:
        found = (
            f"{plural(outcome['patterns'], 'new pattern')}, {plural(outcome['drafts'], 'draft')}"
        )
        click.echo(f"Found {found}.")
    if outcome["consolidated"]:
        click.echo(f"Joined {outcome['consolidated']} memory entries.")
    if outcome["memory_trouble"]:
        click.echo(outcome["memory_trouble"])
    if outcome["model_calls"]:
        tokens = outcome["input_tokens"] + outcome["output_tokens"]
        click.echo(
            f"The model: {plural(outcome['model_calls'], 'call')}, {plural(tokens, 'token')}."
        )
    if outcome["model_trouble"]:
        click.echo(f"{outcome['postponed']} left for the next review. {outcome['model_trouble']}")
    if waiting := server.get("/inbox", limit=0)["count"]:
        click.echo(f"{plural(waiting, 'decision')} in your inbox: {server.get('/me')['dashboard']}")


def run(server: Server) -> dict[str, Any]:
    """Start a review, and wait for its outcome."""
    started: dict[str, Any] = server.post("/reviews", {})
    give_up = time.monotonic() + PICKUP_SECONDS
    outcome = started
    while outcome["state"] in ("queued", "running"):
        if outcome["state"] == "queued" and time.monotonic() > give_up:
            raise click.ClickException(
                f"No worker has taken the review. It stays queued; see {server.url}/healthz."
            )
        time.sleep(POLL_SECONDS)
        outcome = server.get(f"/reviews/{started['id']}")
    return outcome
