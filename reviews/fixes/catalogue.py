"""The product's own fixes for the errors of runtimes' tools. They are kept in catalogue.toml."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from django.db.models import OuterRef, Subquery

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning, Lesson
from reviews.fixes.fix import EVIDENCE, Fix
from selfimprove.core import limits, shell
from selfimprove.core.vocabulary import ErrorType, Status, Trust
from selfimprove.projects.models import Project

# Runtimes have only so many kinds of tool error.
_KINDS = 50


@dataclass(frozen=True)
class Entry:
    name: str
    tools: list[str]
    error: str
    example: str
    lesson: str
    correct_version: str = ""
    behaviour_change: str = ""

    @property
    def is_self_evident(self) -> bool:
        """Say whether the error says all that the lesson does."""
        return not self.correct_version

    def matches(self, tool: str, headline: str) -> bool:
        tool = "shell" if shell.is_shell(tool) else tool
        # "*" leaves the shell out, as a program can print anything.
        applies = tool in self.tools or ("*" in self.tools and tool != "shell")
        return applies and re.match(self.error, headline) is not None


@cache
def entries() -> list[Entry]:
    table = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    return [Entry(name, **fields) for name, fields in table.items()]


def entry_for(tool: str, headline: str) -> Entry | None:
    return next((entry for entry in entries() if entry.matches(tool, headline)), None)


def frequent(project: Project) -> list[Entry]:
    """Return the self-evident errors that keep coming, the commonest first."""
    latest = Event.objects.filter(learning=OuterRef("pk")).order_by("-occurred_at")[:1]
    unanswered = project.learnings.filter(
        error_type=ErrorType.TOOL_MISUSE, status__in=[Status.RAW, Status.REVIEWED], lesson=None
    )
    rows = unanswered.order_by("-count").values_list(
        "count", Subquery(latest.values("tool")), Subquery(latest.values("headline"))
    )
    counts: Counter[str] = Counter()
    for count, tool, headline in rows[:_KINDS]:
        if (entry := entry_for(tool or "", headline or "")) and entry.is_self_evident:
            counts[entry.name] += count
    often = [entry for entry in entries() if counts[entry.name] >= limits.FREQUENT_EVENTS]
    return sorted(often, key=lambda entry: -counts[entry.name])[: limits.BRIEFING_TOOL_ERRORS]


def find(learning: Learning) -> Fix | None:
    """Return the catalogue's fix for the learning's latest failures, if it has one."""
    events = list(learning.events.order_by("-occurred_at")[:EVIDENCE])
    for entry in entries():
        evidence = [event for event in events if entry.matches(event.tool, event.headline)]
        if evidence and not entry.is_self_evident:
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
