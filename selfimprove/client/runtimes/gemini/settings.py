"""What `install` puts in Gemini CLI's settings."""

from pathlib import Path

from selfimprove.client.install import program
from selfimprove.client.install.layout import Layout, Switch, skill_in
from selfimprove.client.install.parts import Entry, Hook
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON5
from selfimprove.client.runtimes.gemini.hooks import EVENTS
from selfimprove.client.runtimes.gemini.places import user_folder
from selfimprove.core import limits


def layout(repo: Path | None, frame: str | None) -> Layout:
    folder = repo / ".gemini" if repo else user_folder()
    settings, command = folder / "settings.json", program.hook_command("gemini")
    milliseconds = limits.HOOK_TIMEOUT * 1000
    return Layout(
        hooks=[Hook(settings, event, command, JSON5, milliseconds) for event in EVENTS],
        mcp=Entry(settings, JSON5, ("mcpServers", NAME), program.launch("mcp")),
        skill=skill_in(folder, frame),
        hook_switches=[
            Switch(settings, JSON5, ("hooksConfig", "enabled")),
            Switch(settings, JSON5, ("hooksConfig", "disabled"), off=command),
        ],
        mcp_switches=[Switch(settings, JSON5, ("mcp", "excluded"), off=NAME)],
        next_step="Start a new Gemini CLI session, in a folder that it trusts.",
    )
