import sys

import click

from selfimprove.client import connection, runtimes


@click.command()
@click.argument("url")
@click.option(
    "--token",
    envvar="SELFIMPROVE_TOKEN",
    help="An agent token. Default: SELFIMPROVE_TOKEN, else you are asked for it.",
)
def connect(url: str, token: str | None) -> None:
    """Join this machine to the server at URL."""
    if exposure := connection.exposure(url):
        _warn(f"{exposure} Use an https:// address if you can.")
    token = (token or ask_for_token("Token")).strip()
    identity = connection.connect(url, token)
    click.echo(f"Connected to {identity.project} at {url} as {identity.user} ({identity.role}).")
    if misfit := connection.misfit(identity.role):
        _warn(f"{misfit} {connection.HOW_TO_JOIN}")
    for variable in connection.overrides(url, token):
        _warn(f"{variable} is set to something else, and wins over what was saved. Unset it.")
    click.echo(f"Next: `selfimprove install {'|'.join(runtimes.NAMES)}`.")


def ask_for_token(prompt: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True))
    return sys.stdin.readline()


def _warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)
