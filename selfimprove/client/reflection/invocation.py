"""How an agent starts `self-reflection`. It may have neither our PATH nor our environment."""

import shlex
import sys

from selfimprove.core import home, timer


def command(agent: str = timer.AGENT) -> str:
    """Build the shell line with which this agent runs `self-reflection`."""
    named = [] if agent == timer.AGENT else [f"AGENT_NAME={agent}"]
    program = [sys.executable, "-P", "-m", "selfimprove"]  # -P: import nothing from the workspace
    return shlex.join(
        ["env", f"SELFIMPROVE_HOME={home.location()}", *named, *program, "self-reflection"]
    )
