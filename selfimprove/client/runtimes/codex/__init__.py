"""Codex."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    title="Codex",
    skills_folder=".agents/skills",
    rules_file="AGENTS.md",
    evolver_command="codex exec --sandbox workspace-write --ephemeral -",
    script_tools=("exec",),  # JavaScript, in code mode
)
