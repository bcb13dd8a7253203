"""What a temp job does when its time comes.

A job leaves the active list in the same transaction that stores its effect. So a worker that is
killed has done all of it or none, and a task that is delivered again finds nothing to do.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from reviews.models import Review
from selfimprove.core import limits
from selfimprove.crons import schedules
from selfimprove.crons.jobs import morning_report, times
from selfimprove.crons.models import LATE, TempJob
from selfimprove.notifications import announcements
from selfimprove.notifications.models import Notification
from selfimprove.projects.locks import lock_project

Action, Status, Outcome = TempJob.Action, TempJob.Status, TempJob.Outcome


@transaction.atomic
def fire(job_id: int, now: datetime) -> TempJob | None:
    """Fire a due job, and give it if this call did. A review job's review is left queued."""
    job = _claim(TempJob.objects.filter(pk=job_id, status=Status.ACTIVE, due_at__lte=now))
    if job is None:
        return None
    job.status, job.fired_at, job.closed_at = Status.COMPLETED, now, now
    job.is_late |= now - job.due_at > LATE
    match job.action:
        case Action.REMINDER:
            job.awaits_agent = True
            message = job.message or job.purpose
            _conclude(job, Outcome.DONE, "Reminded its owner.", now, message=message)
        case Action.TASK:
            job.awaits_agent = True
            result = "It waits for the agent's next prompt or heartbeat."
            _conclude(job, Outcome.WAITING, result, now)
        case Action.REVIEW:
            job.outcome, job.result = Outcome.RUNNING, "The review is under way."
            job.review = job.project.reviews.create(
                requested_by=job.owner.user if job.owner else None, queued_at=now
            )
        case Action.REPORT:
            result, items = morning_report.report(job, now)
            _conclude(job, Outcome.DONE, result, now, items=items)
    job.save()
    schedules.disarm(job)
    return job


def note_missed(now: datetime) -> None:
    """Mark every overdue job as late. A worker does this when it starts."""
    TempJob.objects.filter(status=Status.ACTIVE, due_at__lt=now).update(is_late=True)


def finish_reviews(now: datetime) -> None:
    """Record the outcome of each job whose review has ended."""
    running = TempJob.objects.filter(status=Status.COMPLETED, outcome=Outcome.RUNNING)
    for pk in running.exclude(review__state__in=Review.PENDING).values_list("pk", flat=True):
        with transaction.atomic():
            if job := _claim(running.filter(pk=pk)):
                _conclude(job, *_outcome_of(job.review), now)
                job.save()


def give_up_waiting(now: datetime) -> None:
    """Stop offering old jobs to agents, and fail the tasks that none took."""
    deadline = now - timedelta(days=limits.HANDOVER_DAYS)
    stale = TempJob.objects.filter(awaits_agent=True, fired_at__lt=deadline)
    stale.filter(action=Action.REMINDER).update(awaits_agent=False)
    for pk in stale.values_list("pk", flat=True):
        with transaction.atomic():
            if job := _claim(stale.filter(pk=pk)):
                job.awaits_agent = False
                result = f"No agent took it in {limits.HANDOVER_DAYS} days."
                _conclude(job, Outcome.FAILED, result, now)
                job.save()


def lateness(job: TempJob) -> str:
    """Say that a job is late, in a sentence that ends in a space, or give ""."""
    due = times.in_words(job.due_at, job.project.zone)
    return f"This is late: it was due {due}. " if job.is_late else ""


def _claim(candidate: QuerySet[TempJob]) -> TempJob | None:
    """Lock the job if it still qualifies. Its project comes first, as in every other writer."""
    if (job := candidate.select_related("project").first()) is None:
        return None
    lock_project(job.project)
    return candidate.select_for_update().first()


def _outcome_of(review: Review | None) -> tuple[TempJob.Outcome, str]:
    """Return a job's outcome and result from how its review ended."""
    if review is None:
        return Outcome.FAILED, "The review was deleted before it ended."
    if review.state == Review.State.FAILED:
        return Outcome.FAILED, f"The review failed. {review.error}"
    return Outcome.DONE, (
        f"Reviewed {review.reviewed:,} new: {review.fixed:,} fixed, "
        f"{review.escalated:,} escalated, {review.promoted:,} promoted."
    )


def _conclude(
    job: TempJob,
    outcome: TempJob.Outcome,
    result: str,
    now: datetime,
    *,
    message: str = "",
    items: list[Notification] | None = None,
) -> None:
    """Note the result, and tell the job's owner that or the message."""
    job.outcome, job.result, job.closed_at = outcome, lateness(job) + result, now
    if job.owner is None and not items:  # nobody asked for this report, and it is empty
        return
    job.is_unread = job.owner is not None
    text = f"{job.action.capitalize()} {job.slug}. {lateness(job)}{message or result}"
    job.notification = Notification(text=text, path=job.get_absolute_url())
    about = f"job:{job.pk}:{outcome}"
    announcements.store(job.project, about, [job.notification, *(items or [])], job.owner, now)
