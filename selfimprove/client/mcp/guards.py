"""Proposing a guard."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from selfimprove.client.mcp.link import Folder, connected, redacted, repo_of
from selfimprove.core.guards.fields import LABELS


def _described(name: str) -> Any:
    """Build a tool argument's field, described by the guard condition's label."""
    return Field(description=". ".join(LABELS[name]))


@dataclass(frozen=True)
class Proposed:
    guard: int
    does: str
    detail: str


def propose_guard(
    lesson: Annotated[str, Field(description="What a stopped agent is told: what to do instead.")],
    command: Annotated[str | None, _described("command")] = None,
    edits: Annotated[str | None, _described("edits")] = None,
    reads: Annotated[str | None, _described("reads")] = None,
    writes: Annotated[str | None, _described("writes")] = None,
    message: Annotated[str | None, _described("message")] = None,
    staged: Annotated[str | None, _described("staged")] = None,
    companion: Annotated[str | None, _described("companion")] = None,
    tool: Annotated[str | None, _described("tool")] = None,
    arguments: Annotated[str | None, _described("arguments")] = None,
    without: Annotated[str | None, _described("without")] = None,
    branch: Annotated[str | None, _described("branch")] = None,
    unless_ran: Annotated[str | None, _described("unless_ran")] = None,
    action: Annotated[Literal["remind", "block"], _described("action")] = "remind",
    learning: Annotated[int | None, Field(description="The learning that it is for.")] = None,
    cwd: Folder = None,
) -> Proposed:
    """Propose a check that stops a known mistake in this repo before the call is made.

    Give plain words and globs, never regular expressions. All the conditions that you give must
    hold. It stops nothing until a person approves it.
    """
    with connected(cwd) as server:
        guard = redacted(
            lesson=lesson, command=command, edits=edits, reads=reads, writes=writes,
            message=message, staged=staged, companion=companion, tool=tool, arguments=arguments,
            without=without, branch=branch, unless_ran=unless_ran, action=action,
            learning=learning, repo=repo_of(cwd),
        )  # fmt: skip
        answer = server.post("/guards", guard)
    states = {"proposed": "It waits for a person's approval", "on": "It is on"}
    detail = states.get(answer["state"], "A person has switched this guard off")
    return Proposed(answer["id"], answer["words"], f"{detail}: {answer['url']}")


READERS = ()
WRITERS = (propose_guard,)
