"""How often things happened lately, by the days of the project's time zone."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from django.db.models import Sum

from learnings.models import Learning, LearningTotal
from selfimprove.projects.models import Project

DAYS = 30


def daily(learnings: Sequence[Learning], project: Project, now: datetime) -> dict[int, list[int]]:
    """Count each learning's events for each of the last days, today last."""
    days, counts = _days(project, now), {one.pk: [0] * DAYS for one in learnings}
    recent = LearningTotal.objects.filter(learning__in=counts, day__range=(days[0], days[-1]))
    for pk, day, events in recent.values_list("learning", "day").annotate(Sum("events")):
        counts[pk][(day - days[0]).days] = events
    return counts


def of_project(project: Project, now: datetime) -> list[tuple[date, int]]:
    """Count the project's events for each of the last days, today last."""
    days = _days(project, now)
    recent = project.totals.filter(day__range=(days[0], days[-1]))
    counts = dict(recent.values_list("day").annotate(Sum("events")))
    return [(day, counts.get(day, 0)) for day in days]


def _days(project: Project, now: datetime) -> list[date]:
    """List the last days in the project's time zone, today last."""
    today = now.astimezone(project.zone).date()
    return [today - timedelta(days=back) for back in reversed(range(DAYS))]
