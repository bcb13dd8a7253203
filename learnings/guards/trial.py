"""Trying a made-up call against a guard, with the matcher that agents' machines use.

The call is only parsed. It is supposed to be made at the top of a repo where nothing has run yet.
"""

from dataclasses import dataclass

from django.db import models

from selfimprove.core.guards import calls, fields, matching
from selfimprove.core.guards.world import Changes, Facts

_TOP = "/repo"


class Kind(models.TextChoices):
    COMMAND = "command", "runs"
    EDIT = "edit", "edits"
    READ = "read", "reads"
    TOOL = "tool", "calls"


@dataclass(frozen=True)
class Trial:
    call: calls.Call
    before: Facts
    after: Facts  # at the end of a turn in which it was the only call


def of(kind: Kind, subject: str, content: str, branch: str) -> Trial:
    """Build a made-up call to try against a guard.

    `content` is the files that are staged, the text that is written, or a tool's arguments.
    """
    staged: list[str] = []
    match kind:
        case Kind.COMMAND:
            call = calls.shell(subject, _TOP)
            staged = [f"{_TOP}/{name}" for name in content.split()]
        case Kind.EDIT:
            call = calls.edit(subject, _TOP, content)
        case Kind.READ:
            call = calls.read("Read", {"file_path": subject}, _TOP)
        case Kind.TOOL:
            call = calls.read(
                subject, dict(one.partition("=")[::2] for one in content.split()), _TOP
            )
    before, after = (Facts(_TOP, branch, uncommitted=Changes(staged)) for _ in range(2))
    after.succeeded(call)
    return Trial(call, before, after)


def matches(guard: fields.Guard, trial: Trial) -> bool:
    """Say whether the guard would stop the made-up call, or the end of its turn."""
    return matching.matches(guard, trial.call, trial.before) or matching.is_owed(guard, trial.after)
