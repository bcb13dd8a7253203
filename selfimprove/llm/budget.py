"""Whether the model may be called, and the record of what was used."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from reviews.models import Review
from selfimprove.core import limits
from selfimprove.llm.errors import Unavailable
from selfimprove.llm.exchange import Reply
from selfimprove.llm.models import Compression
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

WINDOW = timedelta(hours=24)


@dataclass(frozen=True)
class Usage:
    calls: int
    tokens: int


def usage(project: Project, now: datetime) -> Usage:
    """Count the model calls and tokens that the project has used in the last 24 hours."""
    return _total(project, Q(started_at__gt=now - WINDOW), now)


def obstacle(review: Review, now: datetime) -> str:
    """Why the review may not call now, or "" if it may."""
    if review.model_trouble:
        return review.model_trouble
    # By the clock, since `now` stands still for the whole of a review.
    if (timezone.now() - (review.started_at or now)).total_seconds() > limits.MODEL_REVIEW_SECONDS:
        return "The review ran out of time for the model. The next one goes on from here."
    counted = Q(started_at__gt=now - WINDOW)
    if review.nightly:  # last night's may have started late, or before the clocks went forward
        counted &= Q(nightly=False)
    return _spent(review.project, _total(review.project, counted | Q(pk=review.pk), now))


@transaction.atomic
def take_call(review: Review, now: datetime) -> None:
    """Count a call before it is made, so that two reviews cannot both take the last one."""
    lock_project(review.project)
    if why := obstacle(review, now):
        raise Unavailable(why)
    review.model_calls += 1
    review.save(update_fields=["model_calls"])


def charge(review: Review, reply: Reply) -> None:
    """Add a reply's tokens to the review's use."""
    review.input_tokens += reply.input_tokens
    review.output_tokens += reply.output_tokens
    review.save(update_fields=["input_tokens", "output_tokens"])


def stop(review: Review, why: str) -> None:
    """Make no further call in this review."""
    if not review.model_trouble:
        review.model_trouble = why
        review.save(update_fields=["model_trouble"])


@transaction.atomic
def take_single_call(project: Project, now: datetime) -> Compression:
    """Count a call outside a review before it is made, or refuse it if the budget is spent."""
    lock_project(project)
    if why := _spent(project, usage(project, now)):
        raise Unavailable(why)
    project.compressions.filter(at__lte=now - WINDOW).delete()
    return project.compressions.create(at=now)


def charge_single_call(call: Compression, reply: Reply) -> None:
    call.tokens = reply.input_tokens + reply.output_tokens
    call.save(update_fields=["tokens"])


def _spent(project: Project, used: Usage) -> str:
    """Say which budget is spent, or return "" if neither is."""
    if used.calls >= project.model_calls:
        spent = f"{project.model_calls:,} model calls"
    elif used.tokens >= project.model_tokens:
        spent = f"{project.model_tokens:,} model tokens"
    else:
        return ""
    return f"The budget of {spent} in 24 hours is spent. An admin can raise it in the settings."


def _total(project: Project, reviews: Q, now: datetime) -> Usage:
    """Add up the calls and tokens of these reviews, and of recent single calls."""
    tokens = Sum(F("input_tokens") + F("output_tokens"), default=0)
    nightly = project.reviews.filter(reviews).aggregate(
        calls=Sum("model_calls", default=0), tokens=tokens
    )
    other = project.compressions.filter(at__gt=now - WINDOW).aggregate(
        calls=Count("pk"), tokens=Sum("tokens", default=0)
    )
    return Usage(nightly["calls"] + other["calls"], nightly["tokens"] + other["tokens"])
