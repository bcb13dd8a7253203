"""An import's temp jobs. One whose time has passed is history, and never fires."""

from datetime import datetime

from selfimprove.core import limits
from selfimprove.crons import schedules
from selfimprove.crons.jobs import jobs
from selfimprove.crons.models import TempJob
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Member, Project
from selfimprove.transfer.importing.entries import JobIn


def is_known(job: JobIn, project: Project) -> bool:
    """Say whether the project has a job with this purpose in the same minute."""
    that_minute = job.due_at.replace(second=0, microsecond=0)
    same = project.jobs.filter(purpose=job.purpose, due_at__gte=that_minute)
    return same.filter(due_at__lte=that_minute.replace(second=59, microsecond=999_999)).exists()


def add(job: JobIn, owner: Member, *, by_agent: bool, now: datetime) -> TempJob:
    """Store an imported job, armed only if its time is ahead. The caller locks the project."""
    made = TempJob(
        project=owner.project,
        owner=owner,
        by_agent=by_agent,
        **job.model_dump(include={"purpose", "due_at", "message", "action"}),
    )
    if job.status == TempJob.Status.ACTIVE and job.due_at > now:
        if owner.jobs.filter(status=TempJob.Status.ACTIVE).count() >= limits.ACTIVE_JOBS:
            raise Invalid(f"A person has {limits.ACTIVE_JOBS:,} active jobs at most. Cancel some.")
        return jobs.add(made, now)
    is_missed = job.status == TempJob.Status.ACTIVE
    made.status = TempJob.Status.CANCELLED if is_missed else job.status
    made.result = "Its time had passed when it was imported." if is_missed else "Imported."
    made.closed_at = min(job.due_at, now)
    schedules.disarm(jobs.add(made, now))
    return made


def remove(job: TempJob) -> None:
    """Delete an imported job, unless it has fired here."""
    if job.fired_at is None:
        schedules.disarm(job)
        job.delete()
