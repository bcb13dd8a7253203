"""Record which lessons are in which agent's context."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from pydantic import Field

from learnings import totals
from learnings.lessons import regressions
from learnings.models import Delivery, Lesson
from selfimprove.core import limits
from selfimprove.inputs.fields import Id, Incoming, Moment
from selfimprove.projects.access import Actor
from selfimprove.projects.locks import turn


class Receipt(Incoming):
    """What a text holds. A client sends it back once it has given that text to the agent."""

    moment: Delivery.Moment = Delivery.Moment.BRIEFING
    lessons: list[int] = Field([], max_length=limits.LIST_ITEMS, description="Versions' ids.")
    key_hash: str = Field("", pattern="^[0-9a-f]{0,64}$")


class Confirmation(Receipt):
    """A receipt, and to whom and when its text was given. Sending it again is harmless."""

    session: Id = ""
    context: Id = ""
    call_id: Id = ""
    at: Moment = Field(description="By the clock that dates this agent's events.")
    emptied: bool = Field(False, description="The context had just been compacted or cleared.")


def in_context(actor: Actor, session: str, context: str) -> QuerySet[Delivery]:
    """List the deliveries that one of this person's agents still holds."""
    return _given(actor, session, context).filter(dropped_at=None)


def drop(actor: Actor, session: str, context: str, at: datetime) -> None:
    """Note that a context was emptied, so that its lessons are given again."""
    if (held := in_context(actor, session, context).filter(at__lt=at)).exists():
        held.update(dropped_at=at)  # on SQLite, even an update of no rows waits for other writers


def record(given: Confirmation, lessons: Collection[int], *, by: Actor) -> None:
    """Store a delivery of each of these lessons."""
    columns = given.model_dump(include=Confirmation.model_fields.keys() - {"lessons", "emptied"})
    learnings = Lesson.objects.filter(pk__in=lessons).order_by().values_list("learning", flat=True)
    sessions = [(learning, given.session) for learning in learnings]
    with (
        suppress(IntegrityError),  # a lesson has just been deleted
        transaction.atomic(),
        totals.lessons.following(by.project, sessions),
    ):
        Delivery.objects.bulk_create(
            Delivery(lesson_id=lesson, user=by.user, **columns) for lesson in lessons
        )


def confirm(given: Confirmation, *, by: Actor, now: datetime) -> None:
    """Record what a client gave an agent. After an outage, its repeats may be here already."""
    if not (given.session and (given.lessons or given.emptied)):
        return
    with turn(by.project):
        if given.emptied:
            drop(by, given.session, given.context, given.at)
        known = _given(by, given.session, given.context).filter(at=given.at).values("lesson")
        ours = Lesson.objects.filter(pk__in=given.lessons, learning__project=by.project)
        record(given, list(ours.exclude(pk__in=known).values_list("pk", flat=True)), by=by)
        theirs = by.project.events.filter(user=by.user, session=given.session)
        regressions.find_repeats(theirs.filter(chosen_at__gt=given.at), by.project, now)


def record_hidden_repeat(
    given: Confirmation, chosen_at: datetime | None, *, by: Actor, now: datetime
) -> None:
    """Count a failure that leaves no event as a repeat, if the agent had its lesson already.

    With no time, an earlier failure's lesson may have come for a call of the same reply.
    """
    at = chosen_at or given.at
    held = _given(by, given.session, given.context).filter(lesson__in=given.lessons, at__lt=at)
    if not chosen_at:
        held = held.exclude(moment=Delivery.Moment.FAILURE)
    with turn(by.project):
        for learning in by.project.learnings.filter(pk__in=held.values("lesson__learning")):
            where = {"session": given.session, "context": given.context}
            regressions.record_breach(learning, **where, at=at, now=now)


def _given(actor: Actor, session: str, context: str) -> QuerySet[Delivery]:
    """List the deliveries to one context of this person's session."""
    return Delivery.objects.filter(
        session=session, context=context, user=actor.user, lesson__learning__project=actor.project
    )
