from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_list_or_404, get_object_or_404
from django.utils import timezone
from ninja import Field, Query, Router, Schema
from ninja import Status as Answer
from ninja.pagination import paginate

from learnings.ingest import reports, submit
from learnings.ingest.schemas import Details, Report
from learnings.lessons import feedback, versions
from learnings.lessons.scope import Scope
from learnings.models import Feedback, Learning
from learnings.models import Merge as MergeRecord
from learnings.search.filters import LearningFilter, Sort
from reviews.inbox import approvals
from selfimprove.api import auth
from selfimprove.api.auth import Request, own_learning
from selfimprove.api.paging import Paging
from selfimprove.api.schemas import Inline, LearningDetail, LearningOut
from selfimprove.core import limits
from selfimprove.core.vocabulary import ErrorType, LearningType, Severity, Status, Trust
from selfimprove.erasure import learnings as erasure
from selfimprove.inputs.fields import Id, Incoming, LessonText, Name, Repo, Text
from selfimprove.merging import merges, unmerging

router = Router()


class Search(Schema):
    q: str = ""
    status: Status | Literal[""] = ""
    type: LearningType | Literal[""] = ""
    severity: Severity | Literal[""] = ""
    error_type: ErrorType | Literal[""] = ""
    trust: Trust | Literal[""] = ""
    area: str = ""
    tag: str = ""
    churn: bool | None = Field(None, description="Whether it is of the edit-compile-test loop.")
    sort: Sort | Literal[""] = ""


class Waiting(Schema):
    id: None = None
    waiting: bool = True
    detail: str


class ScopeChoice(Incoming):
    """Left out, a lesson applies to the subjects and the repos that it was learned in."""

    subjects: list[Name] | None = Field(None, max_length=limits.PAGE_ITEMS)
    repos: list[Repo] | None = Field(None, max_length=limits.PAGE_ITEMS)

    def scope(self, learning: Learning, text: str) -> Scope:
        """Return the chosen scope, with the default for whatever was not given."""
        usual = Scope.usual(learning, text)
        return Scope(
            usual.subjects if self.subjects is None else frozenset(self.subjects) - {""},
            usual.repos if self.repos is None else frozenset(self.repos) - {""},
        )


class NewLesson(ScopeChoice):
    text: LessonText


class Verdict(Incoming):
    verdict: Inline[Feedback.Verdict]
    note: Text = ""
    session: Id = ""


class Approval(Schema):
    version: int = Field(description="The one that you read. Any other answers 409.")
    action: Literal["approve", "reject"]


class Deleted(Schema):
    deleted: int


class Merge(Schema):
    into: int


class Split(Incoming):
    event: Id
    whole_kind: bool = Field(False, description="All that have its key, as to undo a merge.")


class EventOut(Schema):
    id: str
    type: LearningType
    tool: str
    command: str
    output: str
    exit_code: int | None
    text: str
    subject: str
    recovery: dict[str, Any] | None
    runtime: str
    agent: str
    session: str
    call_id: str
    repo: str
    occurred_at: datetime

    @staticmethod
    def resolve_id(event: Any) -> str:
        return str(event.uid)


@router.get("/learnings", response=list[LearningOut])
@paginate(Paging)
def list_learnings(request: Request, search: Query[Search]) -> Iterable[Learning]:
    """With `q` and no `sort`, the best match comes first."""
    learnings = request.auth.project.learnings.prefetch_related(
        "tags", "lesson__scopes", "lesson__subject_set"
    )
    if search.churn is not None:
        learnings = learnings.filter(churn=search.churn)
    return LearningFilter(search.model_dump(mode="json"), learnings).results()


@router.post("/learnings", response={200: LearningDetail, 202: Waiting}, auth=auth.RECORD)
def record_learning(request: Request, report: Report) -> Any:
    """An owner's lesson is approved. One that exists already adds to the learning that has it.

    An agent's correction waits for consent, and answers 202.
    """
    stored = submit.submit_report(report, by=request.auth, now=timezone.now())
    if isinstance(stored, Learning):
        return stored
    detail = (
        f"This correction waits for {request.auth.user} to keep it, in the dashboard's inbox. "
        f"Otherwise it is erased after {limits.CONSENT_DAYS} days."
    )
    return Answer(202, {"detail": detail})


@router.get("/learnings/{int:pk}", response=LearningDetail)
def get_learning(request: Request, pk: int) -> Learning:
    return own_learning(request, pk)


@router.patch("/learnings/{int:pk}", response=LearningDetail, auth=auth.RECORD)
def edit_learning(request: Request, pk: int, details: Details) -> Learning:
    """Change the fields that are given. An agent can complete only its own learnings."""
    learning = own_learning(request, pk)
    reports.edit(learning, details, by=request.auth, now=timezone.now())
    return learning


@router.delete("/learnings/{int:pk}", response=Deleted, auth=auth.DECIDE)
def delete_learning(request: Request, pk: int) -> dict[str, int]:
    erasure.delete(own_learning(request, pk), by=request.auth)
    return {"deleted": pk}


@router.get("/learnings/{int:pk}/events", response=list[EventOut])
@paginate(Paging)
def list_events(request: Request, pk: int) -> QuerySet[Any]:
    return own_learning(request, pk).events.order_by("-occurred_at", "-pk")


@router.put("/learnings/{int:pk}/lesson", response=LearningDetail, auth=auth.RECORD)
def write_lesson(request: Request, pk: int, lesson: NewLesson) -> Learning:
    """Supersede the lesson. An empty `repos` widens it to everywhere."""
    learning = own_learning(request, pk)
    scope = lesson.scope(learning, lesson.text)
    versions.write(learning, lesson.text, by=request.auth, now=timezone.now(), scope=scope)
    return learning


@router.post("/learnings/{int:pk}/lesson/review", response=LearningDetail, auth=auth.DECIDE)
def review_lesson(request: Request, pk: int, approval: Approval) -> Learning:
    """Approve or reject a lesson that no person has read yet."""
    lesson = get_object_or_404(own_learning(request, pk).lessons, version=approval.version)
    decide = approvals.approve if approval.action == "approve" else approvals.reject
    decide(lesson, by=request.auth, now=timezone.now())
    return lesson.learning


@router.post("/learnings/{int:pk}/feedback", response=LearningDetail, auth=auth.RECORD)
def give_feedback(request: Request, pk: int, verdict: Verdict) -> Learning:
    learning = own_learning(request, pk)
    feedback.give(learning, **verdict.model_dump(), by=request.auth, now=timezone.now())
    return learning


@router.post("/learnings/{int:pk}/merge", response=LearningDetail, auth=auth.DECIDE)
def merge_learning(request: Request, pk: int, merge: Merge) -> Learning:
    """Move this learning's events, and later ones of their kinds, into another."""
    source, into = own_learning(request, pk), own_learning(request, merge.into)
    merges.merge(source, into, by=request.auth, now=timezone.now())
    return into


@router.post("/learnings/{int:pk}/unmerge", response=LearningDetail, auth=auth.DECIDE)
def unmerge_learning(request: Request, pk: int) -> Learning:
    """Bring back a learning that was merged into another, by the id that it had."""
    made = get_list_or_404(MergeRecord, into__project=request.auth.project, source_id=pk)[0]
    return unmerging.unmerge(made, by=request.auth, now=timezone.now())


@router.post("/learnings/{int:pk}/split", response=LearningDetail, auth=auth.DECIDE)
def split_learning(request: Request, pk: int, split: Split) -> Learning:
    """Give an event, and those with its subject or error line, a learning of their own."""
    example = get_object_or_404(own_learning(request, pk).events, uid=split.event)
    return unmerging.split(
        example, by=request.auth, now=timezone.now(), whole_kind=split.whole_kind
    )
