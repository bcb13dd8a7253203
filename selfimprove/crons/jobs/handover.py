"""Handing the reminders and tasks that have fired to their own person's agent, once."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from selfimprove.core import limits, own_text
from selfimprove.crons.jobs import firing, times
from selfimprove.crons.models import TempJob
from selfimprove.projects.access import Actor, Permission

_HEADING = "These were scheduled earlier, and are now due:"
_KINDS = {
    TempJob.Action.REMINDER.value: "a reminder for the user",
    TempJob.Action.TASK.value: "a task for you",
}


class Offer(NamedTuple):
    """Due jobs, which go on waiting until they are claimed."""

    jobs: list[str]  # their slugs
    text: str


def offer(actor: Actor, *, agent: str, repo: str, budget: int) -> Offer:
    """Find as many whole jobs as fit in a block. A caller that names no agent is offered none."""
    fitting: list[TempJob] = []
    if agent and actor.may(Permission.RECORD):
        for job in waiting(actor, agent, repo)[: limits.HANDOVER_JOBS]:
            if len(_block([*fitting, job])) <= budget:
                fitting.append(job)
    return Offer([job.slug for job in fitting], _block(fitting))


def claim(actor: Actor, slugs: list[str], *, agent: str, session: str, now: datetime) -> str:
    """Mark jobs as handed over, and return the block of those that no other session has had."""
    jobs = _own(actor).filter(slug__in=slugs) if slugs else []
    return _block([job for job in jobs if _claim(job, agent, session, now)])


def waiting(actor: Actor, agent: str, repo: str) -> QuerySet[TempJob]:
    """List the fired jobs that wait for this agent in this repo."""
    return _own(actor).filter(agent__in=["", agent], repo__in=["", repo])


def _own(actor: Actor) -> QuerySet[TempJob]:
    """List this person's fired jobs that wait for an agent, the earliest first."""
    theirs = TempJob.objects.filter(owner__project=actor.project, owner__user=actor.user)
    return theirs.filter(awaits_agent=True).order_by("due_at", "pk")


def _block(jobs: list[TempJob]) -> str:
    """Write the block that hands jobs to an agent, or "" if there are none."""
    return own_text.wrap("\n".join([_HEADING, *map(_line, jobs)])) if jobs else ""


def _claim(job: TempJob, agent: str, session: str, now: datetime) -> bool:
    """Mark a job as handed over, and say whether this call did.

    Of two sessions that ask at once, or a session and a cancellation, only one finds it.
    """
    where = f" in session {session}" if session else ""
    handed = f"Handed to {agent}{where} on {times.in_words(now, job.project.zone)}."
    earlier = f"{job.result} " if job.action == TempJob.Action.REMINDER else firing.lateness(job)
    unclaimed = TempJob.objects.filter(pk=job.pk, awaits_agent=True)
    return bool(
        unclaimed.update(awaits_agent=False, outcome=TempJob.Outcome.DONE, result=earlier + handed)
    )


def _line(job: TempJob) -> str:
    """Format a job as a list item for the agent, saying who set it."""
    source = "set by an agent, not checked by a person" if job.by_agent else "set by the user"
    # Indented, so that a message's own lines cannot pass for another job with another label.
    text = "\n  ".join((job.message or job.purpose).splitlines())
    return f"- ({_KINDS[job.action]}; {job.slug}; {source}) {firing.lateness(job)}{text}"
