from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.projects import links
from selfimprove.rules import decisions, listing
from selfimprove.rules.models import Rule

router = Router()


class QuotationOut(Schema):
    words: str
    session: str
    said_at: datetime


class RuleOut(Schema):
    id: int
    text: str
    repo: str
    state: Inline[Rule.State]
    why_waiting: str
    revision: int
    guard: int | None = Field(validation_alias="guard_id")
    learning: int | None = Field(validation_alias="learning_id")
    sessions: int = Field(description="In how many it was said.")
    said_again: int = Field(description="In how many of those the agent already had it.")
    quotations: list[QuotationOut]
    url: str

    @staticmethod
    def resolve_url(rule: Rule, context: dict[str, Any]) -> str:
        return links.absolute(rule.get_absolute_url(), context["request"])


class RuleDecision(Schema):
    revision: int = Field(ge=0, lt=2**31, description="The one that you read. Another answers 409.")


@router.get("/rules", response=list[RuleOut])
@paginate(Paging)
def list_rules(request: Request) -> QuerySet[Rule]:
    """This person's own rules, those that were said most first."""
    return listing.counted(listing.own(request.auth)).prefetch_related("quotations")


@router.post("/rules/{int:pk}/keep", response={200: RuleOut, 204: None})
def keep_rule(request: Request, pk: int, read: RuleDecision) -> Any:
    """Give a waiting or dropped rule to your agents. A fact moves to memory, and answers 204."""
    decisions.keep(_own(request, pk), revision=read.revision, by=request.auth, now=timezone.now())
    return listing.counted(listing.own(request.auth)).filter(pk=pk).first() or Status(204, None)


@router.post("/rules/{int:pk}/share", response=RuleOut)
def share_rule(request: Request, pk: int, read: RuleDecision) -> Rule:
    """Make it the project's lesson. Its quotations stay private."""
    decisions.share(_own(request, pk), revision=read.revision, by=request.auth, now=timezone.now())
    return _own(request, pk)


@router.post("/rules/{int:pk}/drop", response=RuleOut)
def drop_rule(request: Request, pk: int, read: RuleDecision) -> Rule:
    decisions.drop(_own(request, pk), revision=read.revision, by=request.auth, now=timezone.now())
    return _own(request, pk)


def _own(request: Request, pk: int) -> Rule:
    """Find one of this person's own rules, or answer 404."""
    return get_object_or_404(listing.counted(listing.own(request.auth)), pk=pk)
