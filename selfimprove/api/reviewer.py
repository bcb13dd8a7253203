"""What the reviewer on a person's machine reads and sends."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.urls import reverse
from django.utils import timezone
from ninja import Field, Query, Router, Schema

from learnings.models import Event
from reviews.nightly import suggestions
from reviews.nightly.suggestions import SuggestionIn
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.api.schemas import Inline
from selfimprove.core import limits
from selfimprove.inputs.fields import Incoming, Name, Repo, redacted
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable
from selfimprove.llm.exchange import Question, Reply
from selfimprove.llm.reviewer import QUESTIONS
from selfimprove.projects import links
from selfimprove.projects.errors import Conflict, Refusal
from selfimprove.rules import listing, recording
from selfimprove.rules.schemas import FindingIn

router = Router(auth=auth.RECORD)


class KnownQuery(Incoming):
    repo: Repo = ""
    private_memory: bool = False


class KnownItem(Schema):
    id: str
    text: str


class Known(Schema):
    known: list[KnownItem]


class Findings(Incoming):
    findings: list[FindingIn] = Field(max_length=limits.BATCH_FACTS)


class FindingResult(Schema):
    outcome: Inline[recording.Outcome] | Literal["refused"]
    text: str
    guard: str = Field("", description="In words.")
    why: str = Field("", description="Why it waits, or was refused.")
    url: str


class FindingResults(Schema):
    results: list[FindingResult]


class FailureQuery(Incoming):
    runtimes: Name = Field(description="Separated by commas.")


class FailureExample(Schema):
    tool: str
    command: str
    output: str
    recovery: str
    repo: str
    occurred_at: datetime

    @staticmethod
    def resolve_recovery(event: Event) -> str:
        return str(event.recovery["command"]) if event.recovery else ""


class DueFailure(Schema):
    learning: int
    times: int
    sessions: int
    examples: list[FailureExample]


class DueFailures(Schema):
    failures: list[DueFailure]


class Proposals(Incoming):
    proposals: list[SuggestionIn] = Field(max_length=limits.REVIEWER_FAILURES)


class ProposalResult(Schema):
    learning: int
    lesson: str = Field(description="Empty if there is nothing to learn, or it came too late.")


class ProposalResults(Schema):
    results: list[ProposalResult]


class ModelQuestion(Incoming):
    kind: Literal["rules", "failures"]
    text: Annotated[str, redacted(2 * limits.MODEL_EVIDENCE_LENGTH)]


class ModelReply(Schema):
    texts: list[str]
    input_tokens: int
    output_tokens: int
    fault: str


@router.get("/reviewer/known", response=Known)
def list_known(request: Request, query: Query[KnownQuery]) -> dict[str, Any]:
    """This person's rules, and the lessons and memory that hold in a repo."""
    return {"known": listing.known(request.auth, query.repo, private_memory=query.private_memory)}


@router.post("/reviewer/findings", response=FindingResults)
def send_findings(request: Request, batch: Findings) -> dict[str, Any]:
    """Rules and facts from this person's own words. They stay private until they are shared."""
    url = links.absolute(reverse("rules", args=[request.auth.project.slug]), request)
    return {"results": [_record(request, finding) | {"url": url} for finding in batch.findings]}


@router.get("/reviewer/failures", response=DueFailures)
def list_due_failures(request: Request, query: Query[FailureQuery]) -> dict[str, Any]:
    """This person's failures that are due and that no reviewer has answered for."""
    return {"failures": suggestions.due(request.auth, query.runtimes.split(","))}


@router.post("/reviewer/proposals", response=ProposalResults)
def send_proposals(request: Request, batch: Proposals) -> dict[str, Any]:
    """Lessons for due failures. They rest on tool output, so each waits for an owner."""
    by, now = request.auth, timezone.now()
    return {
        "results": [
            {"learning": sent.learning, "lesson": suggestions.store(sent, by=by, now=now)}
            for sent in batch.proposals
        ]
    }


@router.post("/reviewer/questions", response=ModelReply)
def ask_model(request: Request, sent: ModelQuestion) -> Reply:
    """Put one of the reviewer's questions to the configured model, within the project's budget."""
    project, kind = request.auth.project, QUESTIONS[sent.kind]
    if not client.is_on(project):
        raise Conflict("This project has no model. An admin sets one with SELFIMPROVE_MODEL.")
    try:
        call = budget.take_single_call(project, timezone.now())
        reply = client.ask(Question(kind.INSTRUCTIONS, sent.text, kind.SCHEMA))
    except Unavailable as outage:
        raise Conflict(str(outage)) from None
    budget.charge_single_call(call, reply)
    return reply


def _record(request: Request, finding: FindingIn) -> dict[str, Any]:
    """Store one of the reviewer's findings, and return its outcome."""
    try:
        done = recording.record(finding, by=request.auth, now=timezone.now())
    except Refusal as refusal:
        return {"outcome": "refused", "text": finding.text, "why": str(refusal)}
    guard = done.guard.words if done.guard else ""
    return {"outcome": done.outcome, "text": done.text, "guard": guard, "why": done.why}
