"""Writing and changing guards. An owner's is approved at once; an agent's is a proposal."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q

from learnings import timeline
from learnings.groups import grouping
from learnings.guards import decisions
from learnings.guards.schemas import GuardIn
from learnings.ingest import reports
from learnings.ingest.schemas import Report
from learnings.locks import lock_learning
from learnings.models import Guard, Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project


@transaction.atomic
def add(sent: GuardIn, learning: Learning | None = None, *, by: Actor, now: datetime) -> Guard:
    """Give a learning a guard, or record the guard's lesson as a new one. Twice is as once."""
    by.require(Permission.RECORD)
    fields = sent.fields
    lock_project(by.project)
    if learning is None:
        learning = _record_lesson(sent, by, now)
    lock_learning(learning)
    if not (text := sent.lesson or (learning.lesson.text if learning.lesson else "")):
        raise Invalid("A guard needs a lesson, which the agent is given as the reason.")
    guard = Guard(
        project=by.project,
        learning=learning,
        fields=fields,
        action=sent.action,
        text=text,
        repo=sent.repo,
        trust=Trust.UNREVIEWED,
        source=Guard.Source.AGENT if by.is_agent else Guard.Source.PERSON,
        author=by.user,
        state=Guard.State.PROPOSED,
        asks=True,
        created_at=now,
    )
    if same := _find_same(guard, learning, by):
        guard = same
    else:
        require_room(by)
        guard.save()
        timeline.add(learning, f"Wrote guard {guard.pk}.", by=by, now=now)
    if not by.is_agent:
        decisions.approve(guard, revision=guard.revision, by=by, now=now, action=sent.action)
    return guard


@transaction.atomic
def edit(guard: Guard, sent: GuardIn, *, revision: int, by: Actor, now: datetime) -> None:
    """Change what a guard matches and does, and approve that."""
    changes: dict[str, object] = {"fields": sent.fields, "action": sent.action}
    if sent.lesson and sent.lesson != guard.reason:
        changes |= {"text": sent.lesson}
    decisions.approve(guard, revision=revision, by=by, now=now, **changes)


def require_room(by: Actor) -> None:
    """Refuse one more guard if this person has too many that nobody has approved."""
    own = by.project.guards.filter(author=by.user).exclude(trust=Trust.APPROVED)
    if by.is_agent and own.count() >= limits.UNAPPROVED_GUARDS:
        raise Conflict(
            f"You have {limits.UNAPPROVED_GUARDS:,} guards that nobody has approved. "
            "Approve or delete some on the Guards page first."
        )


def _record_lesson(sent: GuardIn, by: Actor, now: datetime) -> Learning:
    """Find the learning that has the guard's lesson, or record a new one."""
    if not sent.lesson:
        raise Invalid("A guard needs a lesson, which the agent is given as the reason.")
    repos = [sent.repo] if sent.repo else []
    # Joining the same words in another scope would widen the guards that they already have.
    same = by.project.learnings.filter(lesson__text=sent.lesson, archived_at=None)
    if by.is_agent:
        same = same.filter(Q(lesson__trust=Trust.APPROVED) | Q(author=by.user))
    for known in same.exclude(status=Status.DISMISSED).order_by("pk"):
        if known.lesson and known.lesson.repos == repos:
            return known
    context = grouping.title_of(sent.lesson) or sent.lesson
    report = Report(type=LearningType.INSIGHT, context=context, lesson=sent.lesson, repo=sent.repo)
    return reports.create(report, by=by, now=now)


def _find_same(new: Guard, learning: Learning, by: Actor) -> Guard | None:
    """Find an existing guard that says the same as the new one.

    An owner's takes the place of one that says the same. An agent's must also do the same.
    """
    for guard in learning.guards.all():
        is_same = guard.fields == new.fields and guard.reason == new.text
        is_there = guard.repo == new.repo or (guard.is_approved and not guard.repo)
        if is_same and is_there and (guard.action == new.action or not by.is_agent):
            return guard
    return None
