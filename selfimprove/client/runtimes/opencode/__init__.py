"""OpenCode."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    shell_variables=("OPENCODE_PID",),
    repo_settings=(".opencode", "opencode.json", "opencode.jsonc"),
)
