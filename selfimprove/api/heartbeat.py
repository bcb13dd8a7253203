"""Reflection timers. Each belongs to the token's person and an agent's name."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.recall import Budget, Confirms, Tasks
from selfimprove.api.schemas import Inline
from selfimprove.core import limits, timer
from selfimprove.crons.heartbeats import lookback, timers
from selfimprove.crons.heartbeats.timers import CheckIn, Entry
from selfimprove.crons.jobs import handover
from selfimprove.crons.models import Heartbeat
from selfimprove.inputs.fields import Id, Name, Repo

router = Router()


class Beat(CheckIn):
    repo: Repo = ""
    session: Id = ""
    limit: int = Field(timer.REFLECTIONS_SHOWN, ge=0, le=limits.PAGE_ITEMS)
    budget: Budget = limits.RECALL_BUDGET
    confirms: Confirms = False


class Whose(Paging.Input):
    agent: Name = timer.AGENT


class TimerOut(Schema):
    agent: str
    user: str
    state: Inline[timers.State]
    due: bool
    due_at: datetime
    reflected_at: datetime | None
    seen_at: datetime | None
    count: int = Field(description="Reflections and resets.")


class BeatOut(TimerOut):
    text: str = Field(description="As an agent gets it. May be empty.")
    tasks: Tasks | None = None


class Reflected(TimerOut):
    learning: int | None = Field(description="None for a reset.")


class ReflectionOut(Schema):
    at: datetime
    tag: str
    miss: str
    fix: str
    learning: int = Field(validation_alias="event.learning_id")


class Reflections(Schema):
    items: list[ReflectionOut]
    count: int
    top_tags: dict[str, int]


@router.post("/heartbeat", response=BeatOut, auth=auth.RECORD)
def beat(request: Request, beat: Beat) -> dict[str, Any]:
    """Check in, and take the tasks that are due and, if a reflection is, the recent learnings."""
    now = timezone.now()
    heartbeat = timers.check_in(beat, by=request.auth, now=now)
    tasks = handover.offer(request.auth, agent=beat.agent, repo=beat.repo, budget=beat.budget)
    answer = _describe(heartbeat, now) | {"text": "", "tasks": tasks}
    if heartbeat.timer.is_due(now):
        room = beat.budget - len(tasks.text) - 1
        answer["text"] = lookback.compose(heartbeat, request.auth, beat.repo, beat.limit, room)
    if beat.confirms:
        return answer
    taken = handover.claim(
        request.auth, tasks.jobs, agent=beat.agent, session=beat.session, now=now
    )
    return answer | {"text": f"{taken}\n{answer['text']}".strip(), "tasks": None}


@router.post("/heartbeat/check", response=TimerOut, auth=auth.RECORD)
def check(request: Request, check_in: CheckIn) -> dict[str, Any]:
    """Check in, and take nothing."""
    now = timezone.now()
    return _describe(timers.check_in(check_in, by=request.auth, now=now), now)


@router.get("/heartbeats", response=list[TimerOut])
@paginate(Paging, describe=lambda _, page: [_describe(one, timezone.now()) for one in page])
def list_heartbeats(request: Request) -> QuerySet[Heartbeat]:
    return timers.visible(request.auth)


@router.post("/reflections", response=Reflected, auth=auth.RECORD)
def reflect(request: Request, entry: Entry) -> dict[str, Any]:
    """Restart the timer. With a tag, a miss and a fix, also record a learning."""
    now = timezone.now()
    reflection = timers.reflect(entry, by=request.auth, now=now)
    learning = reflection.event and reflection.event.learning_id
    return _describe(reflection.heartbeat, now) | {"learning": learning}


@router.get("/reflections", response=Reflections)
def list_reflections(request: Request, whose: Query[Whose]) -> dict[str, Any]:
    """Those of one of your own agents, the latest first."""
    written = timers.reflections_of(request.auth, whose.agent)
    return Paging().paginate_queryset(written, whose, request) | {
        "top_tags": timers.top_tags(written)
    }


def _describe(heartbeat: Heartbeat, now: datetime) -> dict[str, Any]:
    """Build the API's answer for one reflection timer."""
    status = timers.status_of(heartbeat, now)
    return vars(heartbeat) | {
        "user": heartbeat.member.user.username,
        "state": status.state,
        "due": heartbeat.timer.is_due(now),
        "due_at": status.due_at,
    }
