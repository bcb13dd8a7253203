"""What `install` puts in OpenCode's settings."""

import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.client.install import program
from selfimprove.client.install.files import Unusable
from selfimprove.client.install.layout import Layout, Switch, path_from, skill_in
from selfimprove.client.install.parts import Entry, PluginFile
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON5, Settings

_LAUNCH = "{/* the hook's command line, set by the install */}"


def layout(repo: Path | None, frame: str | None) -> Layout:
    if repo:
        raise ClientError(
            "OpenCode keeps every repo's sessions in one database, so it cannot be set up for one "
            "repo. Leave out --repo, and keep other repos out with `selfimprove exclude`."
        )
    folder = (path_from("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    config = _config_file(folder)
    launch = json.dumps(program.launch("hook", "--runtime", "opencode"))
    plugin = (files(__package__) / "plugin.js").read_text("utf-8").replace(_LAUNCH, launch)
    server: dict[str, object] = {
        "type": "local",
        "command": [program.path(), "mcp"],
        "environment": program.environment(),
    }
    return Layout(
        hooks=[PluginFile(folder / "plugins" / f"{NAME}.js", plugin)],
        mcp=Entry(config, JSON5, ("mcp", NAME), server, ("command", 0)),
        skill=skill_in(folder, frame),
        hook_switches=[],
        mcp_switches=[Switch(config, JSON5, ("mcp", NAME, "enabled"))],
        next_step="Restart OpenCode.",
    )


def _config_file(folder: Path) -> Path:
    """Choose between the two files that OpenCode merges: the one that has our entry, if any."""
    plain, commented = folder / "opencode.json", folder / "opencode.jsonc"
    with suppress(Unusable):  # whatever reads the setting reports that
        if Settings.read(plain, JSON5).get(("mcp", NAME)):
            return plain
    return commented if commented.exists() else plain
