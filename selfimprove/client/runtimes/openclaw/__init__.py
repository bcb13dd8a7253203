"""OpenClaw."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    title="OpenClaw",
    evolver_command="openclaw agent exec --timeout 0 --message-file -",
)
