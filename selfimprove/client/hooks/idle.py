"""Let a shell call that has succeeded pass, before the hook imports what a failure needs.

Claude Code runs the hook after each of them. `tests.benchmarks.guard_speed` measures this.
"""
# ruff: noqa: PTH110, PTH118

import json
import os

from selfimprove.client import learner
from selfimprove.client.guards import fast
from selfimprove.core import home_location


def is_plain_success(data: bytes) -> bool:
    """Tell whether a payload is a success that nothing waits for. In doubt, it is not."""
    if b'"PostToolUse"' not in data:
        return False
    try:
        match json.loads(data):
            case {
                "hook_event_name": "PostToolUse",
                "session_id": str(session),
                "cwd": str(cwd),
                "tool_name": "Bash",
                "tool_input": {"command": str(command)} as arguments,
                "tool_response": {"stdout": str(stdout), "stderr": str(stderr)},
            }:
                return not (
                    _may_hold_a_fix(session)
                    or fast.awaits_result(session, "Bash", arguments, cwd)
                    or _may_hide_a_failure(command, f"{stdout}\n{stderr}".strip())
                )
    except Exception:  # the full hook meets the same trouble, and reports it
        return False
    return False


def _may_hold_a_fix(session: str) -> bool:
    folder = os.path.join(home_location.path(), learner.FOLDER, learner.WATCHING)
    return os.path.exists(os.path.join(folder, fast.file_name(session)))


def _may_hide_a_failure(command: str, output: str) -> bool:
    if not (output and any(mark in command for mark in "|;\n")):
        return False
    from selfimprove.client.capture.outcomes import hides_exit
    from selfimprove.core import complaints, limits

    return len(command) > limits.HELD_LENGTH or hides_exit(command) or any(complaints.find(output))
