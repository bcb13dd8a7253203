from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema
from ninja.pagination import paginate
from pydantic import BaseModel, GetPydanticSchema, ValidatorFunctionWrapHandler, WrapValidator

from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.core import limits
from selfimprove.formats.notes.parcels import Outcome
from selfimprove.transfer.importing import batches, storing
from selfimprove.transfer.importing.entries import EntryIn
from selfimprove.transfer.models import Batch

router = Router()


def _by_itself(sent: object, _: ValidatorFunctionWrapHandler) -> object:
    """Validate one imported record by itself, so that a bad one spoils no other."""
    return storing.check(sent if isinstance(sent, dict) else {})


OneEntry = Annotated[
    Any, GetPydanticSchema(lambda _, schema_of: schema_of(EntryIn)), WrapValidator(_by_itself)
]


class ImportIn(BaseModel):
    entries: list[OneEntry] = Field(max_length=limits.BATCH_EVENTS)
    batch: int | None = Field(None, ge=1, lt=2**63, description="The import to add them to.")
    dry_run: bool = False


class ImportOut(Schema):
    id: int
    at: datetime
    by_agent: bool
    state: Inline[Batch.State]
    entries: int


class ImportRead(Schema):
    entries: int = Field(description="How many the import had when you read it.")


class Undone(Schema):
    kept: int = Field(description="Learnings that have recurred or been worked on since.")


@router.post("/imports", response=Outcome, auth=auth.RECORD)
def import_entries(request: Request, sent: ImportIn) -> Outcome:
    """Store entries of notes files. An owner's are approved, and an agent's wait for that."""
    return storing.store(
        sent.entries, by=request.auth, now=timezone.now(), batch=sent.batch, dry_run=sent.dry_run
    )


@router.get("/imports", response=list[ImportOut])
@paginate(Paging)
def list_imports(request: Request) -> QuerySet[Batch]:
    return batches.of(request.auth)


@router.post("/imports/{int:pk}/approve", response=ImportOut, auth=auth.DECIDE)
def approve_import(request: Request, pk: int, read: ImportRead) -> Batch:
    """409 if it has grown, or has been decided."""
    batch = _own(request, pk)
    batches.approve(batch, read.entries, by=request.auth, now=timezone.now())
    return batch


@router.post("/imports/{int:pk}/undo", response=Undone, auth=auth.DECIDE)
def undo_import(request: Request, pk: int) -> dict[str, int]:
    return {"kept": batches.undo(_own(request, pk), by=request.auth, now=timezone.now())}


def _own(request: Request, pk: int) -> Batch:
    """Find an import that the token may see, or answer 404."""
    return get_object_or_404(batches.of(request.auth), pk=pk)
