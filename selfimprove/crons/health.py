"""Whether the background work is getting done."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Subquery
from django_q.models import OrmQ, Schedule

from reviews.models import Review
from selfimprove.crons import watchdog
from selfimprove.crons.models import Cron
from selfimprove.projects.models import Project

# Work that has waited this long is held up, and not just behind one other task.
HELD_UP = timedelta(minutes=5)


@dataclass(frozen=True)
class Health:
    now: datetime
    worker_seen: datetime | None
    review_missed: bool
    waiting_tasks: int
    waiting_since: datetime | None

    @property
    def worker_is_alive(self) -> bool:
        return watchdog.is_alive(self.worker_seen, self.now)

    @property
    def longest_wait(self) -> timedelta:
        return self.now - (self.waiting_since or self.now)

    @property
    def is_behind(self) -> bool:
        """Say whether a task has waited too long for a worker."""
        return self.longest_wait > HELD_UP

    @property
    def problems(self) -> list[str]:
        found = {
            "stalled-worker": not self.worker_is_alive,
            "missed-review": self.review_missed,
            "backlog": self.is_behind,
        }
        return [name for name, is_so in found.items() if is_so]


def check(projects: QuerySet[Project], now: datetime) -> Health:
    """Check the worker and the queue, which all projects share, and these projects' reviews."""
    # A task's lock lies ahead once a worker has it, and a due schedule is a task not yet queued.
    queued = OrmQ.objects.filter(lock__lte=now).aggregate(count=Count("*"), since=Min("lock"))
    due = Schedule.objects.filter(next_run__lte=now).exclude(name="watchdog")
    unqueued = due.aggregate(count=Count("*"), since=Min("next_run"))
    return Health(
        now=now,
        worker_seen=watchdog.last_seen(),
        review_missed=_with_a_missed_review(projects, now).exists(),
        waiting_tasks=queued["count"] + unqueued["count"],
        waiting_since=min(filter(None, [queued["since"], unqueued["since"]]), default=None),
    )


def _with_a_missed_review(projects: QuerySet[Project], now: datetime) -> QuerySet[Project]:
    """Keep the projects whose review is overdue, has failed or still waits for a worker."""
    overdue = Cron.objects.filter(project=OuterRef("pk"), next_run_at__lt=now - HELD_UP)
    latest = Review.objects.filter(project=OuterRef("pk")).order_by("-pk")[:1]
    return projects.alias(
        state=Subquery(latest.values("state")), queued_at=Subquery(latest.values("queued_at"))
    ).filter(
        Exists(overdue)
        | Q(state=Review.State.FAILED)
        | Q(state=Review.State.QUEUED, queued_at__lt=now - HELD_UP)
    )
