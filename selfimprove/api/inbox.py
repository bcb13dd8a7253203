"""All that asks a person for a decision, as one list."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from ninja import Field, Query, Router, Schema

from reviews.inbox import cost, sources
from reviews.inbox.items import Item, Reply, Source
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.inputs.fields import Incoming, LessonText, Name
from selfimprove.projects import links
from selfimprove.projects.access import Actor
from selfimprove.transfer.importing import batches
from selfimprove.transfer.models import Batch

router = Router()


class PartOut(Schema):
    kind: str
    text: str
    is_ticked: bool = Field(description="Accepting the item as it is offered approves this too.")
    note: str


class ItemOut(Schema):
    id: str
    kind: str
    title: str
    proposal: str = Field(description="Empty when there is none.")
    question: str
    cost: str
    at: datetime
    warning: str
    repos: list[str] | None = Field(description="Where it would apply. Empty: everywhere.")
    parts: list[PartOut]
    learning: int | None
    revision: str
    url: str


class InboxOut(Schema):
    items: list[ItemOut]
    count: int


class Declining(Incoming):
    revision: Name


class Accepting(Declining):
    lesson: LessonText = Field("", description="In place of the proposal.")
    only_lesson: bool = Field(False, description="Approve no guard or draft with it.")


class Decided(Schema):
    id: str


def _imports(actor: Actor, now: datetime) -> QuerySet[Batch]:
    """List the waiting imports: all for an owner, else this person's own."""
    waiting = batches.waiting(actor)
    return waiting if actor.may_decide else waiting.filter(by=actor.user)


def _describe_imports(waiting: QuerySet[Any], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"import-{batch.pk}",
            kind="import",
            title=f"An import of {batch.entries:,} entr{pluralize(batch.entries, 'y,ies')}",
            proposal="",
            question="Should its entries reach agents?",
            path=reverse("import", args=[actor.project.slug, batch.pk]),
            rank=cost.rank(batch.at),
            at=batch.at,
        )
        for batch in waiting[:most]
    ]


def _sources() -> list[Source]:
    """List the sources of the API's inbox items, with imports among them.

    The inbox's page shows waiting imports as a notice, and not in its list.
    """
    imports = Source("import", _imports, _describe_imports)
    return [*sources.SOURCES, imports]


@router.get("/inbox", response=InboxOut)
def list_inbox(request: Request, paging: Query[Paging.Input]) -> dict[str, Any]:
    """What asks the token's person: regressions first, then what has cost most of late."""
    person, now = Actor.of(request.auth.member), timezone.now()
    found = sources.items(person, now, paging.offset + paging.limit, _sources())
    return {
        "items": [_flat(request, item) for item in found[paging.offset :]],
        "count": sum(source.waiting(person, now).count() for source in _sources()),
    }


@router.post("/inbox/{item}/accept", response=Decided, auth=auth.DECIDE)
def accept_item(request: Request, item: str, sent: Accepting) -> dict[str, str]:
    """Approve the proposal and its ticked parts. 409 if it has changed since that revision."""
    return _decide(request, item, sent.revision, Reply(True, sent.lesson, sent.only_lesson))


@router.post("/inbox/{item}/decline", response=Decided, auth=auth.DECIDE)
def decline_item(request: Request, item: str, sent: Declining) -> dict[str, str]:
    return _decide(request, item, sent.revision, Reply(False))


def _decide(request: Request, item: str, revision: str, reply: Reply) -> dict[str, str]:
    sources.decide(item, revision, reply, by=request.auth, now=timezone.now(), sources=_sources())
    return {"id": item}


def _flat(request: Request, item: Item) -> dict[str, Any]:
    """Flatten an inbox item into the API's fields."""
    return vars(item) | {
        "learning": item.learning and item.learning.pk,
        "revision": item.revision,
        "url": links.absolute(item.path, request),
    }
