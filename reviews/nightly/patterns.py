"""Patterns: mistakes of one error type, or in one area, that have kept happening lately."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain

from django.db import transaction
from django.db.models import Window
from django.db.models.functions import RowNumber
from django.db.models.lookups import LessThanOrEqual

from learnings.models import Learning
from reviews.models import Pattern, Review
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

SPAN = timedelta(days=limits.DUE_DAYS)
LISTED = 100


@dataclass
class _Tally:
    sightings: set[tuple[int, str | int]] = field(default_factory=set)
    times: list[datetime] = field(default_factory=list)


def update(review: Review, now: datetime) -> None:
    """Open new patterns, bring the others up to date, and close those that have gone quiet."""
    _record(_tallies(review.project, now), review, now)  # counted before the lock is taken


def worst_ids(patterns: Sequence[Pattern]) -> dict[int, list[int]]:
    """Return each pattern's most repeated learnings."""
    order = ["-learning__count", "learning"]
    place = Window(RowNumber(), partition_by="pattern", order_by=order)
    members = Pattern.learnings.through.objects.filter(pattern__in=list(patterns))
    listed = members.filter(LessThanOrEqual(place, LISTED)).order_by(*order)
    found: dict[int, list[int]] = {pattern.pk: [] for pattern in patterns}
    for pattern, learning in listed.values_list("pattern", "learning"):
        found[pattern].append(learning)
    return found


def worst_of(patterns: Sequence[Pattern], most: int) -> list[tuple[Pattern, list[Learning]]]:
    """Pair each pattern with its most repeated learnings."""
    ids = {pattern: worst[:most] for pattern, worst in worst_ids(patterns).items()}
    found = Learning.objects.in_bulk(list(chain.from_iterable(ids.values())))
    return [(one, [found[pk] for pk in ids[one.pk] if pk in found]) for one in patterns]


@transaction.atomic
def _record(tallies: dict[tuple[str, str], _Tally], review: Review, now: datetime) -> None:
    """Save a pattern for each tally that is large enough, and close the others."""
    project = review.project
    lock_project(project)
    existing = set(project.learnings.values_list("pk", flat=True))
    current = []
    for (kind, name), tally in tallies.items():
        if len(tally.sightings) < limits.DUE_EVENTS:
            continue
        pattern = project.patterns.filter(kind=kind, name=name).first()
        if pattern is None or pattern.closed_at:
            pattern = pattern or Pattern(project=project, kind=kind, name=name)
            pattern.found_in, pattern.opened_at, pattern.closed_at = review, now, None
            pattern.first_seen = min(tally.times)
        pattern.count, pattern.last_seen = len(tally.sightings), max(tally.times)
        pattern.save()
        pattern.learnings.set({learning for learning, _ in tally.sightings} & existing)
        current.append(pattern.pk)
    project.patterns.filter(closed_at=None).exclude(pk__in=current).update(closed_at=now)


def _tallies(project: Project, now: datetime) -> dict[tuple[str, str], _Tally]:
    """Count recent mistakes by error type and by area."""
    recent = project.events.filter(
        occurred_at__gte=now - SPAN,
        learning__type__in=[LearningType.ERROR, LearningType.CORRECTION],
        learning__churn=False,
    ).exclude(learning__status=Status.DISMISSED)
    rows = recent.values_list(
        "pk", "learning", "session", "occurred_at", "learning__error_type", "learning__area"
    )
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    for pk, learning, session, at, error_type, area in rows.iterator():
        for kind, name in (
            (Pattern.Kind.ERROR_TYPE, error_type),
            (Pattern.Kind.AREA, area.lower()),
        ):
            if name:
                tallies[kind, name].sightings.add((learning, session or pk))
                tallies[kind, name].times.append(at)
    return tallies
