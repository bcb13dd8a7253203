"""Each agent's reflection timer: checking in, reflecting, and falling silent."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Self
from uuid import uuid4

from django.db import transaction
from django.db.models import Count, QuerySet
from pydantic import AfterValidator, Field, model_validator

from learnings.ingest import reports
from learnings.ingest.schemas import Report
from selfimprove.core import limits, timer
from selfimprove.core.text import shorten
from selfimprove.core.vocabulary import LearningType
from selfimprove.crons.models import Heartbeat, Reflection
from selfimprove.inputs.fields import Id, Incoming, LessonText, Moment, Name, Repo, Text
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden, Invalid
from selfimprove.projects.locks import lock_project

# An agent is silent after this many thresholds, and never sooner than a few missed heartbeats.
SILENT_THRESHOLDS = 3
SILENT_AT_LEAST = timedelta(hours=3)


def _readable(hours: str) -> str:
    """Return the active hours unchanged, or raise if they cannot be parsed."""
    if hours:
        timer.ActiveHours.parse(hours)
    return hours


class Earlier(Incoming):
    """A timer that was kept elsewhere. It counts only for an agent that has never reflected."""

    reflected_at: Moment
    count: int = Field(0, ge=0, le=10**9)


class CheckIn(Incoming):
    agent: Name = Field(timer.AGENT, min_length=1)
    threshold_minutes: int = Field(timer.THRESHOLD_MINUTES, ge=0, le=timer.THRESHOLD_MINUTES_MAX)
    active_hours: Annotated[str, AfterValidator(_readable)] = Field(
        "", description="Such as `08:00-22:00 Europe/Berlin`. Empty: all day."
    )
    earlier: Earlier | None = None


class Entry(CheckIn):
    """A reflection. With no words, it only restarts the timer."""

    id: Id = Field(default_factory=lambda: uuid4().hex, min_length=1)
    at: Moment | None = None
    tag: Name = ""
    miss: Text = ""
    fix: LessonText = ""
    repo: Repo = ""

    @model_validator(mode="after")
    def _says_all_or_nothing(self) -> Self:
        said = {"tag", "miss", "fix"} & self.model_fields_set
        if said and not (self.tag and self.miss and self.fix):
            raise ValueError("give a tag, a miss and a fix, or leave out all three")
        return self


class State(StrEnum):
    SILENT = "silent"
    DUE = "due"
    RESTING = "resting"  # outside its active hours
    OK = "ok"


@dataclass(frozen=True)
class TimerStatus:
    heartbeat: Heartbeat
    due_at: datetime
    state: State


@transaction.atomic
def check_in(asked: CheckIn, *, by: Actor, now: datetime) -> Heartbeat:
    """Note that the agent is alive, and its settings. Gives its timer, locked."""
    by.require(Permission.RECORD)
    member = by.member
    timers = Heartbeat.objects.select_for_update()
    heartbeat, is_new = timers.get_or_create(member=member, agent=asked.agent)
    if is_new and member.heartbeats.count() > limits.HEARTBEAT_AGENTS:
        raise Invalid(
            f"A person has {limits.HEARTBEAT_AGENTS} agents at most. Use an earlier name."
        )
    if asked.earlier and heartbeat.reflected_at is None:
        heartbeat.reflected_at = min(asked.earlier.reflected_at, now)
        heartbeat.count = asked.earlier.count
    heartbeat.seen_at = now
    heartbeat.threshold_minutes, heartbeat.active_hours = (
        asked.threshold_minutes,
        asked.active_hours,
    )
    heartbeat.save()
    return heartbeat


@transaction.atomic
def reflect(entry: Entry, *, by: Actor, now: datetime) -> Reflection:
    """Restart the timer, and record the words as a learning. Sending it again is harmless."""
    lock_project(by.project)
    heartbeat = check_in(entry, by=by, now=now)
    if known := heartbeat.reflections.filter(uid=entry.id).first():
        return known
    reflection = Reflection(heartbeat=heartbeat, uid=entry.id, at=min(entry.at or now, now))
    if entry.miss:
        tag = shorten(entry.tag, limits.TAG_LENGTH)
        report = Report.model_construct(  # its parts have been redacted
            type=LearningType.ERROR,
            context=entry.miss,
            lesson=entry.fix,
            area=tag,
            tags=[tag],
            repo=entry.repo,
        )
        learning = reports.record(report, by=by, now=reflection.at)
        # It may have joined a learning that has this lesson already.
        reflection.event = learning.events.filter(user=by.user, key=None).latest("pk")
        reflection.tag, reflection.miss, reflection.fix = tag, entry.miss, entry.fix
    reflection.save()
    heartbeat.reflected_at = max(reflection.at, heartbeat.reflected_at or reflection.at)
    heartbeat.count += 1
    heartbeat.save()
    return reflection


def reflections_of(actor: Actor, agent: str) -> QuerySet[Reflection]:
    """The reflections of this person's agent, without its resets, the latest first."""
    own = Reflection.objects.filter(heartbeat__member=actor.member, heartbeat__agent=agent)
    return own.exclude(event=None).select_related("event").order_by("-at", "-pk")


def top_tags(reflections: QuerySet[Reflection]) -> dict[str, int]:
    counted = reflections.values_list("tag").annotate(times=Count("pk")).order_by("-times", "tag")
    return dict(counted[: timer.TOP_TAGS])


def visible(actor: Actor) -> QuerySet[Heartbeat]:
    """List the project's timers whose agents have checked in and are not hidden."""
    shown = Heartbeat.objects.filter(member__project=actor.project).exclude(seen_at=None)
    return shown.select_related("member__user").order_by("member__user__username", "agent")


def statuses(actor: Actor, now: datetime) -> list[TimerStatus]:
    """List the agents' states: the silent first, then those that are due."""
    everyone = (status_of(heartbeat, now) for heartbeat in visible(actor))
    return sorted(everyone, key=lambda one: list(State).index(one.state))


def status_of(heartbeat: Heartbeat, now: datetime) -> TimerStatus:
    """Work out whether an agent is silent, resting, due or OK, and when it is next due."""
    its_timer = heartbeat.timer
    if now > _silent_from(heartbeat.seen_at or now, its_timer):
        state = State.SILENT
    elif its_timer.hours and its_timer.hours.first_from(now) > now:
        state = State.RESTING
    else:
        state = State.DUE if its_timer.is_due(now) else State.OK
    return TimerStatus(heartbeat, its_timer.due_at(now), state)


def hide(heartbeat: Heartbeat, *, by: Actor) -> None:
    """Take a retired agent off the list. Its timer and its reflections stay."""
    if not (by.may_decide or heartbeat.member.user_id == by.user.pk):
        raise Forbidden("Only an owner can hide somebody else's agent.")
    Heartbeat.objects.filter(pk=heartbeat.pk).update(seen_at=None)


def _silent_from(seen_at: datetime, its_timer: timer.Timer) -> datetime:
    """Return the time from which an agent that has not checked in counts as silent."""
    patience = max(
        SILENT_AT_LEAST, SILENT_THRESHOLDS * timedelta(minutes=its_timer.threshold_minutes)
    )
    deadline = seen_at + patience
    if its_timer.hours and (wakes_at := its_timer.hours.first_from(deadline)) > deadline:
        return wakes_at + patience  # no heartbeat is expected while it rests
    return deadline
