"""Claude Code."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    title="Claude Code",
    evolver_command="claude --print --permission-mode acceptEdits --no-session-persistence",
    unique_call_ids=True,  # which matters, as it copies records between sessions
)
