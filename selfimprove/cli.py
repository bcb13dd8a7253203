"""The list of commands. Each is imported only when it is run, so the client never loads Django."""

from pkgutil import resolve_name
from typing import Any

import click

from selfimprove.client.errors import ClientError

COMMANDS = {
    "setup": "selfimprove.client.commands.setup:setup",
    "serve": "selfimprove.server.commands:serve",
    "login-link": "selfimprove.server.commands:login_link",
    "project": "selfimprove.server.commands:project",
    "token": "selfimprove.server.commands:token",
    "backup": "selfimprove.server.commands:backup",
    "restore": "selfimprove.server.commands:restore",
    "manage": "selfimprove.server.commands:manage",
    "demo": "selfimprove.client.commands.demo:demo",
    "connect": "selfimprove.client.commands.connect:connect",
    "install": "selfimprove.client.commands.install:install",
    "uninstall": "selfimprove.client.commands.install:uninstall",
    "doctor": "selfimprove.client.commands.doctor:doctor",
    "mcp": "selfimprove.client.commands.mcp:mcp",
    "replay": "selfimprove.client.commands.replay:replay",
    "scan": "selfimprove.client.commands.scan:scan",
    "learn": "selfimprove.client.commands.reviewer:learn",
    "reviewer": "selfimprove.client.commands.reviewer:reviewer",
    "review": "selfimprove.client.commands.review:review",
    "guard": "selfimprove.client.commands.guard:guard",
    "inbox": "selfimprove.client.commands.inbox:inbox",
    "recall": "selfimprove.client.commands.recall:recall",
    "remember": "selfimprove.client.commands.remember:remember",
    "extraction": "selfimprove.client.commands.remember:extraction",
    "cron": "selfimprove.client.commands.cron:cron",
    "self-reflection": "selfimprove.client.commands.reflection:reflection",
    "evolve": "selfimprove.client.commands.evolve:evolve",
    "import": "selfimprove.client.commands.importing:import_",
    "export": "selfimprove.client.commands.export:export",
    "add-learning": "selfimprove.client.commands.keenlycat:add_learning",
    "search-learnings": "selfimprove.client.commands.keenlycat:search_learnings",
    "review-learnings": "selfimprove.client.commands.keenlycat:review_learnings",
    "sync": "selfimprove.client.commands.sync:sync",
    "run": "selfimprove.client.commands.run:run",
    "hook": "selfimprove.client.commands.hook:hook",
    "pause": "selfimprove.client.commands.privacy:pause",
    "resume": "selfimprove.client.commands.privacy:resume",
    "exclude": "selfimprove.client.commands.privacy:exclude",
    "include": "selfimprove.client.commands.privacy:include",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and show a client error as a plain message."""
        try:
            return super().invoke(ctx)
        except ClientError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="selfimprove")
def cli() -> None:
    """Turn your agents' repeated mistakes into lessons that reach them next time."""
