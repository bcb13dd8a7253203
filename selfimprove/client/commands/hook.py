import click

from selfimprove.client import hooks, runtimes


@click.command()
@click.option(
    "--runtime", type=click.Choice(runtimes.NAMES), help="By default, told from the payload."
)
def hook(runtime: str | None) -> None:
    """Answer one hook payload on stdin. Agents' runtimes call this; it always exits with 0."""
    hooks.main(["--runtime", runtime] if runtime else [])
