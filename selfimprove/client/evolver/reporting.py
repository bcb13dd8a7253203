"""Where a cycle's report goes."""

from collections.abc import Callable

from selfimprove.client.evolver.record import Cycle
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.evolver.workspace import Workspace
from selfimprove.core import evolution, limits
from selfimprove.core.evolution import Outcome
from selfimprove.core.text import scrub

MESSAGE = "message"  # the project's notifications


def command_for(
    tool: str, workspace: Workspace, settings: Settings, tell: Callable[[str], None]
) -> str:
    """The report command of that name, or none for the project's notifications."""
    if tool == MESSAGE:
        return ""
    command = settings.reports.get(tool, "")
    if command and workspace.can_run(command, workspace.root):
        return command
    tell(f"The report tool {tool} was not found, so reports go to the project's notifications.")
    return ""


def send(command: str, cycle: Cycle, workspace: Workspace, tell: Callable[[str], None]) -> None:
    """Run the report command, with the cycle's description on its stdin."""
    text = f"{describe(cycle)}\n"
    done = workspace.run(command, workspace.root, limits.EVOLVER_ERRAND_SECONDS, stdin=text)
    if done.trouble:
        tell(f"The report command {done.trouble}. {done.output}")


def describe(cycle: Cycle) -> str:
    """Describe a finished cycle in a few lines."""
    outcome = cycle["outcome"]
    if outcome == Outcome.PROPOSED:
        outcome += ", verified" if cycle["verified"] else ", unverified"
    lines = [
        f"{evolution.title(cycle['number'])} ({cycle['intent']}) {outcome}: {cycle['summary']}"
    ]
    if cycle["branch"]:
        lines.append(f"{'Pushed to' if cycle['pushed'] else 'On the branch'} {cycle['branch']}.")
    if cycle["applied"]:
        lines.append("Applied here without approval, as this workspace has opted in.")
    elif cycle["drafts"]:
        lines.append("Approve it in the inbox, then run `selfimprove sync`.")
    elif cycle["learning"] and cycle["outcome"] != Outcome.DECLINED:
        lines.append("Nothing was changed. That was its one repair, so it is escalated.")
    return scrub("\n".join([*lines, cycle["url"]]))
