"""Temp jobs. A job's id is `temp-YYYY-MM-DD-HH-MM-<purpose>`."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.crons.jobs import jobs, times
from selfimprove.crons.models import TempJob
from selfimprove.inputs.fields import Zone
from selfimprove.projects import links

router = Router()


class Shown(Schema):
    zone: Zone | None = Field(None, description="The zone of `when`. Default: the project's.")


class JobFilter(Shown):
    status: Inline[TempJob.Status] | None = None


class Delivery(Schema):
    channel: str = Field(validation_alias="channel.name")
    sent_at: datetime | None
    next_try_at: datetime | None = Field(description="None: it is not tried again.")
    error: str


class JobRun(Schema):
    fired_at: datetime
    late: bool
    outcome: Inline[TempJob.Outcome] | None = Field(description="None: a task that was withdrawn.")
    result: str
    review: int | None
    deliveries: list[Delivery]


class JobOut(Schema):
    id: str
    status: Inline[TempJob.Status]
    action: TempJob.Action
    purpose: str
    message: str | None = Field(description="None for anyone but its owner.")
    owner: str | None = Field(description="None for the morning report.")
    agent: str
    repo: str
    at: datetime
    when: str = Field(description="`at` in words, in the zone that was given, else the project's.")
    result: str
    runs: list[JobRun] = Field(description="One once it has fired, and never more.")
    url: str


@router.post("/crons", response=JobOut, auth=auth.RECORD)
def create_job(request: Request, job: jobs.NewJob) -> dict[str, Any]:
    """Set a job that fires once. 422 for a time that is past or could mean two things."""
    return _describe(request, jobs.create(job, by=request.auth, now=timezone.now()), job.zone)


def _describe_page(request: Request, page: list[TempJob]) -> list[dict[str, Any]]:
    zone = Shown.model_validate(request.GET.dict()).zone
    return [_describe(request, job, zone) for job in page]


@router.get("/crons", response=list[JobOut])
@paginate(Paging, describe=_describe_page)
def list_jobs(request: Request, wanted: Query[JobFilter]) -> QuerySet[TempJob]:
    """Active jobs first, the next on top. Then the others, the latest on top."""
    found = jobs.of(request.auth)
    return found.filter(status=wanted.status) if wanted.status else found


@router.get("/crons/{slug:job}", response=JobOut)
def get_job(request: Request, job: str) -> dict[str, Any]:
    return _describe(request, get_object_or_404(jobs.of(request.auth), slug=job))


@router.post("/crons/{slug:job}/cancel", response=JobOut, auth=auth.RECORD)
def cancel_job(request: Request, job: str, shown: Query[Shown]) -> dict[str, Any]:
    """409 once it has fired, unless it is a task that no agent has taken yet."""
    if not (found := jobs.of(request.auth).filter(slug=job).first()):
        raise HttpError(404, "No job has that id. `selfimprove cron list` shows the ids")
    jobs.cancel(found, by=request.auth, now=timezone.now())
    return _describe(request, found, shown.zone)


def _describe(request: Request, job: TempJob, zone: ZoneInfo | None = None) -> dict[str, Any]:
    """Build the API's answer for one job."""
    run = {
        "fired_at": job.fired_at,
        "late": job.is_late,
        "outcome": job.outcome or None,
        "result": job.result,
        "review": job.review_id,
        "deliveries": job.digests,
    }
    return vars(job) | {
        "id": job.slug,
        "message": job.message if jobs.is_own(job, request.auth) else None,
        "owner": job.owner and job.owner.user.username,
        "at": job.due_at,
        "when": times.in_words(job.due_at, zone or request.auth.project.zone),
        "runs": [run] if job.fired_at else [],
        "url": links.absolute(job.get_absolute_url(), request),
    }
