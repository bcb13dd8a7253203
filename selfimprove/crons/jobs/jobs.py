"""Setting, listing and cancelling temp jobs."""

from datetime import datetime
from itertools import count
from typing import Annotated

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.text import slugify
from pydantic import BeforeValidator, Field

from selfimprove.core import limits
from selfimprove.crons import schedules
from selfimprove.crons.jobs import times
from selfimprove.crons.models import TempJob
from selfimprove.inputs.fields import Incoming, Name, Repo, Text, Title, Zone
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Forbidden, Invalid
from selfimprove.projects.locks import lock_project

_PURPOSE_IN_ID = 60

Action, Status = TempJob.Action, TempJob.Status


def _whole(message: object) -> object:
    """Refuse a message that is too long, so that it is never cut."""
    if isinstance(message, str) and len(message.replace("\r\n", "\n")) > limits.JOB_MESSAGE_LENGTH:
        raise ValueError(f"a message holds {limits.JOB_MESSAGE_LENGTH:,} characters at most")
    return message


class NewJob(Incoming):
    purpose: Title = Field(min_length=1, description="A few words. Every member can see them.")
    at: str = Field(max_length=times.TIME_LENGTH, description=f"ISO 8601, or {times.EXAMPLES}.")
    zone: Zone | None = Field(None, description="The zone of `at`. Default: the project's.")
    message: Annotated[Text, BeforeValidator(_whole)] = ""
    action: TempJob.Action = Action.REMINDER
    agent: Name = Field("", description="Hand it only to your agent of this name.")
    repo: Repo = Field("", description="Hand it only to an agent that works in this repo.")


@transaction.atomic
def create(new: NewJob, *, by: Actor, now: datetime) -> TempJob:
    """Set a job for the person who asks: nobody can address another's agents."""
    by.require(Permission.RECORD)
    due_at = times.read(new.at, new.zone or by.project.zone, now)
    lock_project(by.project)
    owner = by.member
    if owner.jobs.filter(status=Status.ACTIVE).count() >= limits.ACTIVE_JOBS:
        raise Invalid(f"A person has {limits.ACTIVE_JOBS:,} active jobs at most. Cancel some.")
    fields = new.model_dump(exclude={"at", "zone"})
    job = TempJob(project=by.project, owner=owner, by_agent=by.is_agent, due_at=due_at, **fields)
    return add(job, now)


def add(job: TempJob, now: datetime) -> TempJob:
    """Give a job its id, save it and schedule it.

    The caller holds the project's lock.
    """
    job.slug, job.created_at = _unused_id(job), now
    job.save()
    schedules.arm_jobs([job])
    return job


@transaction.atomic
def cancel(job: TempJob, *, by: Actor, now: datetime) -> None:
    """Cancel a job, or withdraw a task that no agent has taken. Doing it twice is harmless."""
    if not may_cancel(job, by):
        raise Forbidden("Only an owner can cancel a job that somebody else set.")
    job.refresh_from_db(from_queryset=TempJob.objects.select_for_update())
    if job.status == Status.CANCELLED:
        return
    if not job.can_be_cancelled:
        raise Conflict("This job has already fired, so it cannot be cancelled.")
    job.status, job.outcome, job.closed_at = Status.CANCELLED, "", now
    job.is_late = job.awaits_agent = job.is_unread = False
    job.result = f"Cancelled by {by.user}'s agent." if by.is_agent else f"Cancelled by {by.user}."
    job.save()
    schedules.disarm(job)


def is_own(job: TempJob, actor: Actor) -> bool:
    return job.owner is not None and job.owner.user_id == actor.user.pk


def may_cancel(job: TempJob, actor: Actor) -> bool:
    return actor.may_decide or is_own(job, actor)


def of(actor: Actor) -> QuerySet[TempJob]:
    """List the project's jobs: the active ones first, the next on top.

    Then the others, the latest on top.
    """
    latest = F("closed_at").desc(nulls_first=True)
    found = actor.project.jobs.select_related("owner__user").order_by(latest, "due_at", "pk")
    return found.prefetch_related("notification__digests__channel")


def unread(actor: Actor) -> QuerySet[TempJob]:
    """List this person's jobs whose results they have not read."""
    return of(actor).filter(owner__user=actor.user, is_unread=True)


def mark_read(ids: list[str], *, by: Actor) -> None:
    unread(by).filter(slug__in=ids).update(is_unread=False)


def _unused_id(job: TempJob) -> str:
    purpose = slugify(job.purpose.replace("_", " "))[:_PURPOSE_IN_ID].strip("-") or job.action
    wanted = f"temp-{job.due_at.astimezone(job.project.zone):%Y-%m-%d-%H-%M}-{purpose}"
    taken = set(job.project.jobs.filter(slug__startswith=wanted).values_list("slug", flat=True))
    candidates = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(slug for slug in candidates if slug not in taken)
