"""Claude Code."""

import json
import re

from selfimprove.client.runtimes import Runtime


def _allow_check(check: str) -> list[str]:
    """Allow the check, which `acceptEdits` would deny. Each of its commands needs a rule."""
    commands = filter(None, map(str.strip, [check, *re.split(r"&&|\|\|?|[;\n]", check)]))
    escaped = (re.sub(r"[\\()]", r"\\\g<0>", command) for command in dict.fromkeys(commands))
    rules = [f"Bash({command})" for command in escaped]
    return ["--settings", json.dumps({"permissions": {"allow": rules}})]


RUNTIME = Runtime(
    shell_variables=("CLAUDECODE",),
    repo_settings=(".claude/settings*.json", ".mcp.json", "CLAUDE.md"),
    program="claude",
    has_one_shot=True,
    evolver_command="claude --print --permission-mode acceptEdits --no-session-persistence",
    evolver_arguments=_allow_check,
    unique_call_ids=True,  # which matters, as it copies records between sessions
)
