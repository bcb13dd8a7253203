"""The lessons that no person has read yet. A decision names the version that was read."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.lookups import Exact

from learnings import lifecycle, timeline
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Lesson
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Project


def waiting(project: Project) -> QuerySet[Lesson]:
    """List the served lessons that wait for approval.

    An escalated learning's lesson is decided with its escalation.
    """
    unread = Lesson.objects.filter(trust__in=[Trust.OBSERVED, Trust.UNREVIEWED])
    # With the sum, the database starts from these few, and not from all of the project's learnings.
    served = unread.filter(Exact(F("learning__project") + 0, project.pk), learning__lesson=F("pk"))
    open_to_it = served.filter(learning__archived_at=None).exclude(
        learning__status__in=[Status.DISMISSED, Status.ESCALATED]
    )
    return open_to_it.filter(imported=False).order_by("-learning__count", "pk")


@transaction.atomic
def approve(lesson: Lesson, *, by: Actor, now: datetime) -> None:
    _take(lesson, by)
    versions.write(lesson.learning, lesson.text, by=by, now=now, scope=Scope.of(lesson))


@transaction.atomic
def reject(lesson: Lesson, *, by: Actor, now: datetime) -> None:
    """Stop serving a lesson that waits for approval.

    If its mistake is due, the next review asks for a better one.
    """
    _take(lesson, by)
    learning, note = lesson.learning, f"Rejected version {lesson.version} of the lesson."
    if learning.status == Status.PROMOTED:
        lifecycle.revert(learning, Status.REVIEWED, note, by=by, now=now)
    else:
        line = timeline.entry(learning.pk, note, by=by, now=now)
        line.lesson_before = lesson
        line.save()
    versions.set_current(learning, None)


@transaction.atomic
def undo(lesson: Lesson, *, by: Actor, now: datetime) -> None:
    """Put a lesson back in the queue, if this person's decision was the last change to it."""
    by.require(Permission.DECIDE)
    learning = lesson.learning
    lock_learning(learning)
    served, last = learning.lesson, learning.timeline.filter(is_comment=False).first()
    was_approved = served and served.supersedes == lesson and served.text == lesson.text
    is_decision = last and last.to_status in lifecycle.DECISIONS
    was_rejected = not served and last and last.lesson_before == lesson and not is_decision
    is_theirs = last and last.by == by.user and not last.by_agent
    if not (last and is_theirs and (was_approved or was_rejected)):
        raise Conflict("This lesson has changed since. Read it again.")
    versions.set_current(learning, lesson)
    timeline.add(learning, f"Undid the decision on version {lesson.version}.", by=by, now=now)
    if last.from_status == Status.PROMOTED:
        lifecycle.promote(learning, now)


def _take(lesson: Lesson, by: Actor) -> None:
    """Check the actor's role and lock the learning, whose lesson must still be waiting."""
    by.require(Permission.DECIDE)
    lock_learning(lesson.learning)
    if lesson.learning.lesson_id != lesson.pk or lesson.trust == Trust.APPROVED:
        last = lesson.learning.timeline.filter(is_comment=False).exclude(by=None).first()
        who = f"{last.by}'s agent" if last and last.by_agent else last and last.by
        raise Conflict(f"{who or 'Somebody'} changed or decided this lesson first. Read it again.")
