"""Deleting the records of past work that nothing reads any more. See docs/delete-data.md."""

from datetime import datetime, timedelta

from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef
from django_q.models import Task

from selfimprove.core.vocabulary import Status
from selfimprove.crons.models import Run
from selfimprove.llm.models import Compression
from selfimprove.notifications import news
from selfimprove.notifications.models import Digest, Notification, Topic
from selfimprove.projects.models import Project

RECORD_DAYS = 90


def run(project: Project, now: datetime) -> None:
    """Delete a project's old notifications and run records, and expired sessions."""
    deadline = now - timedelta(days=RECORD_DAYS)
    _prune_notifications(project, deadline, now)
    Run.objects.filter(cron__project=project, started_at__lt=deadline).delete()
    Compression.objects.filter(project=project, at__lt=deadline).delete()
    if project.retention_days:
        old = project.cycles.filter(finished_at__lt=now - timedelta(days=project.retention_days))
        old.exclude(log="", check_output="").update(log="", check_output="")

    # These are the whole server's.
    Task.objects.filter(stopped__lt=deadline).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    AccessAttempt.objects.filter(attempt_time__lt=now - timedelta(days=1)).delete()


def _prune_notifications(project: Project, deadline: datetime, now: datetime) -> None:
    """Delete old notifications.

    One about something that is still open stays, or the owners would be told of it again.
    """
    jobs = project.jobs.filter(notification__digests=OuterRef("pk"))
    over = Digest.objects.filter(
        channel__project=project, created_at__lt=deadline, next_try_at=None
    )
    over.filter(error="").delete()
    over.filter(~Exists(jobs)).delete()  # a job's page says that its message did not arrive

    told = project.notifications.filter(batched_at__lt=deadline, digests=None)
    last_outage = project.notifications.filter(Topic.MODEL_TROUBLE.matching()).values_list("key")[
        :1
    ]
    current = [one.key for one in news.read(project, now)] + [key for (key,) in last_outage]
    still_asked = Notification.objects.filter(
        Topic.ESCALATION.matching(), learning__status=Status.ESCALATED
    )
    told.exclude(key__in=current).exclude(pk__in=still_asked).delete()
