import click

from selfimprove.client.run import capture, process


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> None:
    """Run a command, capture its failure and print the lesson for it.

    Its input, output, signals and exit code pass through: selfimprove run -- make test
    """
    process.end_alike(capture.run(command))
