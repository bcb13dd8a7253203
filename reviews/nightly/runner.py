"""The review log: a review is queued in it, claimed from it, and ends in it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from reviews.models import Draft, Pattern, Review
from reviews.nightly import steps
from selfimprove.core import limits
from selfimprove.projects import terms
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.locks import lock_project

State = Review.State


@transaction.atomic
def request(*, by: Actor, now: datetime) -> tuple[Review, bool]:
    """Queue a review, unless one is waiting already. Says whether it is a new one."""
    by.require(Permission.RECORD)
    lock_project(by.project)
    if waiting := by.project.reviews.filter(state=State.QUEUED).first():
        return waiting, False
    return by.project.reviews.create(requested_by=by.user, queued_at=now), True


def run_review(review_id: int, now: datetime) -> None:
    """Run a queued review. If it is handed to two workers, the second finds it taken."""
    queued = Review.objects.filter(pk=review_id, state=State.QUEUED)
    if not queued.update(state=State.RUNNING, started_at=now):
        return
    review = Review.objects.select_related("project").get(pk=review_id)
    try:
        with terms.applied(review.project):
            steps.run(review, now)
        review.state = State.DONE
    except BaseException as error:  # the worker ends a task that overruns with SystemExit
        review.state = State.FAILED
        review.error = f"It stopped with {type(error).__name__}. See the server's log."
        raise
    finally:
        review.finished_at = timezone.now()
        review.patterns_found, review.drafts_written = (
            review.patterns.count(),
            review.drafts.count(),
        )
        review.save(
            update_fields=["state", "error", "finished_at", "patterns_found", "drafts_written"]
        )


def close_stale(now: datetime) -> None:
    """Mark as failed the reviews that have run for longer than a worker may."""
    deadline = now - timedelta(seconds=limits.TASK_SECONDS)
    Review.objects.filter(state=State.RUNNING, started_at__lt=deadline).update(
        state=State.FAILED,
        finished_at=now,
        error="Its worker stopped. The next review takes up what was left.",
    )


def counted(reviews: QuerySet[Review]) -> QuerySet[Review]:
    """Annotate each review with its `new_patterns` and `new_drafts`."""
    how_many = Func("pk", function="COUNT")
    found = Pattern.objects.filter(found_in=OuterRef("pk")).order_by().values(total=how_many)
    drafted = Draft.objects.filter(drafted_in=OuterRef("pk")).order_by().values(total=how_many)
    return reviews.annotate(
        new_patterns=Coalesce("patterns_found", Subquery(found), output_field=IntegerField()),
        new_drafts=Coalesce("drafts_written", Subquery(drafted), output_field=IntegerField()),
    )
