from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate
from pydantic import BaseModel, GetPydanticSchema, ValidationError, WrapValidator

from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.core import limits
from selfimprove.core.vocabulary import Category, MemoryTag, Trigger, Trust
from selfimprove.inputs.fields import explain
from selfimprove.memory import access, adding, compression, editing, history, listing
from selfimprove.memory.adding import Outcome
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.memory.schemas import AnyCategory, AnyTag, ExtractedFact, Fact, Wording
from selfimprove.projects import links
from selfimprove.projects.errors import Refusal

router = Router()

Revision = Annotated[int, Field(description="The one that you read. Any other answers 409.")]


class MemorySearch(Schema):
    q: str = ""
    category: AnyCategory | Literal[""] = ""
    tag: AnyTag | Literal[""] = ""


class MemoryEdit(Wording):
    revision: Revision


class MemoryDecision(Schema):
    revision: Revision


class MemoryOut(Schema):
    id: int
    text: str
    category: Category
    tag: MemoryTag
    repo: str
    trust: Trust
    private: bool
    extracted: Trigger | None = Field(description="The trigger, if nobody asked to remember it.")
    contradicts: list[int]
    revision: int
    updated_at: datetime
    url: str

    @staticmethod
    def resolve_private(entry: Memory) -> bool:
        return entry.is_private

    @staticmethod
    def resolve_extracted(entry: Memory) -> str | None:
        return entry.trigger or None

    @staticmethod
    def resolve_contradicts(entry: Memory) -> list[int]:
        return sorted(rival.pk for rival in entry.rivals)

    @staticmethod
    def resolve_url(entry: Memory, context: dict[str, Any]) -> str:
        return links.absolute(entry.get_absolute_url(), context["request"])


class Remembered(MemoryOut):
    outcome: Inline[Outcome]
    compressed: bool


class VersionOut(Schema):
    entry: int = Field(validation_alias="entry_id")
    revision: int
    text: str
    category: Category
    tag: MemoryTag
    deleted: bool = Field(validation_alias="is_deleted")


class ChangeOut(Schema):
    id: int
    kind: Inline[MemoryChange.Kind]
    by: str | None = Field(None, alias="by.username")
    at: datetime
    versions: list[VersionOut]


def _or_why_not(sent: object, validate: Any) -> ExtractedFact | str:
    """Validate one fact or say why it is invalid, so that a bad one spoils no other."""
    try:
        fact: ExtractedFact = validate(sent)
    except ValidationError as error:
        return explain(error)
    if fact.trigger is Trigger.CORRECTION:
        return "A correction needs consent: send it as the `fact` of its event."
    return fact


class Extracted(BaseModel):
    facts: list[
        Annotated[
            ExtractedFact | str,
            GetPydanticSchema(lambda _, schema_of: schema_of(ExtractedFact)),
            WrapValidator(_or_why_not),
        ]
    ] = Field(max_length=limits.BATCH_FACTS)


class Taken(Schema):
    """Either `error`, or the other fields."""

    id: int | None = None
    outcome: Inline[Outcome] | None = None
    error: str = ""


class TakenFacts(Schema):
    results: list[Taken]


@router.get("/memory", response=list[MemoryOut])
@paginate(Paging)
def list_memory(request: Request, search: Query[MemorySearch]) -> Iterable[Memory]:
    """In priority order. Of private entries, only this person's own."""
    return listing.find(request.auth, search.q, search.category, search.tag)


@router.post("/memory", response=Remembered, auth=auth.RECORD)
def remember(request: Request, fact: Fact) -> Memory:
    """Answers with the entry that holds the fact, which may be one that was there before."""
    by, now = request.auth, timezone.now()
    added = compression.add(fact, by=by, now=now)
    entry = listing.entries(by).get(pk=added.entry.pk)
    vars(entry).update(outcome=added.outcome, compressed=len(fact.text) > limits.MEMORY_LENGTH)
    return entry


@router.post("/memory/extracted", response=TakenFacts, auth=auth.RECORD, exclude_unset=True)
def send_extracted(request: Request, batch: Extracted) -> dict[str, Any]:
    """Facts that a person typed in passing. They stay private until that person shares them."""
    return {"results": [_take(request, fact) for fact in batch.facts]}


@router.get("/memory/changes", response=list[ChangeOut])
@paginate(Paging)
def list_changes(request: Request) -> QuerySet[Any]:
    return listing.changes(request.auth)


@router.post("/memory/changes/{int:pk}/undo", response=ChangeOut)
def undo_change(request: Request, pk: int) -> MemoryChange:
    change = get_object_or_404(history.changes(request.auth), pk=pk)
    return history.undo(change, by=request.auth, now=timezone.now())


@router.get("/memory/{int:pk}", response=MemoryOut)
def get_entry(request: Request, pk: int) -> Memory:
    return get_object_or_404(listing.entries(request.auth), pk=pk)


@router.patch("/memory/{int:pk}", response=MemoryOut)
def edit_entry(request: Request, pk: int, edit: MemoryEdit) -> Memory:
    """An admin edits the team's entries, and a person their own. An agent edits none."""
    entry, wording = get_entry(request, pk), Wording.of(edit)
    compression.edit(entry, wording, edit.revision, by=request.auth, now=timezone.now())
    return get_entry(request, pk)


@router.delete("/memory/{int:pk}", response=ChangeOut)
def delete_entry(request: Request, pk: int, revision: int | None = None) -> MemoryChange:
    entry = get_object_or_404(access.visible(request.auth), pk=pk)
    return editing.delete(entry, revision or entry.revision, by=request.auth, now=timezone.now())


@router.post("/memory/{int:pk}/approve", response=MemoryOut, auth=auth.DECIDE)
def approve_entry(request: Request, pk: int, read: MemoryDecision) -> Memory:
    """From now on it goes to every member's agents."""
    editing.approve(get_entry(request, pk), read.revision, by=request.auth, now=timezone.now())
    return get_entry(request, pk)


@router.post("/memory/{int:pk}/share", response=MemoryOut)
def share_entry(request: Request, pk: int, read: MemoryDecision) -> Memory:
    editing.share(get_entry(request, pk), read.revision, by=request.auth, now=timezone.now())
    return get_entry(request, pk)


@router.post("/memory/{int:pk}/confirm", response=MemoryOut)
def confirm_entry(request: Request, pk: int, read: MemoryDecision) -> Memory:
    """Say that it holds beside the entries that it seemed to contradict."""
    editing.keep_both(get_entry(request, pk), read.revision, by=request.auth, now=timezone.now())
    return get_entry(request, pk)


def _take(request: Request, fact: ExtractedFact | str) -> dict[str, Any]:
    """Add one extracted fact to memory, and return its outcome or its error."""
    if isinstance(fact, str):
        return {"error": fact}
    try:
        added = adding.add_extracted(fact, by=request.auth, now=timezone.now())
    except Refusal as refusal:
        return {"error": str(refusal)}
    if isinstance(added, adding.Skipped):
        return {"id": None, "outcome": Outcome.KNOWN}
    return {"id": added.entry.pk, "outcome": added.outcome}
