from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from reviews.drafts import drafting, gate, quoted
from reviews.models import Draft
from selfimprove.api import auth
from selfimprove.api.auth import Request, own_learning
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline
from selfimprove.core import limits
from selfimprove.inputs.fields import Incoming, Name, Repo, Text

router = Router()
autonomy_router = Router()


class Selection(Schema):
    status: Inline[Draft.Status] | Literal[""] = ""
    kind: Inline[Draft.Kind] | Literal[""] = ""


class Origin(Schema):
    id: int
    summary: str
    verified: bool


class DraftOut(Schema):
    id: int
    kind: Inline[Draft.Kind]
    name: str
    status: Inline[Draft.Status]
    revision: int
    content: str
    learning: int | None
    repos: list[str] = Field(description="Where it applies. Empty: everywhere.")
    cycle: Origin | None = Field(description="The evolver's cycle that made it.")
    decided_at: datetime | None

    @staticmethod
    def resolve_content(draft: Draft) -> str:
        return quoted.synced_text(draft)

    @staticmethod
    def resolve_learning(draft: Draft) -> int | None:
        return draft.learning_id


class Proposal(Incoming):
    kind: Inline[Draft.Kind]
    content: str
    name: Name = Field("", description="For a rule. A skill is named by its front matter.")


class Decision(Incoming):
    revision: int = Field(description="The one that you read. Any other answers 409.")
    reason: Text = ""


class Edit(Incoming):
    revision: int
    content: str
    repos: list[Repo] | None = Field(None, max_length=limits.PAGE_ITEMS)


class SkillVerdict(Decision):
    id: int
    action: Literal["approve", "reject"]


@router.get("/drafts", response=list[DraftOut])
@paginate(Paging)
def list_drafts(request: Request, selection: Query[Selection]) -> QuerySet[Draft]:
    drafting.follow_lessons(request.auth.project.drafts.all(), timezone.now())
    chosen = selection.model_dump(mode="json", include={"status", "kind"}, exclude_defaults=True)
    drafts = request.auth.project.drafts.filter(**chosen).select_related("cycle")
    return drafts.order_by("pk")


@router.post("/drafts", response=DraftOut, auth=auth.RECORD)
def propose_draft(request: Request, proposal: Proposal) -> Draft:
    draft = Draft(project=request.auth.project, **proposal.model_dump(mode="json"))
    return gate.propose(draft, by=request.auth, now=timezone.now())


@router.post("/learnings/{int:pk}/rule", response=DraftOut, auth=auth.DECIDE)
def draft_rule(request: Request, pk: int) -> Draft:
    """Make a draft rule of the learning's lesson."""
    return drafting.pick_rule(own_learning(request, pk), by=request.auth, now=timezone.now())


@router.get("/drafts/{int:pk}", response=DraftOut)
def get_draft(request: Request, pk: int) -> Draft:
    drafting.follow_lessons(request.auth.project.drafts.filter(pk=pk), timezone.now())
    return _own(request, pk)


@router.api_operation(["PUT", "PATCH"], "/drafts/{int:pk}", response=DraftOut, auth=auth.DECIDE)
def edit_draft(request: Request, pk: int, edit: Edit) -> Draft:
    """A new revision, which voids any approval."""
    draft = _own(request, pk)
    gate.edit(
        draft,
        edit.content,
        revision=edit.revision,
        by=request.auth,
        now=timezone.now(),
        repos=edit.repos,
    )
    return draft


@router.post("/drafts/{int:pk}/approve", response=DraftOut, auth=auth.DECIDE)
def approve_draft(request: Request, pk: int, decision: Decision) -> Draft:
    draft = _own(request, pk)
    drafting.approve(draft, revision=decision.revision, by=request.auth, now=timezone.now())
    return draft


@router.post("/drafts/{int:pk}/reject", response=DraftOut, auth=auth.DECIDE)
def reject_draft(request: Request, pk: int, decision: Decision) -> Draft:
    draft, now = _own(request, pk), timezone.now()
    gate.reject(draft, decision.reason, revision=decision.revision, by=request.auth, now=now)
    return draft


@router.post("/drafts/{int:pk}/withdraw", response=DraftOut, auth=auth.DECIDE)
def withdraw_draft(request: Request, pk: int, decision: Decision) -> Draft:
    draft, now = _own(request, pk), timezone.now()
    gate.withdraw(draft, decision.reason, revision=decision.revision, by=request.auth, now=now)
    return draft


@autonomy_router.post("/failure-skills/review", response=DraftOut, auth=auth.DECIDE)
def review_failure_skill(request: Request, verdict: SkillVerdict) -> Draft:
    """The same gate, for scripts that use this path."""
    decide = approve_draft if verdict.action == "approve" else reject_draft
    return decide(request, verdict.id, verdict)


def _own(request: Request, pk: int) -> Draft:
    """Find a draft of the token's project, or answer 404."""
    return get_object_or_404(request.auth.project.drafts, pk=pk)
