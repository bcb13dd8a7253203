"""What `install` puts in Codex's settings."""

import os
import re
from pathlib import Path

from selfimprove.client.install import program
from selfimprove.client.install.layout import Layout, Switch, command_hooks, path_from, skill_in
from selfimprove.client.install.parts import Entry, Hook
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON, TOML, Settings

_INSTALLED = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SessionEnd",
    "Interrupt",
)


def layout(repo: Path | None, frame: str | None) -> Layout:
    """Describe the hooks, MCP server and skill that go in Codex's settings."""
    user = path_from("CODEX_HOME") or Path.home() / ".codex"
    folder = repo / ".codex" if repo else user
    config = folder / "config.toml"
    # Codex gives an MCP server only the variables that are named for it.
    server = program.launch("mcp") | {"env_vars": ["SELFIMPROVE_URL", "SELFIMPROVE_TOKEN"]}
    return Layout(
        hooks=command_hooks(folder / "hooks.json", "codex", _INSTALLED),
        mcp=Entry(config, TOML, ("mcp_servers", NAME), server),
        skill=skill_in((repo or Path.home()) / ".agents", frame),
        hook_switches=[Switch(config, TOML, ("features", "hooks"))],
        mcp_switches=[Switch(config, TOML, ("mcp_servers", NAME, "enabled"))],
        is_trusted=lambda hook: _is_trusted(hook, user / "config.toml"),
        next_step=f"Start Codex{' in the repo, trust the project' if repo else ''} and trust the "
        "hooks in /hooks. Codex runs none until you do, and asks again when one changes.",
    )


def _is_trusted(hook: Hook, config: Path) -> bool:
    """Tell whether the user has trusted this hook in `/hooks`, and has not turned it off there.

    Codex also compares a hash of the hook. How it makes that is its own affair, so a hook that has
    changed since it was trusted passes here.
    """
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
    handlers = hook.handlers(Settings.read(hook.path, JSON))
    ours = [[event, str(group), str(index)] for *_, group, _, index in handlers]
    settings = Settings.read(config, TOML)
    for name in settings.names(("hooks", "state")):
        source, *place = name.rsplit(":", 3)
        if place in ours and os.path.realpath(source) == os.path.realpath(hook.path):
            state = ("hooks", "state", name)
            turned_off = settings.get((*state, "enabled")) is False
            return bool(settings.get((*state, "trusted_hash"))) and not turned_off
    return False
