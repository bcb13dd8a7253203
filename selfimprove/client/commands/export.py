from dataclasses import asdict
from pathlib import Path

import click

from selfimprove.client.api import Server
from selfimprove.client.commands.output import json_option, plural, print_json
from selfimprove.client.transfer import exports
from selfimprove.formats.exports import Format, TagStyle


def _format(ctx: click.Context, param: click.Parameter, name: str) -> Format:
    """Parse the name of an export format."""
    try:
        return Format(name)
    except ValueError:
        raise click.BadParameter(f"use one of {', '.join(Format)}.") from None


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "format_",
    metavar=f"[{'|'.join(Format)}]",
    default=Format.JSON.value,
    callback=_format,
    help="Default: json, the only one that holds everything.",
)
@click.option(
    "--tags",
    type=click.Choice([style.value for style in TagStyle]),
    default=TagStyle.ARRAY.value,
    help="How jsonl writes them. keenlycat's --tag needs a string.",
)
@click.option("--force", is_flag=True, help="Replace files that are there with other contents.")
@json_option
def export(folder: Path, format_: Format, tags: str, force: bool, as_json: bool) -> None:
    """Write the project into DIR.

    \b
    json       selfimprove.json, which loads into an empty project
    jsonl      learnings.jsonl, as keenlycat keeps it
    learnings  pskoett's .learnings/ folder
    cyber-bye  cyber-bye's tree, with memory, jobs, log and statistics
    csv        learnings.csv, for a spreadsheet
    """
    with exports.fetch(Server.configured(), format_, TagStyle(tags)) as archive:
        written = exports.unpack(archive, folder, force=force)
    names = [*written.created, *written.replaced]
    if as_json:
        print_json({"format": format_, "folder": str(folder.resolve())} | asdict(written))
    elif not names:
        click.echo(f"{folder} is up to date. Nothing was changed.")
    else:
        what = names[0] if len(names) == 1 else plural(len(names), "file")
        replacing = f", replacing {len(written.replaced):,}" if written.replaced else ""
        click.echo(f"Wrote {what} to {folder}{replacing}.")
