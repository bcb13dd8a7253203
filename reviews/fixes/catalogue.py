"""The product's own fixes for the errors of runtimes' tools. They are kept in catalogue.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning, Lesson
from reviews.fixes.fix import EVIDENCE, Fix
from selfimprove.core import shell
from selfimprove.core.vocabulary import Trust


@dataclass(frozen=True)
class Entry:
    name: str
    tools: list[str]
    error: str
    example: str
    lesson: str
    correct_version: str
    behaviour_change: str

    def matches(self, event: Event) -> bool:
        tool = "shell" if shell.is_shell(event.tool) else event.tool
        # "*" leaves the shell out, as a program can print anything.
        applies = tool in self.tools or ("*" in self.tools and tool != "shell")
        return applies and re.match(self.error, event.headline) is not None


@cache
def entries() -> list[Entry]:
    table = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    return [Entry(name, **fields) for name, fields in table.items()]


def find(learning: Learning) -> Fix | None:
    events = list(learning.events.order_by("-occurred_at")[:EVIDENCE])
    for entry in entries():
        if evidence := [event for event in events if entry.matches(event)]:
            return Fix(
                source=Lesson.Source.CATALOGUE,
                trust=Trust.APPROVED,
                basis=f"The catalogue knows this tool error as {entry.name}.",
                lesson=entry.lesson,
                correct_version=entry.correct_version,
                behaviour_change=entry.behaviour_change,
                scope=Scope(),
                evidence=evidence,
            )
    return None
