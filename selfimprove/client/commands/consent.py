"""Show a change at the terminal, and ask about it. All of it goes to stderr."""

import sys

import click

from selfimprove.formats import patch

_COLOURS = {"+": "green", "-": "red"}


def show(heading: str, text: str, *, is_diff: bool = False) -> None:
    click.secho(" ".join(patch.visible(heading)), bold=True, err=True)
    for line in patch.visible(text):
        click.secho(line, fg=_COLOURS.get(line[:1]) if is_diff else None, err=True)


def ask(question: str) -> bool:
    """Ask a yes-or-no question at the terminal.

    Unlike `click.confirm`, it takes a closed input for a no and lets the command go on.
    """
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        click.echo(err=True)
    return answer.strip().lower() in ("y", "yes")
