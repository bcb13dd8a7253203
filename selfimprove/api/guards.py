"""Guards: writing and deciding on them, the copy that machines keep, and what machines report."""

import hashlib
import json
from dataclasses import asdict
from functools import partial
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from learnings.guards import access, counts, decisions, learned, records, writing
from learnings.guards.schemas import GuardFields, GuardIn, HistoryIn, LearnedGuard, RecordIn, RowId
from learnings.models import Guard
from selfimprove.api import auth
from selfimprove.api.auth import Request, own_learning
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.core import limits
from selfimprove.core.guards.fields import Action
from selfimprove.core.vocabulary import Trust
from selfimprove.inputs import clock
from selfimprove.inputs.fields import Incoming
from selfimprove.projects import late_writes, links

router = Router()


class ServedGuard(GuardFields):
    id: int
    learning: int | None = Field(description="None for the guard of a person's own rule.")
    key: str = Field(description="A machine's id for a guard that it learned.")
    revision: int
    lesson: str = Field(description="The reason that the agent is given.")
    action: Inline[Action]
    words: str = Field(description="What it does, as a sentence.")
    repos: list[str] = Field(description="Empty: everywhere.")
    trust: Trust
    source: Inline[Guard.Source]
    state: Inline[Guard.State]


class GuardOut(ServedGuard):
    author: str | None
    note: str = Field(description="Why it is in that state, or asks for a decision.")
    history: counts.History | None = Field(description="None until a machine has tested it.")
    counts: counts.Counts
    url: str


class Copy(Schema):
    version: str
    unchanged: bool = Field(
        description="The version that was sent is current. The lists are empty."
    )
    guards: list[ServedGuard]
    silenced: list[str] = Field(description="Keys of learned guards that must no longer apply.")


class GuardApproval(Incoming):
    revision: RowId


class Records(Incoming):
    records: list[RecordIn] = Field(max_length=limits.PAGE_ITEMS)


class RecordReceipt(Schema):
    id: str
    duplicate: bool
    known: bool = Field(description="False if there is no such guard. Nothing is then stored.")


class RecordReceipts(Schema):
    results: list[RecordReceipt]


def describe(request: Request, guards: list[Guard]) -> list[dict[str, Any]]:
    """Build the API's answer for each guard, with its counts."""
    return [describe_counted(request, one) for one in counts.count(guards)]


def describe_counted(request: Request, counted: counts.Counted) -> dict[str, Any]:
    """Build the API's answer for a guard whose counts are loaded."""
    guard = counted.guard
    return _served(guard) | {
        "author": guard.author and guard.author.username,
        "note": guard.lapse or guard.note,
        "history": counted.history and asdict(counted.history),
        "counts": asdict(counted.counts),
        "url": links.absolute(guard.get_absolute_url(), request),
    }


@router.get("/guards", response=list[GuardOut])
@paginate(Paging, describe=describe)
def list_guards(request: Request) -> Any:
    """The project's guards, in any state, and those of this person's own rules."""
    return access.with_lessons(access.visible(request.auth))


@router.post("/guards", response=GuardOut, auth=auth.RECORD)
def add_guard(request: Request, sent: GuardIn) -> dict[str, Any]:
    """From an owner's token it is approved. From an agent's it reaches nobody until then."""
    learning = own_learning(request, sent.learning) if sent.learning else None
    return _answer(request, writing.add(sent, learning, by=request.auth, now=timezone.now()))


@router.get("/guards/copy", response=Copy, exclude_unset=True)
def get_copy(request: Request, version: str = "") -> dict[str, Any]:
    """All that this person's agents obey. A condition that is not set is left out."""
    copy = {
        "guards": [_served(one) for one in access.with_lessons(access.served(request.auth))],
        "silenced": access.silenced_keys(request.auth),
    }
    current = hashlib.sha256(json.dumps(copy, sort_keys=True).encode()).hexdigest()[:24]
    if version == current:
        copy = {"guards": [], "silenced": []}
    return copy | {"version": current, "unchanged": version == current}


@router.post("/guards/learned", response=GuardOut, auth=auth.RECORD)
def store_learned(request: Request, sent: LearnedGuard) -> dict[str, Any]:
    """It joins the learning of its failure, and reminds only this person's agents."""
    return _answer(request, learned.store(sent, by=request.auth, now=timezone.now()))


@router.post("/guards/records", response=RecordReceipts, auth=auth.RECORD)
def store_records(request: Request, sent: Records) -> dict[str, Any]:
    """Count stops, overrides and allowances."""
    now = timezone.now()
    dated = [clock.on_our_clock(record, request, now) for record in sent.records]
    store = partial(records.store, dated, by=request.auth, now=now)
    stored = late_writes.run_or_refuse(store, request.auth.project.pk)
    results = [
        {
            "id": record.id,
            "duplicate": outcome is records.Stored.DUPLICATE,
            "known": outcome is not records.Stored.UNKNOWN_GUARD,
        }
        for record, outcome in zip(sent.records, stored, strict=True)
    ]
    return {"results": results}


@router.get("/guards/{int:pk}", response=GuardOut)
def get_guard(request: Request, pk: int) -> dict[str, Any]:
    return _answer(request, _visible(request, pk))


@router.post("/guards/{int:pk}/approve", response=GuardOut, auth=auth.DECIDE)
def approve_guard(request: Request, pk: int, approval: GuardApproval) -> dict[str, Any]:
    """Switch it on for everyone. 409 if it has changed since that revision."""
    guard = _visible(request, pk)
    decisions.approve(guard, revision=approval.revision, by=request.auth, now=timezone.now())
    return _answer(request, guard)


@router.post("/guards/{int:pk}/off", response=GuardOut, auth=auth.RECORD)
def switch_off_guard(request: Request, pk: int) -> dict[str, Any]:
    """An agent token can switch off only its own person's guards that nobody has approved."""
    guard = _visible(request, pk)
    decisions.switch_off(guard, by=request.auth, now=timezone.now())
    return _answer(request, guard)


@router.post("/guards/{int:pk}/history", response=GuardOut, auth=auth.RECORD)
def record_history(request: Request, pk: int, history: HistoryIn) -> dict[str, Any]:
    """What it would have matched in one machine's transcripts."""
    guard = _visible(request, pk)
    learned.record_test(guard, history, by=request.auth, now=timezone.now())
    return _answer(request, guard)


def _visible(request: Request, pk: int) -> Guard:
    """Find a guard that the token may see, or answer 404."""
    return get_object_or_404(access.visible(request.auth), pk=pk)


def _answer(request: Request, guard: Guard) -> dict[str, Any]:
    """Read a guard again, and build the API's answer for it."""
    return describe(request, [_visible(request, guard.pk)])[0]


def _served(guard: Guard) -> dict[str, Any]:
    """Return the fields of a guard that an agent's machine needs."""
    named = ("id", "key", "revision", "action", "words", "repos", "trust", "source")
    return {
        **guard.fields,
        **{name: getattr(guard, name) for name in named},
        "learning": guard.learning_id,
        "lesson": guard.reason,
        "state": guard.effective_state,
    }
