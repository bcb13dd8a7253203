from typing import Annotated, Any, NamedTuple

from django.utils import timezone
from ninja import Field, Router, Schema
from pydantic import (
    BaseModel,
    GetPydanticSchema,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from learnings import recall
from learnings.ingest import calls, submit
from learnings.ingest.schemas import EventIn
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.recall import Budget, Confirms, Recalled
from selfimprove.core import limits
from selfimprove.inputs import clock
from selfimprove.inputs.fields import explain
from selfimprove.projects import late_writes

router = Router(auth=auth.RECORD)


class Sent(NamedTuple):
    id: str | int | None  # as the sender wrote it, which may differ from what can be stored
    event: EventIn | None
    error: str = ""


def _by_itself(sent: object, validate: ValidatorFunctionWrapHandler) -> Sent:
    """Validate one event by itself, so that a bad one spoils no other."""
    name = sent.get("id") if isinstance(sent, dict) else None
    name = name if isinstance(name, str | int) else None
    try:
        return Sent(name, validate(sent))
    except ValidationError as error:
        return Sent(name, None, explain(error))


OneEvent = Annotated[
    Sent, GetPydanticSchema(lambda _, schema_of: schema_of(EventIn)), WrapValidator(_by_itself)
]


class Batch(BaseModel):
    events: list[OneEvent] = Field(max_length=limits.BATCH_EVENTS)


class EventResult(BaseModel):
    """Either `error`, or the other fields."""

    id: Any
    learning: int | None = None
    duplicate: bool = False
    waiting: bool = Field(False, description="A correction waits for its person's consent.")
    late: bool = Field(False, description="For a hook: not stored yet, so send it again later.")
    error: str = ""


class Results(Schema):
    results: list[EventResult]


class CallCounts(BaseModel):
    counts: list[calls.CallCountIn] = Field(max_length=limits.BATCH_EVENTS)


class LiveFailure(BaseModel):
    event: OneEvent
    budget: Budget = limits.RECALL_BUDGET
    confirms: Confirms = False


class Reply(Recalled):
    result: EventResult
    unrecovered: list[str] = Field(
        [],
        description="With no lesson: this session's earlier events of this kind that have no "
        "recovery yet. Send theirs, and a recall may have what worked.",
    )


@router.post("/events", response=Results, exclude_unset=True)
def send_events(request: Request, batch: Batch) -> dict[str, Any]:
    """Redact, store and group events. Sending one again is harmless, and may add its recovery."""
    return {
        "results": late_writes.run_or_refuse(
            lambda: _submit(request, batch.events), request.auth.project.pk
        )
    }


@router.post("/calls")
def count_calls(request: Request, batch: CallCounts) -> dict[str, int]:
    """Store how many tool calls were made. Sending a count again is harmless, and may raise it."""
    calls.store(batch.counts, by=request.auth, now=timezone.now())
    return {"count": len(batch.counts)}


@router.post("/failures", response=Reply, exclude_unset=True)
def report_failure(request: Request, failure: LiveFailure) -> dict[str, Any]:
    """Store one event and get the lesson to push for it, in the one request that a hook has."""
    if (event := failure.event.event) is None:
        return {"result": _submit(request, [failure.event])[0], "lessons": [], "text": ""}
    stored = late_writes.run(lambda: _submit(request, [failure.event]), request.auth.project.pk)
    [result] = stored or [{"id": failure.event.id, "late": True}]
    recall_request = recall.RecallRequest(
        request.auth,
        push=True,
        repo=event.repo,
        session=event.session,
        call_id=event.call_id,
        budget=failure.budget,
        context=event.context,
        confirms=failure.confirms,
    )
    answer = recall.deliver(
        recall.on_failure(event, recall_request), recall_request, timezone.now()
    )
    receipt = {"receipt": answer.receipt} if failure.confirms else {}
    reply = {"result": result, "lessons": answer.lessons, "text": answer.text, **receipt}
    if (
        stored
        and not answer.lessons
        and (earlier := recall.unrecovered(event, result["learning"], request.auth))
    ):
        reply["unrecovered"] = earlier
    return reply


def _submit(request: Request, sent: list[Sent]) -> list[dict[str, Any]]:
    """Store the valid events, and return a receipt or an error for each that was sent."""
    now = timezone.now()
    good = [clock.on_our_clock(one.event, request, now) for one in sent if one.event]
    receipts = iter(submit.submit_events(good, by=request.auth, now=now))
    return [
        {"id": one.id} | (vars(next(receipts)) if one.event else {"error": one.error})
        for one in sent
    ]
