"""An escalation has the id of its learning."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate
from pydantic import AwareDatetime, model_validator

from learnings.models import Learning
from reviews.inbox import cost, decisions, escalations, mistakes
from selfimprove.api import auth
from selfimprove.api.auth import Request, own_learning
from selfimprove.api.cycles import CycleOut
from selfimprove.api.learnings import ScopeChoice
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import LearningDetail
from selfimprove.core.vocabulary import Severity
from selfimprove.inputs.fields import Incoming, LessonText, Name

router = Router()


class Queue(Schema):
    snoozed: bool = False


class EscalationOut(Schema):
    id: int
    learning: int
    title: str
    severity: Severity
    regression: bool
    assignee: str | None
    snoozed_until: datetime | None
    question: str
    proposal: str = Field(description="Empty when there is none.")
    tried: list[str]
    found: str = Field(description="What the attempt came up with, even if it is not proposed.")
    failed_lesson: str = Field(description="In a regression, the lesson that did not help.")
    flag: str = Field(description="Why that may do harm, if it may.")
    repair: CycleOut | None = Field(description="The evolver's one repair, with its log.")


class Resolution(ScopeChoice):
    lesson: LessonText = Field("", description="None means that it was fixed at the source.")

    @model_validator(mode="before")
    @classmethod
    def _no_misnamed_lesson(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "lesson" not in fields and fields.keys() - cls.model_fields:
            raise ValueError("send the text as `lesson`, or nothing if it was fixed at the source")
        return fields


class Snooze(Incoming):
    until: AwareDatetime | None = Field(None, description="None ends the snooze.")


class Assignment(Incoming):
    user: Name = Field("", description="None hands it back to all owners.")


@router.get("/escalations", response=list[EscalationOut])
@paginate(Paging, describe=lambda _, ids: [_flat(one) for one in mistakes.offers(cost.fetch(ids))])
def list_escalations(request: Request, queue: Query[Queue]) -> list[int]:
    """The open ones: regressions first, then critical ones, then what has cost most of late."""
    project = request.auth.project
    return cost.in_order(escalations.queue(project, timezone.now(), snoozed=queue.snoozed))


@router.post("/escalations/{int:pk}/resolve", response=LearningDetail, auth=auth.DECIDE)
def resolve(request: Request, pk: int, resolution: Resolution) -> Learning:
    """Resolve it, and promote it if there is a lesson. 409 if somebody else decided first.

    It approves no guard or draft. `POST /inbox/{item}/accept` does.
    """
    learning = own_learning(request, pk)
    scope = resolution.scope(learning, resolution.lesson)
    offer = mistakes.offer(learning)
    if resolution.repos is None and offer.kind == mistakes.Kind.OTHER_REPO:
        scope = replace(scope, repos=frozenset(offer.repos))
    decisions.resolve(learning, resolution.lesson, by=request.auth, now=timezone.now(), scope=scope)
    return learning


@router.post("/escalations/{int:pk}/dismiss", response=LearningDetail, auth=auth.DECIDE)
def dismiss(request: Request, pk: int) -> Learning:
    learning = own_learning(request, pk)
    decisions.dismiss(learning, by=request.auth, now=timezone.now())
    return learning


@router.post("/escalations/{int:pk}/undo", response=LearningDetail, auth=auth.DECIDE)
def undo(request: Request, pk: int) -> Learning:
    learning = own_learning(request, pk)
    decisions.undo(learning, by=request.auth, now=timezone.now())
    return learning


@router.post("/escalations/{int:pk}/snooze", response=LearningDetail, auth=auth.DECIDE)
def snooze(request: Request, pk: int, snooze: Snooze) -> Learning:
    learning = own_learning(request, pk)
    decisions.snooze(learning, snooze.until, by=request.auth, now=timezone.now())
    return learning


@router.post("/escalations/{int:pk}/assign", response=LearningDetail, auth=auth.DECIDE)
def assign(request: Request, pk: int, assignment: Assignment) -> Learning:
    learning = own_learning(request, pk)
    decisions.assign(learning, assignment.user, by=request.auth, now=timezone.now())
    return learning


def _flat(offer: mistakes.Offer) -> dict[str, Any]:
    """Flatten an offer into the API's fields of an escalation."""
    learning = offer.learning
    return vars(offer.escalation) | {
        "proposal": offer.proposal,
        "id": learning.pk,
        "learning": learning.pk,
        "title": learning.title,
        "severity": learning.severity,
        "regression": learning.regressed,
        "assignee": learning.assignee and learning.assignee.username,
        "snoozed_until": learning.snoozed_until,
    }
