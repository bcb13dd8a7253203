"""The page of commands, from their `--help`."""

import click

from selfimprove.cli import cli

TITLE = "Commands"


def sections():
    return _help(click.Context(cli, info_name="selfimprove", **cli.context_settings))


def _help(context):
    context.terminal_width = context.max_content_width = 100
    command = context.command
    if context.parent:
        context.help_option_names = []
        yield f"## {context.command_path}"
    yield f"```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            yield from _help(click.Context(child, context, name))
