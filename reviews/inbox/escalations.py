"""The questions that wait for an owner. The queue is a query on the learnings' status."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery, prefetch_related_objects

from learnings.models import Activity, Event, Learning
from learnings.models.learning import SEVERITY_RANK
from reviews.fixes import proposals
from reviews.models import Attempt, Cycle, Suggestion
from selfimprove.core.vocabulary import Status
from selfimprove.projects.models import Project


@dataclass(frozen=True)
class Escalation:
    learning: Learning
    title: str  # the reviewer's, if it proposed one
    question: str
    proposal: str
    tried: list[str]
    found: str  # what the attempt came up with, which may not be fit to propose
    flag: str
    failed_lesson: str
    repair: Cycle | None  # the evolver's, with its log


def queue(project: Project, now: datetime, *, snoozed: bool = False) -> QuerySet[Learning]:
    """List the open escalations: regressions first, then by severity, then by age."""
    asleep = Q(snoozed_until__gt=now)
    escalated = project.learnings.filter(asleep if snoozed else ~asleep, status=Status.ESCALATED)
    return escalated.order_by("-regressed", SEVERITY_RANK, "status_since", "-count", "pk")


def describe(learning: Learning) -> Escalation:
    """Gather one escalation's question, proposal and evidence."""
    return describe_all([learning])[0]


def describe_all(learnings: Sequence[Learning]) -> list[Escalation]:
    """Describe each escalation, in the same few queries however many they are."""
    asked = Activity.objects.filter(learning=OuterRef("pk"), to_status=Status.ESCALATED, by=None)
    rows = Learning.objects.filter(pk__in=[one.pk for one in learnings]).annotate(
        question=Subquery(asked.values("note")[:1]),  # not an undo's
        **proposals.CLUES,
    )
    clues = {row["pk"]: row for row in rows.values("pk", "question", *proposals.CLUES)}
    prefetch_related_objects(learnings, "lesson", "attempt", "suggestion", "repair", "assignee")
    return [_describe(one, clues.get(one.pk, {})) for one in learnings]


def evidence(learning: Learning, most: int) -> list[Event]:
    """List the events behind the proposal first, then the latest."""
    latest = learning.events.exclude(key=None).order_by("-occurred_at")
    attempt = _failed_attempt(learning)
    behind = attempt.evidence.order_by("-occurred_at") if attempt.pk else []
    ours = [event for event in behind if event.learning_id == learning.pk]  # it may have been split
    return list(dict.fromkeys([*ours, *latest[:most]]))[:most]


def _describe(learning: Learning, clues: Mapping[str, Any]) -> Escalation:
    """Build an escalation from its learning and what was loaded for it."""
    attempt = _failed_attempt(learning)
    suggestion: Suggestion | None = getattr(learning, "suggestion", None)
    return Escalation(
        learning=learning,
        title=proposals.suggested(learning).title or learning.title,
        question=clues.get("question") or "What should the agent do?",
        proposal=proposals.best(learning, attempt, clues),
        tried=[*attempt.tried.splitlines(), *([suggestion.account] if suggestion else [])],
        found=attempt.lesson,
        flag=attempt.flag,
        failed_lesson=learning.lesson.text if learning.regressed and learning.lesson else "",
        repair=getattr(learning, "repair", None),
    )


def _failed_attempt(learning: Learning) -> Attempt:
    """Give the attempt that found no fix, or else an empty one."""
    attempt: Attempt | None = getattr(learning, "attempt", None)
    return Attempt() if attempt is None or attempt.fixed else attempt
