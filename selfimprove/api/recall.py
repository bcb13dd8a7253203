from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Literal, Self, TypeVar

from django.utils import timezone
from ninja import Field, Router, Schema
from pydantic import BeforeValidator, model_validator

from learnings import recall
from learnings.ingest.schemas import Failure
from learnings.models import Lesson
from selfimprove.api.auth import Request
from selfimprove.briefing import session_start
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import Trust
from selfimprove.crons.jobs import handover
from selfimprove.inputs.fields import Id, Incoming, Name, Repo, Tags

router = Router()

Given = TypeVar("Given", bound=recall.Answer)
Budget = Annotated[int, Field(ge=0, le=limits.RECALL_BUDGET_MAX, description="In characters.")]
Limit = Annotated[int, Field(ge=0, le=limits.RECALL_LESSONS_MAX)]


def _searchable(query: object) -> object:
    """A query is never stored, so it needs no redaction."""
    return scrub(query[: limits.TEXT_LENGTH]) if isinstance(query, str) else query


class SessionStart(Incoming):
    repo: Repo = ""
    session: Id = Field("", description="Deliveries are recorded only when this is given.")
    agent: Name = Field("", description="Whose due tasks to hand over with a push.")
    limit: Limit = limits.BRIEFING_LESSONS
    budget: Budget = limits.BRIEFING_BUDGET


class Question(SessionStart):
    query: Annotated[str | None, BeforeValidator(_searchable)] = None
    task_slug: Name = Field("", description="This task's lessons come first.")
    tags: Tags = Field([], description="Lessons with any of these match too.")
    failure: Failure | None = None
    call_id: Id = ""
    mode: Literal["pull", "push"] = "pull"
    limit: Limit = limits.RECALL_LESSONS
    budget: Budget = limits.RECALL_BUDGET

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.query is None and not (self.failure or self.task_slug or self.tags):
            raise ValueError("give a query or a failure, or a task_slug or tags")
        return self


class RecalledLesson(Schema):
    learning: int
    text: str
    trust: Trust

    @staticmethod
    def resolve_learning(lesson: Lesson) -> int:
        return lesson.learning_id


class Recalled(Schema):
    lessons: list[RecalledLesson]
    text: str = Field(description="As an agent gets it. May be empty.")


class Briefed(Recalled):
    memory: list[int] = Field(description="The ids of the memory entries in the text.")
    escalations: list[int] = Field(description="The ids of the urgent escalations in the text.")

    @staticmethod
    def resolve_memory(given: session_start.Briefing) -> list[int]:
        return [entry.pk for entry in given.memory]

    @staticmethod
    def resolve_escalations(given: session_start.Briefing) -> list[int]:
        return [learning.pk for learning in given.escalations]


@router.post("/recall", response=Recalled)
def recall_lessons(request: Request, question: Question) -> recall.Answer:
    """The lessons for a failure, else for a task. `push` applies the rules for unasked text."""
    where = question.model_dump(include={"repo", "session", "call_id", "limit", "budget"})
    recall_request = recall.RecallRequest(request.auth, push=question.mode == "push", **where)
    query = recall.Query(question.query or "", question.task_slug, question.tags)
    offer = recall.on_question(question.failure, query, recall_request)
    agent = question.agent if offer.moment == recall.Moment.PROMPT else ""
    return _with_tasks(partial(recall.deliver, offer), recall_request, agent)


@router.post("/briefing", response=Briefed)
def brief(request: Request, start: SessionStart) -> session_start.Briefing:
    """What to push when a session starts: memory, lessons and urgent escalations."""
    recall_request = recall.RecallRequest(
        request.auth, push=True, **start.model_dump(exclude={"agent"})
    )
    return _with_tasks(session_start.deliver, recall_request, start.agent)


def _with_tasks(
    compose: Callable[[recall.RecallRequest, datetime], Given],
    recall_request: recall.RecallRequest,
    agent: str,
) -> Given:
    """Due tasks take their room first, so that lessons cannot starve them."""
    now = timezone.now()
    tasks = handover.take(
        recall_request.actor,
        agent=agent,
        repo=recall_request.repo,
        session=recall_request.session,
        budget=recall_request.budget,
        now=now,
    )
    if not tasks:
        return compose(recall_request, now)
    answer = compose(replace(recall_request, budget=recall_request.budget - len(tasks) - 1), now)
    return replace(answer, text=f"{answer.text}\n{tasks}".lstrip())
