"""OpenClaw."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    shell_variables=("OPENCLAW_SHELL",),
    repo_settings=(".openclaw",),
    evolver_command="openclaw agent exec --timeout 0 --message-file -",
)
