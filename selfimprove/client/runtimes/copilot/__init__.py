"""GitHub Copilot CLI."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    shell_variables=("COPILOT_AGENT_SESSION_ID",),
    repo_settings=(
        ".github/hooks",
        ".github/copilot",
        ".github/mcp.json",
        ".github/copilot-instructions.md",
    ),
    runs_hooks_of=("claude-code",),
)
