"""What was seen around each lesson, and how long questions waited. It claims no cause."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from django.db.models import Exists, OuterRef, Q, Subquery

from learnings import lifecycle
from learnings.lessons import proof
from learnings.models import Activity, Learning, LearningTotal
from selfimprove.core.vocabulary import Status
from selfimprove.insights.selection import LISTED, Selection


@dataclass(frozen=True)
class Observed:
    learning: Learning
    record: proof.Record


@dataclass(frozen=True)
class Waits:
    """From a question reaching the inbox to an owner's decision."""

    decided: int
    median_seconds: float | None
    longest_seconds: float | None


@dataclass(frozen=True)
class Lessons:
    held: list[Observed]
    not_measured: list[Observed]
    failed: list[Observed]
    missed: list[Observed]
    waits: Waits


def of(asked: Selection) -> Lessons:
    """List the lessons that held, were not measured, failed or were missed, and the waits."""
    taught = asked.project.learnings.filter(asked.of_type(), lesson__isnull=False)
    records = proof.records(taught.exclude(status=Status.DISMISSED), asked.since, asked.place)
    lists = [_top(records, weigh) for weigh in (_held, _not_measured, _failed, _missed)]
    found = Learning.objects.select_related("lesson").exclude(lesson=None)
    learnings = found.in_bulk({pk for ids in lists for pk in ids})
    held, not_measured, failed, missed = (
        [Observed(learnings[pk], records[pk]) for pk in ids if pk in learnings] for ids in lists
    )
    return Lessons(held, not_measured, failed, missed, _waits(asked))


def _held(it: proof.Record) -> int:
    """Weigh a lesson for the list of those that held: quiet sessions and praise."""
    return 0 if _failed(it) or not it.measured else it.held + it.helpful


def _not_measured(it: proof.Record) -> int:
    """Weigh a lesson for the list of those whose repeats cannot be seen."""
    return 0 if it.measured else it.sessions + it.helpful


def _failed(it: proof.Record) -> int:
    """Weigh a lesson for the list of those that failed: repeats and complaints."""
    return it.repeated + it.harmful


def _missed(it: proof.Record) -> int:
    return it.missed


def _top(records: dict[int, proof.Record], weigh: Callable[[proof.Record], int]) -> list[int]:
    """Return the ids of the learnings that weigh most, leaving out those of no weight."""
    weighed = sorted((-weight, pk) for pk, record in records.items() if (weight := weigh(record)))
    return [pk for _, pk in weighed[:LISTED]]


def _waits(asked: Selection) -> Waits:
    """Count the decisions that were not undone. A person who escalates again has undone one."""
    escalations = Activity.objects.filter(learning=OuterRef("learning"), to_status=Status.ESCALATED)
    question = escalations.filter(by=None, pk__lt=OuterRef("pk"))
    following = escalations.filter(pk__gt=OuterRef("pk")).order_by("pk")
    here = LearningTotal.objects.filter(asked.place.of_rows(), learning=OuterRef("learning"))
    decisions = Activity.objects.filter(
        asked.of_times("at"),
        asked.of_type("learning__"),
        Exists(here) if asked.place else Q(),
        learning__project=asked.project,
        from_status=Status.ESCALATED,
        to_status__in=lifecycle.DECISIONS,
    )
    rows = decisions.order_by().values_list(
        "at", Subquery(question.values("at")[:1]), Subquery(following.values("by")[:1])
    )
    waits = [(at - put).total_seconds() for at, put, undone_by in rows if put and not undone_by]
    return Waits(len(waits), median(waits) if waits else None, max(waits, default=None))
