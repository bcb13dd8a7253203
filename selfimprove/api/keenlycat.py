from datetime import datetime, timedelta
from typing import Annotated, Literal

from django.utils import timezone
from ninja import Field, Query, Router, Schema
from pydantic import AfterValidator

from selfimprove.api.auth import Request
from selfimprove.api.schemas import LearningOut
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import LearningType
from selfimprove.transfer import keenlycat

router = Router()
Words = Annotated[str, Field(max_length=limits.TEXT_LENGTH), AfterValidator(scrub)]
_CENTURY_DAYS = 36_525


class Latest(Schema):
    q: Words = ""
    tag: Words = Field("", description="Any part of a tag.")
    type: LearningType | Literal[""] = ""
    limit: int = Field(10, ge=0, le=limits.PAGE_ITEMS)


class SummaryPeriod(Schema):
    days: int = Field(7, ge=0)
    tag: Words = Field("", description="Any part of a tag.")


class Matches(Schema):
    total: int = Field(description="All learnings, matching or not.")
    count: int
    items: list[LearningOut]


class PeriodSummary(Schema):
    since: datetime
    total: int
    by_type: dict[str, int]
    lessons: list[LearningOut] = Field(description="The most severe first, then the most seen.")
    tags: dict[str, int]


@router.get("/learnings/latest", response=Matches)
def latest_learnings(request: Request, asked: Query[Latest]) -> keenlycat.Matches:
    """The last matches, oldest first. Dismissed learnings are left out."""
    project = request.auth.project
    return keenlycat.latest(project, asked.q, tag=asked.tag, kind=asked.type, limit=asked.limit)


@router.get("/learnings/summary", response=PeriodSummary)
def summarise_learnings(request: Request, period: Query[SummaryPeriod]) -> keenlycat.Summary:
    """Of the learnings that were seen in the last days. Dismissed ones are left out."""
    since = timezone.now() - timedelta(days=min(period.days, _CENTURY_DAYS))
    return keenlycat.summary(request.auth.project, since, tag=period.tag)
