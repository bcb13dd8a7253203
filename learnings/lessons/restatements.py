"""A person had to say again what a lesson already says."""

from datetime import datetime

from learnings.lessons import regressions
from learnings.models import Event, Learning
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.access import Actor


def record(
    learning: Learning, uid: str, session: str, repo: str, at: datetime, *, by: Actor, now: datetime
) -> bool:
    """Count it as a repeat, and say whether it was new. The caller holds the learning's lock.

    The event says only when and where, since the words are private to their person.
    """
    sighting = {"type": LearningType.CORRECTION, "user": by.user, "session": session, "repo": repo}
    _, is_new = Event.objects.get_or_create(
        project=by.project,
        uid=uid,
        defaults=sighting | {"learning": learning, "occurred_at": at, "received_at": now},
    )
    if not is_new:
        return False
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
