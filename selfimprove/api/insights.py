from datetime import date, datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from learnings.guards.counts import Counts
from learnings.lessons import archive
from learnings.models import Learning
from selfimprove.api import auth
from selfimprove.api.auth import Request, own_learning
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Deliveries, LearningDetail, LearningOut
from selfimprove.core import limits
from selfimprove.inputs.fields import Name, Repo
from selfimprove.insights import guards, lessons, recurrence, rules
from selfimprove.insights.selection import LISTED, Selection

router = Router()


class Period(Schema):
    days: int = Field(90, ge=0, le=36_500, description="0: since the first event.")
    repo: Repo = ""
    runtime: Name = ""
    error_type: Name = ""
    limit: int = Field(LISTED, ge=1, le=limits.PAGE_ITEMS, description="Of each list in `by`.")


class RateOut(Schema):
    name: date | str
    failures: int
    repeats: int = Field(description="All but the first of their learning.")
    seconds: int = Field(description="From each failure to the call that worked, where known.")
    calls: int = Field(description="Counted by scans. 0 in the lists of `by`.")
    per_thousand_calls: float | None = Field(description="Repeats. Null with no calls.")


class Named(Schema):
    id: int = Field(validation_alias="learning.pk")
    title: str = Field(validation_alias="learning.title")


class RecurringOut(Named):
    events: int
    sessions: int
    seconds: int


class ObservedOut(Named):
    record: Deliveries


class WaitsOut(Schema):
    decided: int
    median_seconds: float | None
    longest_seconds: float | None


class BusyGuard(Schema):
    id: int = Field(validation_alias="guard.pk")
    words: str = Field(validation_alias="guard.words")
    counts: Counts


class GuardsOut(Schema):
    total: Counts
    busiest: list[BusyGuard]


class InsightsOut(Schema):
    counted_at: datetime
    total: RateOut
    step: str
    over_time: list[RateOut]
    recurring: list[RecurringOut]
    held: list[ObservedOut]
    not_measured: list[ObservedOut]
    failed: list[ObservedOut]
    missed: list[ObservedOut]
    by: dict[str, list[RateOut]]
    waits: WaitsOut
    guards: GuardsOut
    said_again: rules.SaidAgain


@router.get("/insights", response=InsightsOut)
def get_insights(request: Request, period: Query[Period]) -> dict[str, Any]:
    now = timezone.now()
    asked = Selection(request.auth.project, now, **period.model_dump(exclude={"limit"}))
    found = recurrence.of(asked)
    return {
        **vars(found),
        **vars(lessons.of(asked)),
        "counted_at": now,
        "by": {name: rates[: period.limit] for name, rates in found.by.items()},
        "guards": guards.of(request.auth, asked),
        "said_again": rules.of(request.auth, asked),
    }


@router.get("/lessons/unused", response=list[LearningOut])
@paginate(Paging)
def list_unused(request: Request) -> QuerySet[Any]:
    """The learnings whose lessons are offered for archiving."""
    unused = archive.unused(request.auth.project, timezone.now())
    return unused.prefetch_related("tags", "lesson__scopes", "lesson__subject_set")


@router.post("/learnings/{int:pk}/archive", response=LearningDetail, auth=auth.DECIDE)
def archive_lesson(request: Request, pk: int) -> Learning:
    learning = own_learning(request, pk)
    archive.archive_lesson(learning, by=request.auth, now=timezone.now())
    return learning


@router.post("/learnings/{int:pk}/restore", response=LearningDetail, auth=auth.DECIDE)
def restore_lesson(request: Request, pk: int) -> Learning:
    """Serve it again. On a lesson that is only offered for archiving, this puts the offer off."""
    learning = own_learning(request, pk)
    archive.keep(learning, by=request.auth, now=timezone.now())
    return learning
