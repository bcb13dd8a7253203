"""OpenClaw."""

from selfimprove.client.runtimes import Runtime

RUNTIME = Runtime(
    title="OpenClaw",
    skills_folder="skills",
    rules_file="AGENTS.md",
    evolver_command="openclaw agent exec --timeout 0 --message-file -",
)
