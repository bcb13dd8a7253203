"""What `install` puts in Copilot CLI's settings."""

from pathlib import Path

from selfimprove.client.install import program
from selfimprove.client.install.layout import Layout, Switch, skill_in
from selfimprove.client.install.parts import Entry, Hook
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON5
from selfimprove.client.runtimes.copilot import places
from selfimprove.client.runtimes.copilot.hooks import EVENTS


def layout(repo: Path | None, frame: str | None) -> Layout:
    user = places.user_folder()
    folder = repo / places.REPO_FOLDER if repo else user
    marks = [f"{places.REPO_HOOK_VARIABLE}=1"] if repo else []
    command = program.hook_command("copilot", *marks, never_fails=True)
    servers = folder / ("mcp.json" if repo else "mcp-config.json")
    server = {"type": "local", "tools": ["*"]} | program.launch("mcp")
    settings = [user / "settings.json", user / "config.json"]
    settings += [folder / "copilot" / "settings.json"] if repo else []
    return Layout(
        hooks=[Hook(folder / places.HOOKS_FILE, event, command) for event in EVENTS],
        mcp=Entry(servers, JSON5, ("mcpServers", NAME), server),
        skill=skill_in(folder, frame),
        hook_switches=[Switch(path, JSON5, ("disableAllHooks",), off=True) for path in settings],
        mcp_switches=[Switch(path, JSON5, ("disabledMcpServers",), off=NAME) for path in settings],
        next_step="Start a new Copilot CLI session" + (", and trust the folder." if repo else "."),
    )
