"""Crons and temp jobs as django-q2 schedules.

Each is a one-time schedule, and a cron's is armed again after it fires. django-q2's own cron type
has one time zone for all projects, and fires twice on the night when the clocks go back.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim
from django.db import transaction
from django_q.models import Schedule

from selfimprove.crons.models import Cron, TempJob
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

FIRE = "selfimprove.crons.tasks.fire"
FIRE_JOB = "selfimprove.crons.tasks.fire_job"


def sync(now: datetime) -> None:
    """Follow the projects' settings, and arm any schedule that was lost."""
    for project in Project.objects.all():
        sync_review(project, now)
    names = [_name(cron) for cron in Cron.objects.all()]
    Schedule.objects.filter(func=FIRE).exclude(name__in=names).delete()
    _sync_jobs()


def next_review(project: Project, now: datetime) -> datetime:
    """Give the time of the next review, also just after its setting has changed."""
    cron = project.crons.filter(job=Cron.Job.REVIEW).first()
    if cron and (cron.expression, cron.time_zone) == _wanted(project):
        return cron.next_run_at
    return next_time(*_wanted(project), now)


def next_time(expression: str, time_zone: str, now: datetime) -> datetime:
    """Return the next time after `now` that a cron expression names, in UTC."""
    times = CronSim(expression, now.astimezone(ZoneInfo(time_zone)))
    # In the hour that the clocks repeat, the first answer can lie in the past.
    return next(utc for time in times if (utc := time.astimezone(UTC)) > now)


def arm_jobs(jobs: Iterable[TempJob]) -> None:
    """Schedule each job to fire once, at its time."""
    Schedule.objects.bulk_create(
        Schedule(name=job.slug, **_once(FIRE_JOB, job.pk, job.due_at)) for job in jobs
    )


def disarm(job: TempJob) -> None:
    """Delete a job's schedule."""
    Schedule.objects.filter(func=FIRE_JOB, args=str(job.pk)).delete()


@transaction.atomic
def claim(cron_id: int, now: datetime) -> int | None:
    """Queue the review if the cron is due and nobody else has, and give its id."""
    cron = Cron.objects.select_for_update().filter(pk=cron_id, next_run_at__lte=now).first()
    if cron is None:
        return None
    run, is_ours = cron.runs.get_or_create(due_at=cron.next_run_at, defaults={"started_at": now})
    _advance(cron, now)  # from now, so that many missed nights make one review
    if not is_ours:
        return None
    run.review = cron.project.reviews.create(nightly=True, queued_at=now)
    run.save(update_fields=["review"])
    return run.review_id


@transaction.atomic
def sync_review(project: Project, now: datetime) -> None:
    """Bring the nightly review's cron and schedule in line with the project's settings."""
    lock_project(project)
    wanted = _wanted(project)
    existing = project.crons.select_for_update().filter(job=Cron.Job.REVIEW).first()
    cron = existing or Cron(project=project, job=Cron.Job.REVIEW)
    if (cron.expression, cron.time_zone) == wanted:
        _arm(cron)
    else:
        cron.expression, cron.time_zone = wanted
        _advance(cron, now)


def _wanted(project: Project) -> tuple[str, str]:
    """Return the cron expression and time zone that the project's settings ask for."""
    return f"{project.review_time.minute} {project.review_time.hour} * * *", project.time_zone


def _sync_jobs() -> None:
    """Arm each active job that has no schedule, and delete the schedules of the others.

    A schedule goes when its task is queued, and the task may die with its worker.
    """
    # Read first, so that a job which is set meanwhile is at worst armed twice.
    armed = set(map(int, Schedule.objects.filter(func=FIRE_JOB).values_list("args", flat=True)))
    active = TempJob.objects.filter(status=TempJob.Status.ACTIVE).only("slug", "due_at").in_bulk()
    arm_jobs(job for pk, job in active.items() if pk not in armed)
    Schedule.objects.filter(func=FIRE_JOB, args__in=map(str, armed - set(active))).delete()


def _advance(cron: Cron, now: datetime) -> None:
    """Move a cron on to its next time, and schedule that."""
    cron.next_run_at = next_time(cron.expression, cron.time_zone, now)
    cron.save()
    _arm(cron)


def _arm(cron: Cron) -> None:
    """Schedule the cron's next run."""
    Schedule.objects.update_or_create(
        name=_name(cron), defaults=_once(FIRE, cron.pk, cron.next_run_at)
    )


def _once(task: str, pk: int, at: datetime) -> dict[str, object]:
    """Build the fields of a schedule that runs a task once."""
    return {
        "func": task,
        "args": str(pk),
        "schedule_type": Schedule.ONCE,
        "repeats": -1,
        "next_run": at,
    }


def _name(cron: Cron) -> str:
    return f"cron-{cron.pk}"
