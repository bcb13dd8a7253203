"""Storing how many calls agents made, against which repeats are measured."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field

from learnings.models import CallCount
from selfimprove.core import limits
from selfimprove.inputs.fields import Id, Incoming, Moment, Name, Repo
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.locks import turn


class CallCountIn(Incoming):
    id: Annotated[Id, Field(min_length=1)]
    runtime: Name = ""
    session: Id = ""
    repo: Repo = ""
    occurred_at: Moment = Field(description="When the calls began.")
    calls: int = Field(gt=0, le=limits.COUNTED_CALLS, description="All so far under this id.")


def store(counts: Sequence[CallCountIn], *, by: Actor, now: datetime) -> None:
    """Store each count once. Sending one again may raise it, and only its sender can."""
    by.require(Permission.RECORD)
    highest = {count.id: count for count in sorted(counts, key=lambda count: count.calls)}
    with turn(by.project):
        for stored in by.project.call_counts.filter(uid__in=highest):
            sent = highest.pop(stored.uid)
            if stored.user_id == by.user.pk and sent.calls > stored.calls:
                stored.calls = sent.calls
                stored.save(update_fields=["calls"])
        CallCount.objects.bulk_create(_build(count, by, now) for count in highest.values())


def _build(count: CallCountIn, by: Actor, now: datetime) -> CallCount:
    """Build an unsaved row for a count of calls."""
    at = min(count.occurred_at, now)
    return CallCount(
        project=by.project,
        uid=count.id,
        user=by.user,
        occurred_at=at,
        day=at.astimezone(by.project.zone).date(),
        **count.model_dump(exclude={"id", "occurred_at"}),
    )
