"""How often things happened lately, by the days of the project's time zone."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.core.cache import cache as django_cache
from django.db.models import Count, QuerySet
from django.db.models.functions import TruncDate

from learnings import cache
from learnings.models import Event, Learning
from selfimprove.core import limits
from selfimprove.projects.models import Project

DAYS = 30


def daily(learnings: Sequence[Learning], project: Project, now: datetime) -> dict[int, list[int]]:
    """Count each learning's events for each of the last days, today last."""
    days = _days(project.zone, now)
    busy = [one.pk for one in learnings if one.count > limits.FRESH_TREND_EVENTS]
    keys = {cache.key(project, "trend", pk, days[-1]): pk for pk in busy}
    kept = {keys[key]: counts for key, counts in django_cache.get_many(keys).items()}
    counted = _count([one.pk for one in learnings if one.pk not in kept], days, project.zone)
    fresh = {key: counted[pk] for key, pk in keys.items() if pk in counted}
    django_cache.set_many(fresh, limits.KEPT_FIGURE_SECONDS)
    return kept | counted


def of_project(project: Project, now: datetime) -> list[tuple[date, int]]:
    days = _days(project.zone, now)
    recent = _within(project.events.all(), days, project.zone)
    by_day = recent.values_list(TruncDate("occurred_at", tzinfo=project.zone))
    counts = dict(by_day.annotate(Count("pk")))
    return [(day, counts.get(day, 0)) for day in days]


def _count(learnings: list[int], days: list[date], zone: ZoneInfo) -> dict[int, list[int]]:
    counts = {pk: [0] * DAYS for pk in learnings}
    recent = _within(Event.objects.filter(learning__in=counts), days, zone)
    by_day = recent.values_list("learning", TruncDate("occurred_at", tzinfo=zone))
    for pk, day, events in by_day.annotate(Count("pk")):
        counts[pk][days.index(day)] = events
    return counts


def _days(zone: ZoneInfo, now: datetime) -> list[date]:
    return [now.astimezone(zone).date() - timedelta(days=back) for back in reversed(range(DAYS))]


def _within(events: QuerySet[Event], days: list[date], zone: ZoneInfo) -> QuerySet[Event]:
    start = datetime.combine(days[0], time(), zone)
    return events.filter(occurred_at__gte=start, occurred_at__lt=start + timedelta(days=DAYS))
