"""Setting jobs and letting their time come, in this process."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone

from selfimprove.crons.jobs import firing
from selfimprove.crons.models import TempJob


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def set_job(api, purpose="Check the deploy", at="in 1 hour", **fields):
    return api.post("/crons", purpose=purpose, at=at, **fields)["id"]


def fire(slug, after=timedelta()):
    job = TempJob.objects.get(slug=slug)
    return firing.fire(job.pk, job.due_at + after)


def fired(api, **fields):
    slug = set_job(api, at="now", **fields)
    firing.fire(TempJob.objects.get(slug=slug).pk, timezone.now())
    return slug


def prompt(api, agent="main", **where):
    return api.post("/recall", query="add a column", mode="push", agent=agent, **where)["text"]
