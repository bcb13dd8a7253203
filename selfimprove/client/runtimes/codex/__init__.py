"""Codex."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    title="Codex",
    has_one_shot=True,
    evolver_command="codex exec --sandbox workspace-write --ephemeral -",
    script_tools=("exec",),  # JavaScript, in code mode
)
