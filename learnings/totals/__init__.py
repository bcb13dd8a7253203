"""Running totals of events and lessons, changed in the same transaction as what they count.

Storing events adds to them. Whatever moves, changes or deletes events, or changes a learning's
error type, has its learnings counted again.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F
from django.db.models.functions import TruncDate

from learnings.models import Event
from learnings.totals import events, lessons
from selfimprove.core import limits
from selfimprove.projects.locks import turn
from selfimprove.projects.models import Project

# Other writers wait while so many are counted, unless one learning has more.
_EVENTS_AT_ONCE = 5_000


@contextmanager
def adding(project: Project, new: Sequence[Event]) -> Iterator[None]:
    """Count the events that the block stores. The caller holds the project's lock."""
    sessions = {(event.learning_id, event.session) for event in new if event.session}
    sessionless = [(event.learning_id, event.uid) for event in new if not event.session]
    with lessons.following(project, sessions, sessionless):
        yield
        if new:
            events.add(project, [event.uid for event in new])


@transaction.atomic(savepoint=False)
def recount(project: Project, learnings: Collection[int]) -> None:
    """Count these learnings again. The caller holds the project's lock."""
    lessons.recount(project, learnings)
    events.recount(project, learnings)


def recount_project(project: Project) -> None:
    """Count everything again, a few learnings at a time so that others can write."""
    for some in _parcels(project):
        with turn(project):
            recount(project, some)
    with turn(project):
        events.sum_project(project)
        project.call_counts.update(day=TruncDate("occurred_at", tzinfo=project.zone))
        Project.objects.filter(pk=project.pk).update(totals_zone=project.time_zone)


def catch_up(**wanted: object) -> None:
    """Count the projects that have not been counted yet, or not in their present time zone."""
    for project in Project.objects.filter(**wanted).exclude(totals_zone=F("time_zone")):
        recount_project(project)


def _parcels(project: Project) -> Iterator[list[int]]:
    """Yield the project's learning ids in batches with a bounded number of events."""
    some, size = list[int](), 0
    for pk, count in list(project.learnings.order_by("pk").values_list("pk", "count")):
        some.append(pk)
        size += count
        if size >= _EVENTS_AT_ONCE or len(some) == limits.BATCH_EVENTS:
            yield some
            some, size = [], 0
    if some:
        yield some
