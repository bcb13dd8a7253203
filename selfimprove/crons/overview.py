"""What the Schedules page shows: what is held up, what comes next, and what has been."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from reviews.models import Review
from selfimprove.crons import schedules, watchdog
from selfimprove.crons.heartbeats import timers
from selfimprove.crons.jobs import jobs
from selfimprove.crons.models import LATE, Run, TempJob
from selfimprove.notifications.models import Digest
from selfimprove.projects.access import Actor

# Of each list. The rest are a link away.
SHOWN = 10
NIGHTS = 5
# After this, a job that was late or failed is only history.
RECENT = timedelta(days=3)


@dataclass(frozen=True)
class Some:
    """The first few jobs of a list, and how many it has."""

    first: list[TempJob]
    count: int

    @classmethod
    def of(cls, found: QuerySet[TempJob]) -> "Some":
        """Take the first few rows of a query, with the number of all."""
        return cls(list(found[:SHOWN]), found.count())

    @property
    def more(self) -> int:
        """Count the rows that are not shown."""
        return self.count - len(self.first)


@dataclass(frozen=True)
class Overview:
    worker_is_alive: bool
    next_review: datetime
    review_is_overdue: bool
    failed_review: Review | None
    nights: list[Run]
    troubled: Some
    unread: Some
    active: Some
    history: Some
    heartbeats: list[timers.TimerStatus]


def of(actor: Actor, now: datetime) -> Overview:
    """Gather what the Schedules page shows this person."""
    next_review = schedules.next_review(actor.project, now)
    runs = Run.objects.filter(cron__project=actor.project).exclude(review=None)
    nights = list(runs.select_related("review").order_by("-due_at")[:NIGHTS])
    last = nights[0].review if nights else None
    found = lists(actor, now)
    return Overview(
        worker_is_alive=watchdog.is_alive(watchdog.last_seen(), now),
        next_review=next_review,
        review_is_overdue=next_review < now - LATE,
        failed_review=last if last and last.state == Review.State.FAILED else None,
        nights=nights,
        troubled=Some.of(found["troubled"]),
        unread=Some.of(jobs.unread(actor)),
        active=Some.of(found["active"]),
        history=Some.of(found["history"]),
        heartbeats=timers.statuses(actor, now),
    )


def lists(actor: Actor, now: datetime) -> dict[str, QuerySet[TempJob]]:
    """Sort the project's jobs into those that need attention, active ones and past ones."""
    active = Q(status=TempJob.Status.ACTIVE)
    unsent = Digest.objects.filter(channel__project=actor.project, sent_at=None).exclude(error="")
    went_wrong = (
        Q(is_late=True)
        | Q(outcome=TempJob.Outcome.FAILED)
        | Q(notification__in=unsent.values("notifications"))
    )
    overdue = active & Q(due_at__lt=now - LATE)
    every = jobs.of(actor)
    return {
        "troubled": every.filter(overdue | went_wrong & Q(closed_at__gt=now - RECENT)),
        "active": every.filter(active),
        "history": every.exclude(active),
    }
