"""What may reach an agent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from learnings.lessons import deliveries
from learnings.models import Delivery, Learning, Lesson, ScopeRepo, Subject
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor

Moment = Delivery.Moment


@dataclass(frozen=True)
class RecallRequest:
    """Whose agent the lessons are for, where it is working, and how much room it has."""

    actor: Actor
    push: bool = False
    repo: str = ""
    session: str = ""
    call_id: str = ""
    limit: int = limits.RECALL_LESSONS
    budget: int = limits.RECALL_BUDGET
    context: str = ""  # a subagent's id
    shared: bool = False  # others than the token's person read along, so nothing private is given
    confirms: bool = False  # the caller says later what it gave the agent, so nothing is recorded
    loaded: frozenset[str] = frozenset()  # keys of what the runtime loaded from workspace files


class Rule(NamedTuple):
    condition: Q
    otherwise: str  # what the preview says of a lesson that does not meet it


_IN_USE = (
    Rule(~Q(status=Status.DISMISSED), "Its learning was dismissed."),
    Rule(Q(archived_at=None), "It is archived."),
)


def pushed_on_failure(actor: Actor) -> QuerySet[Learning]:
    """List the learnings whose lesson this person's agents get on its failure, in any repo."""
    conditions = [rule.condition for rule in _IN_USE]
    return with_lessons(actor).filter(*conditions, _pushable(actor, Moment.FAILURE))


def allowed(request: RecallRequest, moment: Moment, subject: str = "") -> QuerySet[Learning]:
    """List the learnings whose lesson this agent may be given now."""
    conditions = [rule.condition for rule in rules(request, moment, subject)]
    return with_lessons(request.actor).filter(*conditions).select_related("lesson")


def with_lessons(actor: Actor) -> QuerySet[Learning]:
    """List the project's learnings that have a lesson."""
    return actor.project.learnings.filter(lesson__isnull=False)


def rules(request: RecallRequest, moment: Moment, subject: str = "") -> Iterator[Rule]:
    """Yield the conditions that a lesson must meet.

    They read nothing until they are run, so their SQL stays right however long it is kept.
    """
    yield from _IN_USE
    if request.repo or request.push:
        scopes = ScopeRepo.objects.filter(lesson=OuterRef("lesson"))
        here = Q(~Exists(scopes) | Exists(scopes.filter(repo=request.repo)))
        yield Rule(here, "It applies only in other repos.")
    if subject:
        subjects = Subject.objects.filter(lesson=OuterRef("lesson"))
        fitting = Q(~Exists(subjects) | Exists(subjects.filter(name=subject)))
        yield Rule(fitting, "It is about another module or command.")
    if request.push:
        yield Rule(_pushable(request.actor, moment), "No person has approved it yet.")
    if request.push and request.session and moment != Moment.FAILURE:
        shown = deliveries.in_context(request.actor, request.session, request.context)
        again = Q(lesson__text__in=shown.values("lesson__text"))
        yield Rule(~again, "It was already shown in this session.")


def _pushable(actor: Actor, moment: Moment) -> Q:
    """Match the lessons that may be pushed: approved ones, and some of this person's own."""
    unapproved = Q(lesson__trust=Trust.UNREVIEWED, project__push_unreviewed=True)
    if moment == Moment.FAILURE:
        unapproved |= Q(lesson__trust=Trust.OBSERVED)
    own = Lesson.witnesses.through.objects.filter(lesson=OuterRef("lesson"), user=actor.user)
    return Q(lesson__trust=Trust.APPROVED) | unapproved & Q(Exists(own))
