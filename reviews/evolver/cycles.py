"""A cycle's record: it is claimed before the agent starts, and ended once."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max

from learnings import lifecycle, timeline
from learnings.ingest import reports
from learnings.ingest.schemas import Report
from learnings.locks import lock_learning
from learnings.models import Learning
from reviews.drafts import gate
from reviews.evolver import evidence, pausing, results
from reviews.evolver.schemas import Landing, Result, Start
from reviews.models import Cycle, Draft
from selfimprove.core import limits
from selfimprove.core.evolution import CheckRepair, Intent, Outcome
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.vocabulary import LearningType, Role, Severity, Status
from selfimprove.inputs import redaction
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Forbidden, Invalid
from selfimprove.projects.locks import lock_project


@transaction.atomic
def begin(start: Start, *, by: Actor, now: datetime) -> Cycle:
    """Claim and record a new evolver cycle, unless the evolver is paused."""
    agent = _agent_of(by)
    lock_project(by.project)
    if pausing.current(by.project):
        raise Conflict("The evolver is paused. An owner can resume it on the Reviews page.")
    cycle = by.project.cycles.create(
        number=by.project.cycles.aggregate(last=Max("number", default=0))["last"] + 1,
        user=by.user,
        learning=_target(start, agent, now) if start.intent is Intent.REPAIR else None,
        started_at=now,
        **start.model_dump(mode="json", include={"repo", "base", "symptom", "intent", "reason"}),
    )
    if cycle.learning:
        timeline.add(cycle.learning, f"Started its one repair, in {cycle}.", by=agent, now=now)
    return cycle


@transaction.atomic
def finish(cycle: Cycle, result: Result, *, by: Actor, now: datetime) -> None:
    """End a cycle: open its drafts, or record why it has none.

    A result that the gate refuses is a failed cycle.
    """
    agent = _agent_of(by, cycle)
    _lock(cycle)
    if cycle.outcome != Outcome.RUNNING:
        raise Conflict(f"{cycle} has already ended.")
    cycle.outcome, cycle.summary = result.outcome.value, result.summary
    cycle.log, cycle.check_output = result.log, result.check_output
    if result.outcome is Outcome.PROPOSED:
        try:
            results.propose(cycle, result, by=agent, now=now)
            cycle.verified = result.verified
        except results.NothingNew as same:
            cycle.outcome, cycle.summary = Outcome.EMPTY.value, str(same)
        except Invalid as refusal:
            cycle.outcome = Outcome.FAILED.value
            cycle.summary = redaction.clean(str(refusal), limits.TEXT_LENGTH)
    elif result.outcome is Outcome.FAILED:
        cycle.failed_diff = redaction.clean(result.patch, limits.DRAFT_LENGTH)
    _end(cycle, now)
    if result.notify and cycle.outcome in (Outcome.PROPOSED, Outcome.FAILED):
        _notify(cycle, "ended", f"{cycle} ({cycle.intent}) {cycle.outcome}: {cycle.summary}", now)


@transaction.atomic
def land(cycle: Cycle, landing: Landing, *, by: Actor, now: datetime) -> None:
    """Record the branch that a cycle's patch is on, and whether it was applied."""
    agent = _agent_of(by, cycle)
    _lock(cycle)
    draft = cycle.drafts.filter(kind=Draft.Kind.PATCH).first()
    if cycle.branch or draft is None:
        raise Conflict(f"{cycle} has no patch whose place is still to be recorded.")
    if landing.applied and not cycle.verified:
        raise Invalid("Only a verified patch is applied without approval.")
    cycle.branch, cycle.pushed, cycle.applied = landing.branch, landing.pushed, landing.applied
    cycle.save()
    if landing.applied:
        gate.record_applied(draft, by=agent, now=now)
        _notify(cycle, "applied", f"{cycle} was applied without approval: {cycle.summary}", now)


def close_stale(now: datetime) -> None:
    """End the cycles whose machine never came back. A crash uses up the repair."""
    deadline = now - timedelta(hours=limits.EVOLVER_STALE_HOURS)
    for cycle in Cycle.objects.filter(outcome=Outcome.RUNNING, started_at__lt=deadline):
        with transaction.atomic():
            _lock(cycle)
            if cycle.outcome == Outcome.RUNNING:
                cycle.outcome = Outcome.INTERRUPTED.value
                cycle.summary = "Its machine never reported how it ended."
                _end(cycle, now)


def _agent_of(by: Actor, cycle: Cycle | None = None) -> Actor:
    """Give the actor as an agent, so that nothing that a cycle wrote counts as approved."""
    by.require(Permission.RECORD)
    if cycle and cycle.user_id != by.user.pk:
        raise Forbidden("Only the person who started a cycle reports on it.")
    return replace(by, role=Role.AGENT)


def _lock(cycle: Cycle) -> None:
    lock_project(cycle.project)
    cycle.refresh_from_db()


def _target(start: Start, by: Actor, now: datetime) -> Learning:
    """Find the learning that a cycle repairs, or record one for its failing check."""
    if start.learning is not None:
        if learning := evidence.repairable(by, start.repo, now).filter(pk=start.learning).first():
            return learning
        raise Conflict("That learning has had its one repair, or is not yours to repair.")
    if not (start.check and start.symptom):
        raise Invalid("A repair needs a `learning`, or a failing `check` with its `symptom`.")
    state = evidence.check_repair(by.project, start.repo, start.base, start.symptom)
    if state is not CheckRepair.UNTRIED:
        raise Conflict("This failure of the check has had its one repair.")
    headline = fingerprint("shell", start.check.command, start.check.output).headline
    report = Report(
        type=LearningType.ERROR,
        severity=Severity.HIGH,
        context=f"The check fails: {headline}",
        issue=f"{start.check.command}\n{start.check.output}",
        repo=start.repo,
        tags=[results.TAG],
    )
    return reports.record(report, by=by, now=now)


def _end(cycle: Cycle, now: datetime) -> None:
    """Mark the cycle as finished, and escalate its learning if the repair did not work."""
    cycle.finished_at = now
    cycle.save()
    if learning := cycle.learning:
        lock_learning(learning)
        timeline.add(learning, f"{cycle} ended: {cycle.outcome}.", by=None, now=now)
        if cycle.outcome not in (Outcome.PROPOSED, Outcome.DECLINED):
            _escalate(learning, now)


def _escalate(learning: Learning, now: datetime) -> None:
    with suppress(lifecycle.AlreadyMoved):  # it is escalated already, or has been settled
        if learning.status == Status.RAW:
            lifecycle.move(learning, Status.REVIEWED, now=now)
        if learning.status in lifecycle.OPEN:
            question = "The evolver's one repair did not work. What should be done?"
            lifecycle.move(learning, Status.ESCALATED, question, now=now)


def _notify(cycle: Cycle, about: str, text: str, now: datetime) -> None:
    cycle.project.notifications.create(
        key=f"cycle:{cycle.pk}:{about}", text=text, path=cycle.get_absolute_url(), created_at=now
    )
