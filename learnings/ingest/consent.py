"""Corrections that an agent sent, which wait until their person keeps or erases them."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from learnings import retention
from learnings.ingest import capture, reports
from learnings.ingest.capture import Receipt
from learnings.ingest.schemas import EventIn, Report
from learnings.lessons import versions
from learnings.models import Learning, PendingCorrection
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Role, Trigger
from selfimprove.memory import adding
from selfimprove.memory.schemas import ExtractedFact
from selfimprove.projects import write_log
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict, Forbidden

_UNDECIDED = Q(event__isnull=False) | Q(report__isnull=False)


def waiting(actor: Actor, now: datetime) -> QuerySet[PendingCorrection]:
    """List this person's undecided corrections. Nobody else sees them, whatever their role.

    Imported ones are decided on their import's page.
    """
    return (
        PendingCorrection.objects.filter(
            _UNDECIDED,
            member__project=actor.project,
            member__user=actor.user,
            received_at__gt=now - timedelta(days=limits.CONSENT_DAYS),
        )
        .exclude(imported=True)
        .order_by("-pk")
    )


def lasting(actor: Actor, now: datetime) -> QuerySet[PendingCorrection]:
    """List the waiting corrections that ask for a decision.

    The rest were about the task at hand, and only wait.
    """
    return waiting(actor, now).filter(Q(report__isnull=False) | Q(event__fact__regex="."))


@transaction.atomic
def keep(correction: PendingCorrection, lesson: str, *, by: Actor, now: datetime) -> Learning:
    """Turn a waiting correction into a learning.

    A viewer's lesson is no more trusted than their agent's would be.
    """
    refuse(correction, by=by, now=now)
    agent = Actor(by.project, by.user, Role.AGENT)
    if correction.event:
        event = EventIn.model_validate(correction.event)
        [receipt] = capture.store([event], by=agent, now=now)
        remember_fact(event, agent, now)
        learning = Learning.objects.get(pk=receipt.learning or 0)
    else:
        report = Report.model_validate(correction.report | {"lesson": ""})
        learning = reports.record(report, by=agent, now=now)
    if lesson:
        with suppress(Forbidden):  # the same words were kept before, and are not theirs to edit
            versions.write(learning, lesson, by=by if by.may_decide else agent, now=now)
    return learning


def refuse(correction: PendingCorrection, *, by: Actor, now: datetime) -> None:
    """Erase a waiting correction that its person does not want kept."""
    if not _erase(waiting(by, now).filter(pk=correction.pk)):
        raise Conflict("You have already decided about this correction.")


def keep_from_now_on(keeps: bool, *, by: Actor) -> None:
    """Set whether this person's new corrections are kept unasked."""
    by.project.members.filter(user=by.user).update(keeps_corrections=keeps)


def erase_expired(now: datetime) -> None:
    deadline = now - timedelta(days=limits.CONSENT_DAYS)
    _erase(PendingCorrection.objects.filter(_UNDECIDED, received_at__lte=deadline))


def remember_fact(event: EventIn, by: Actor, now: datetime) -> None:
    """Add a kept correction's lasting fact to its person's private memory."""
    if event.type == LearningType.CORRECTION and 0 < len(event.fact) <= limits.MEMORY_LENGTH:
        where = event.model_dump(include={"session", "repo", "occurred_at"})
        fact = ExtractedFact(text=event.fact, trigger=Trigger.CORRECTION, **where)
        with suppress(Conflict):  # memory is full
            adding.add_extracted(fact, by=by, now=now)


def needs_consent(by: Actor) -> bool:
    """Say whether this actor's corrections must wait for their person's consent."""
    return by.is_agent and not by.member.keeps_corrections


def hold_event(event: EventIn, by: Actor, now: datetime) -> Receipt:
    """Hold a correction until its person consents, unless it is stored already."""
    if kept := by.project.events.filter(uid=event.id).first():
        return Receipt(kept.learning_id, duplicate=True)
    if thinned := retention.find_thinned(by.project, [event.id]):
        return Receipt(thinned[event.id], duplicate=True)
    dated = event.model_copy(update={"occurred_at": event.occurred_at or now})
    held, created = by.member.corrections.get_or_create(
        uid=event.id, defaults={"event": dated.model_dump(mode="json"), "received_at": now}
    )
    return Receipt(None, duplicate=not created, waiting=held.event is not None)


def _erase(corrections: QuerySet[PendingCorrection]) -> int:
    """Blank the content of these corrections, and return how many there were."""
    if erased := corrections.update(event=None, report=None):
        write_log.empty_on_commit()
    return erased
