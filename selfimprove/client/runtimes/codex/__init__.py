"""Codex."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    shell_variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
    repo_settings=(".codex",),
    has_one_shot=True,
    evolver_command="codex exec --sandbox workspace-write --ephemeral -",
    script_tools=("exec",),  # JavaScript, in code mode
)
