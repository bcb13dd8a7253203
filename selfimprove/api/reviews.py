from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from reviews.models import Pattern, Review
from reviews.nightly import patterns, runner
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.crons import tasks
from selfimprove.insights import statistics

router = Router()


class ReviewOut(Schema):
    id: int
    state: Inline[Review.State]
    error: str
    nightly: bool
    queued_at: datetime
    finished_at: datetime | None
    reviewed: int
    fixed: int
    escalated: int
    promoted: int
    postponed: int
    patterns: int = Field(validation_alias="new_patterns", description="Newly found.")
    drafts: int = Field(validation_alias="new_drafts")
    consolidated: int = Field(description="Memory entries that were joined.")
    memory_trouble: str
    model_calls: int
    input_tokens: int
    output_tokens: int
    model_trouble: str


class PatternOut(Schema):
    id: int
    kind: Inline[Pattern.Kind]
    name: str
    count: int
    learnings: list[int] = Field(description="Of more than 100, the most repeated.")
    first_seen: datetime
    last_seen: datetime
    closed_at: datetime | None


@router.post("/reviews", response=ReviewOut, auth=auth.RECORD)
def start_review(request: Request) -> Review:
    """Queue a review. Ask for it by its id until it is `done` or `failed`."""
    return get_review(request, tasks.review_now(by=request.auth, now=timezone.now()).pk)


@router.get("/reviews", response=list[ReviewOut])
@paginate(Paging)
def list_reviews(request: Request) -> QuerySet[Review]:
    return runner.counted(request.auth.project.reviews.all())


@router.get("/reviews/{int:pk}", response=ReviewOut)
def get_review(request: Request, pk: int) -> Review:
    return get_object_or_404(runner.counted(request.auth.project.reviews.all()), pk=pk)


def _with_learnings(request: Request, page: list[Any]) -> list[dict[str, Any]]:
    """Add to each pattern the ids of its most repeated learnings."""
    worst = patterns.worst_ids(page)
    return [vars(one) | {"learnings": sorted(worst[one.pk])} for one in page]


@router.get("/patterns", response=list[PatternOut])
@paginate(Paging, describe=_with_learnings)
def list_patterns(request: Request) -> QuerySet[Any]:
    return request.auth.project.patterns.all()


@router.get("/statistics")
def get_statistics(request: Request) -> dict[str, Any]:
    """`totals`, the same `by_type` and `by_error_type`, and `daily_events` for 30 days."""
    return vars(statistics.of(request.auth.project, timezone.now()))
