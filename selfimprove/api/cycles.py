"""The evolver runs on the agent's machine. No answer here holds a command for it."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from reviews.evolver import cycles, evidence, pausing
from reviews.evolver.schemas import Landing, Place, Result, Start
from reviews.models import Cycle
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.core.evolution import Brief, Intent, Outcome
from selfimprove.projects import links

router = Router()


class CycleOut(Schema):
    id: int
    number: int
    repo: str
    base: str
    intent: Intent
    reason: str
    learning: int | None = Field(description="The one that it repairs.")
    outcome: Inline[Outcome]
    summary: str
    log: str
    verified: bool
    check_output: str
    drafts: list[int]
    branch: str
    pushed: bool
    applied: bool = Field(description="On its own machine, with no approval.")
    started_at: datetime
    finished_at: datetime | None
    url: str

    @staticmethod
    def resolve_learning(cycle: Cycle) -> int | None:
        return cycle.learning_id

    @staticmethod
    def resolve_drafts(cycle: Cycle) -> list[int]:
        return [draft.pk for draft in cycle.drafts.all()]

    @staticmethod
    def resolve_url(cycle: Cycle, context: dict[str, Any]) -> str:
        return links.absolute(cycle.get_absolute_url(), context["request"])


class Switch(Schema):
    paused: bool


@router.get("/cycles", response=list[CycleOut])
@paginate(Paging)
def list_cycles(request: Request) -> QuerySet[Cycle]:
    """The newest first."""
    return request.auth.project.cycles.prefetch_related("drafts")


@router.get("/cycles/{int:pk}", response=CycleOut)
def get_cycle(request: Request, pk: int) -> Cycle:
    return get_object_or_404(request.auth.project.cycles, pk=pk)


@router.post("/cycles", response=CycleOut, auth=auth.RECORD)
def begin_cycle(request: Request, start: Start) -> Cycle:
    """409 if the evolver is paused, or the learning has had its one repair."""
    cycles.close_stale(now := timezone.now())
    return cycles.begin(start, by=request.auth, now=now)


@router.post("/cycles/{int:pk}/finish", response=CycleOut, auth=auth.RECORD)
def finish_cycle(request: Request, pk: int, result: Result) -> Cycle:
    """Open its drafts, or escalate a repair that failed. 409 if it has ended."""
    cycle = get_cycle(request, pk)
    cycles.finish(cycle, result, by=request.auth, now=timezone.now())
    return cycle


@router.post("/cycles/{int:pk}/land", response=CycleOut, auth=auth.RECORD)
def land_cycle(request: Request, pk: int, landing: Landing) -> Cycle:
    """Record its branch, and whether its machine applied it. That approves nothing."""
    cycle = get_cycle(request, pk)
    cycles.land(cycle, landing, by=request.auth, now=timezone.now())
    return cycle


@router.get("/evolver/brief", response=Brief, auth=auth.RECORD)
def get_brief(request: Request, place: Query[Place]) -> Brief:
    """Your own recent mistakes in a repo, and its approved lessons."""
    return evidence.brief(request.auth, place.repo, place.base, place.symptom, timezone.now())


@router.put("/evolver", response=Switch, auth=auth.DECIDE)
def switch_evolver(request: Request, switch: Switch) -> Switch:
    """Pause or resume every evolver of the project. A running cycle goes on to its end."""
    pausing.switch(switch.paused, by=request.auth, now=timezone.now())
    return switch
