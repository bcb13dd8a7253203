"""What the worker runs. Tasks take only ids, as django-q2 stores their arguments."""

from datetime import datetime
from threading import BoundedSemaphore, Thread

from django.db import connections, transaction
from django.utils import timezone
from django_q.tasks import async_task

from reviews.models import Review
from reviews.nightly import runner
from selfimprove.crons import pruning, review_slot, schedules
from selfimprove.crons.jobs import firing, morning_report
from selfimprove.notifications import sending
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project

# Each sender holds a database connection while it waits, and a burst of jobs starts many.
_SENDERS = BoundedSemaphore(4)


def review(review_id: int) -> None:
    """Run a queued review. If another is running, this one stays queued until that one ends."""
    is_free = False
    try:
        with review_slot.if_free() as is_free:
            if is_free:
                _review(review_id)
    finally:
        if is_free:
            _enqueue_next(after=review_id)


def _enqueue_next(after: int) -> None:
    """Hand on the next queued review: first those that somebody waits for."""
    queued = Review.objects.filter(state=Review.State.QUEUED).exclude(pk=after)
    if waiting := queued.order_by("nightly", "pk").first():
        enqueue(waiting)  # a task of its own, with its own time limit


def _review(review_id: int) -> None:
    """Run a review, then the reports, digests and pruning that follow it."""
    runner.run_review(review_id, timezone.now())
    morning_report.plan(timezone.now())
    firing.finish_reviews(timezone.now())
    send_digests()
    if project := Project.objects.filter(reviews=review_id).first():
        pruning.run(project, timezone.now())


def fire(cron_id: int) -> None:
    """Run the nightly review of a cron that is due."""
    if review_id := schedules.claim(cron_id, timezone.now()):
        review(review_id)


def fire_job(job_id: int) -> None:
    """Fire a temp job, then run its review or send what it has to say."""
    job = firing.fire(job_id, timezone.now())
    if job and job.review_id:
        review(job.review_id)
    elif job:
        send_digests()


def send_digests() -> None:
    """Send what is due, in a thread, so that a dead channel keeps no worker from the watchdog."""
    if sending.due(timezone.now()).exists():
        Thread(target=_send_digests).start()


def _send_digests() -> None:
    try:
        with _SENDERS:
            sending.send_due(timezone.now())
    finally:
        connections.close_all()  # this thread's own


@transaction.atomic
def review_now(*, by: Actor, now: datetime) -> Review:
    """Hand a review to the worker at once. The scheduler would take up to 30 seconds."""
    queued, is_new = runner.request(by=by, now=now)
    if is_new:
        enqueue(queued)
    return queued


def enqueue(queued: Review) -> None:
    """Hand a queued review to the worker."""
    async_task("selfimprove.crons.tasks.review", queued.pk)


def enqueue_digests() -> None:
    async_task("selfimprove.crons.tasks.send_digests")
