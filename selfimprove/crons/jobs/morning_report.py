"""The escalation report, and the job that sends it each morning while anything is open."""

from collections import Counter
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from learnings.models import Learning
from reviews.inbox import escalations
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity
from selfimprove.crons import schedules
from selfimprove.crons.jobs import jobs
from selfimprove.crons.models import TempJob
from selfimprove.notifications.models import Notification
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

TEN_O_CLOCK = "0 10 * * *"


def plan(now: datetime) -> None:
    """Set the next morning's report job for each project that needs one."""
    for project in Project.objects.all():
        due_at = schedules.next_time(TEN_O_CLOCK, project.time_zone, now)
        moved = project.jobs.filter(owner=None, status=TempJob.Status.ACTIVE, due_at__gt=now)
        moved.exclude(due_at=due_at).delete()  # planned before the time zone was changed
        # A cancelled report stays cancelled for its morning.
        planned = project.jobs.filter(
            Q(status=TempJob.Status.ACTIVE) | Q(due_at=due_at), owner=None
        )
        if escalations.queue(project, now).exists() and not planned.exists():
            with transaction.atomic():
                lock_project(project)
                if not planned.exists():
                    jobs.add(_job(project, due_at), now)


def report(job: TempJob, now: datetime) -> tuple[str, list[Notification]]:
    """Note what is open, and give a summary and the first items. Only they quote a learning."""
    waiting = list(escalations.queue(job.project, now))
    job.escalations.set(waiting)
    if not waiting:
        return "No escalation is open.", []
    counts = Counter(learning.severity for learning in waiting)
    kinds = ", ".join(f"{counts[one]:,} {one}" for one in Severity if counts[one])
    how_many = "1 escalation is" if len(waiting) == 1 else f"{len(waiting):,} escalations are"
    items = [_item(learning) for learning in waiting[: limits.DIGEST_ITEMS - 1]]
    return f"{how_many} open: {kinds}.", items


def _job(project: Project, due_at: datetime) -> TempJob:
    """Build an unsaved job for the escalation report."""
    return TempJob(
        project=project, action=TempJob.Action.REPORT, purpose="Escalation report", due_at=due_at
    )


def _item(learning: Learning) -> Notification:
    """Build the report's unsaved notification about one escalation."""
    question = escalations.describe(learning).question
    return Notification(
        learning=learning,
        text=f"{learning.severity.capitalize()} {learning.type}: {learning.title}. {question}",
        path=reverse("escalation", args=[learning.project.slug, learning.pk]),
    )
