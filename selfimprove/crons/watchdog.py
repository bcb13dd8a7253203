"""Every minute, mend what a crash or a changed setting has left out of line, and tell owners."""

from datetime import datetime, timedelta

from django.utils import timezone
from django_q.models import Schedule

from learnings.ingest import consent, consent_undo
from reviews.evolver import cycles
from reviews.models import Review
from reviews.nightly import attempts, runner
from selfimprove.crons import schedules, tasks
from selfimprove.crons.jobs import firing, morning_report
from selfimprove.crons.models import Pulse
from selfimprove.notifications import gathering, sending
from selfimprove.projects import submissions

# A worker that has missed this many ticks is reported as not running.
SILENCE = timedelta(minutes=3)


def start(now: datetime) -> None:
    """Mark the jobs missed while the worker was down, and schedule the watchdog."""
    firing.note_missed(now)
    # Two workers that start together may each add one. A second tick is harmless.
    if not Schedule.objects.filter(name="watchdog").exists():
        Schedule.objects.create(
            name="watchdog",
            func=f"{__name__}.tick",
            schedule_type=Schedule.MINUTES,
            minutes=1,
            next_run=now + timedelta(minutes=1),
        )


def tick() -> None:
    """Record that the worker is alive, close stale work, and queue whatever is due."""
    now = timezone.now()
    Pulse.objects.update_or_create(pk=1, defaults={"at": now})
    schedules.sync(now)
    attempts.close_stale(now)
    runner.close_stale(now)
    cycles.close_stale(now)
    consent.erase_expired(now)
    consent_undo.forget_old(now)
    submissions.forget_old(now)
    firing.finish_reviews(now)
    firing.give_up_waiting(now)
    morning_report.plan(now)
    # Their tasks were lost with a worker, or with a changed SECRET_KEY. A second task is harmless.
    for review in Review.objects.filter(
        state=Review.State.QUEUED, queued_at__lt=now - timedelta(minutes=1)
    ):
        tasks.enqueue(review)
    gathering.gather_between_reviews(now)
    if sending.due(now).exists():
        tasks.enqueue_digests()  # not sent from here: the first tick comes before a fork


def last_seen() -> datetime | None:
    """Return when the watchdog last ran, or None if it never has."""
    return Pulse.objects.values_list("at", flat=True).first()


def is_alive(seen: datetime | None, now: datetime) -> bool:
    return seen is not None and now - seen < SILENCE
