"""The due failures that a person's reviewer is asked about, and what it proposes for them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db import transaction
from django.db.models import Q, QuerySet

from learnings import lifecycle
from learnings.guards import learned, writing
from learnings.guards.schemas import GuardIn, RowId, TestedGuard
from learnings.locks import lock_learning
from learnings.models import Event, Learning
from reviews.models import Suggestion
from reviews.nightly.due import is_due
from selfimprove.core import limits, safety
from selfimprove.core.vocabulary import LearningType, Role, Status
from selfimprove.inputs.fields import Incoming, LessonText, Repo, Text, Title
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.locks import lock_project

# Examples are chosen among this many of the latest events.
_CANDIDATES = 50


class SuggestionIn(Incoming):
    learning: RowId
    repo: Repo = ""
    title: Title = ""
    cause: Text = ""
    lesson: LessonText = ""
    guard: TestedGuard | None = None


@dataclass(frozen=True)
class DueFailure:
    learning: int
    times: int
    sessions: int
    examples: list[Event]


def due(actor: Actor, runtimes: Collection[str]) -> list[DueFailure]:
    """List the due failures for the reviewer, the most frequent first.

    Only this person's events in these runtimes are shown.
    """
    theirs = actor.project.events.filter(user=actor.user, runtime__in=runtimes).exclude(key=None)
    waiting = _unanswered(actor).filter(pk__in=theirs.values("learning")).order_by("-count", "pk")
    asked = (one for one in waiting if one.status == Status.ESCALATED or is_due(one))
    return [
        _describe(learning, theirs.filter(learning=learning))
        for learning in islice(asked, limits.REVIEWER_FAILURES)
    ]


@transaction.atomic
def store(sent: SuggestionIn, *, by: Actor, now: datetime) -> str:
    """Store the reviewer's suggestion, unless the failure has been answered meanwhile.

    Give the lesson now proposed.
    """
    by.require(Permission.RECORD)
    lock_project(by.project)
    learning = _unanswered(by).filter(pk=sent.learning, events__user=by.user).first()
    if learning is None:
        return ""
    lock_learning(learning)
    suggestion = Suggestion.objects.create(
        learning=learning,
        author=by.user,
        **sent.model_dump(include={"title", "cause", "lesson"}),
        flag=safety.objection(sent.lesson),
        created_at=now,
    )
    if suggestion.proposal:
        if sent.guard and not learning.guards.exists():
            _propose_guard(learning, sent, sent.guard, by, now)
        lifecycle.ask_again(learning, "The reviewer has proposed a lesson. Is it right?", now)
    return suggestion.proposal


def _unanswered(actor: Actor) -> QuerySet[Learning]:
    """List the open, repeated or escalated failures with no lesson and no suggestion."""
    learnings = actor.project.learnings.filter(
        Q(count__gt=1, churn=False) | Q(status=Status.ESCALATED),
        type=LearningType.ERROR,
        status__in=lifecycle.OPEN,
    )
    return learnings.filter(lesson=None, suggestion=None)


def _describe(learning: Learning, events: QuerySet[Event]) -> DueFailure:
    """Describe a failure for the reviewer, with examples.

    Take examples with a recovery first, and from as many sessions as possible.
    """
    latest = sorted(events.order_by("-occurred_at")[:_CANDIDATES], key=lambda it: not it.recovery)
    first_of_session = {event.session: event for event in reversed(latest)}
    latest.sort(key=lambda event: first_of_session[event.session] != event)
    sessions = events.values("session").distinct().count()
    return DueFailure(learning.pk, events.count(), sessions, latest[: limits.REVIEWER_EXAMPLES])


def _propose_guard(
    learning: Learning, sent: SuggestionIn, guard: TestedGuard, by: Actor, now: datetime
) -> None:
    """Add the reviewer's guard as an agent's proposal, unless its history speaks against it."""
    if guard.history.good >= guard.history.failures:
        return
    agent = Actor(by.project, by.user, Role.AGENT)
    proposed = GuardIn.model_validate(guard.fields | {"lesson": sent.lesson, "repo": sent.repo})
    added = writing.add(proposed, learning, by=agent, now=now)
    learned.record_test(added, guard.history, by=agent, now=now)
