"""What `install` puts in Claude Code's settings."""

from pathlib import Path

from selfimprove.client.install import program
from selfimprove.client.install.layout import Layout, Switch, command_hooks, path_from, skill_in
from selfimprove.client.install.parts import Entry, Listed
from selfimprove.client.install.program import NAME
from selfimprove.client.install.settings import JSON

_INSTALLED = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "SessionEnd",
)


def layout(repo: Path | None, frame: str | None) -> Layout:
    """Describe the hooks, MCP server and skill that go in Claude Code's settings."""
    if repo:
        folder = repo / ".claude"
        settings, servers = folder / "settings.local.json", repo / ".mcp.json"
    else:
        chosen = path_from("CLAUDE_CONFIG_DIR")
        folder = chosen or Path.home() / ".claude"
        settings, servers = folder / "settings.json", (chosen or Path.home()) / ".claude.json"
    return Layout(
        # Copilot CLI runs a repo's hooks too, and blocks a call if one cannot be started.
        hooks=command_hooks(settings, "claude-code", _INSTALLED, never_fail=bool(repo)),
        mcp=Entry(servers, JSON, ("mcpServers", NAME), {"type": "stdio"} | program.launch("mcp")),
        skill=skill_in(folder, frame),
        # With `--print`, Claude Code denies even a tool that only reads, unless it is named here.
        optional={
            f"permission for {tool}": Listed(
                settings, JSON, ("permissions", "allow"), f"mcp__{NAME}__{tool}"
            )
            for tool in program.READ_TOOLS
        },
        hook_switches=[Switch(settings, JSON, ("disableAllHooks",), off=True)],
        next_step="Start a new Claude Code session."
        + (" Approve the MCP server when it asks." if repo else ""),
    )
