"""Handing the reminders and tasks that have fired to their own person's agent, once."""

from datetime import datetime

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


def take(actor: Actor, *, agent: str, repo: str, session: str, budget: int, now: datetime) -> str:
    """A block of as many whole jobs as fit, or "". A caller that names no agent takes none."""
    if not (agent and actor.may(Permission.RECORD)):
        return ""
    lines = [_HEADING]
    for job in waiting(actor, agent, repo)[: limits.HANDOVER_JOBS]:
        line = _line(job)
        fits = len(own_text.wrap("\n".join([*lines, line]))) <= budget
        if fits and _claim(job, agent, session, now):
            lines.append(line)
    return own_text.wrap("\n".join(lines)) if lines[1:] else ""


def waiting(actor: Actor, agent: str, repo: str) -> QuerySet[TempJob]:
    return TempJob.objects.filter(
        awaits_agent=True,
        owner__project=actor.project,
        owner__user=actor.user,
        agent__in=["", agent],
        repo__in=["", repo],
    ).order_by("due_at", "pk")


def _claim(job: TempJob, agent: str, session: str, now: datetime) -> bool:
    """Of two sessions that ask at once, or a session and a cancellation, only one finds it."""
    where = f" in session {session}" if session else ""
    handed = f"Handed to {agent}{where} on {times.in_words(now, job.project.zone)}."
    earlier = f"{job.result} " if job.action == TempJob.Action.REMINDER else firing.lateness(job)
    unclaimed = TempJob.objects.filter(pk=job.pk, awaits_agent=True)
    return bool(
        unclaimed.update(awaits_agent=False, outcome=TempJob.Outcome.DONE, result=earlier + handed)
    )


def _line(job: TempJob) -> str:
    source = "set by an agent, not checked by a person" if job.by_agent else "set by the user"
    # Indented, so that a message's own lines cannot pass for another job with another label.
    text = "\n  ".join((job.message or job.purpose).splitlines())
    return f"- ({_KINDS[job.action]}; {job.slug}; {source}) {firing.lateness(job)}{text}"
