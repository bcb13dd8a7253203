"""A person had to say again what a lesson already says."""

from datetime import datetime

from django.db.models import QuerySet

from learnings import totals
from learnings.lessons import regressions
from learnings.models import Event, Learning
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project

UID_PREFIX = "said:"


def of_project(project: Project) -> QuerySet[Event]:
    """List the project's events in which a person had to say a lesson again."""
    # As a subquery, it starts from the few events that have no key, and not from the project's.
    said = Event.objects.filter(key=None, uid__startswith=UID_PREFIX)
    return Event.objects.filter(pk__in=said.values("pk"), learning__project=project)


def record(
    learning: Learning, uid: str, session: str, repo: str, at: datetime, *, by: Actor, now: datetime
) -> bool:
    """Count a restated lesson as a repeat, and say whether it was new.

    The caller holds the project's lock.

    The event says only when and where, since the words are private to their person.
    """
    if by.project.events.filter(uid=uid).exists():
        return False
    sighting = {"type": LearningType.CORRECTION, "user": by.user, "session": session, "repo": repo}
    event = Event(
        project=by.project, uid=uid, learning=learning, occurred_at=at, received_at=now, **sighting
    )
    with totals.adding(by.project, [event]):
        event.save()
    learning.count += 1
    learning.first_seen, learning.last_seen = (
        min(learning.first_seen, at),
        max(learning.last_seen, at),
    )
    learning.save(update_fields=["count", "first_seen", "last_seen"])
    if learning.status == Status.PROMOTED and at > learning.status_since:
        why = "Somebody had to say this again, although it is a lesson. What would work better?"
        regressions.reopen(learning, why, now)
    regressions.record_breach(learning, session=session, context="", at=at, now=now)
    return True
