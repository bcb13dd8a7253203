"""Putting away lessons that nobody needs. Only an owner does it, and nothing is lost."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from learnings import timeline
from learnings.locks import lock_learning
from learnings.models import Learning, Lesson
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Project


def unused(project: Project, now: datetime) -> QuerySet[Learning]:
    """List the learnings whose lesson has not been written, served or needed for a long time."""
    deadline = now - timedelta(days=limits.UNUSED_DAYS)
    lately = Q(used_at__gt=deadline) | Q(created_at__gt=deadline)
    return (
        project.learnings.filter(archived_at=None, last_seen__lte=deadline)
        .exclude(Q(lesson=None) | Q(status=Status.DISMISSED))
        .exclude(Exists(Lesson.objects.filter(lately, learning=OuterRef("pk"))))
        .order_by("last_seen", "pk")
    )


def archived(project: Project) -> QuerySet[Learning]:
    return project.learnings.exclude(archived_at=None).order_by("-last_seen", "-pk")


@transaction.atomic
def archive_lesson(learning: Learning, *, by: Actor, now: datetime) -> None:
    _take(learning, by)
    if learning.archived_at is None:
        _set(learning, now, "Archived the lesson.", by, now)


@transaction.atomic
def keep(learning: Learning, *, by: Actor, now: datetime) -> None:
    """Serve a lesson, also an archived one, and do not offer it for archiving for a while."""
    _take(learning, by)
    Lesson.objects.filter(current_for=learning).update(used_at=now)
    if learning.archived_at:
        _set(learning, None, "Restored the lesson.", by, now)


def _take(learning: Learning, by: Actor) -> None:
    """Check the actor's role and lock the learning, which must have a lesson."""
    by.require(Permission.DECIDE)
    lock_learning(learning)
    if learning.lesson is None:
        raise Conflict("This learning has no lesson.")


def _set(learning: Learning, at: datetime | None, note: str, by: Actor, now: datetime) -> None:
    """Set or clear the time of archiving, and note it in the timeline."""
    learning.archived_at = at
    learning.save(update_fields=["archived_at"])
    timeline.add(learning, note, by=by, now=now)
