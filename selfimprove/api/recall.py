from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal, Self

from django.utils import timezone
from ninja import Field, Router, Schema
from pydantic import BeforeValidator, model_validator

from learnings import recall
from learnings.ingest.schemas import Failure
from learnings.lessons import deliveries
from learnings.models import Lesson
from learnings.recall import blocks, local_copy
from selfimprove.api import auth
from selfimprove.api.auth import Request
from selfimprove.briefing import session_start
from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import Trust
from selfimprove.crons.jobs import handover
from selfimprove.inputs import clock
from selfimprove.inputs.fields import Id, Incoming, Moment, Name, Repo, Tags
from selfimprove.projects import late_writes
from selfimprove.projects.access import Actor
from selfimprove.rules import listing as rules

router = Router()

Confirms = Annotated[
    bool, Field(description="Record nothing yet: the caller sends the receipt to `/deliveries`.")
]
Budget = Annotated[int, Field(ge=0, le=limits.RECALL_BUDGET_MAX, description="In characters.")]
Limit = Annotated[int, Field(ge=0, le=limits.RECALL_LESSONS_MAX)]


def _searchable(query: object) -> object:
    """Prepare a query's text for searching.

    A query is never stored, so it needs no redaction.
    """
    return scrub(query[: limits.TEXT_LENGTH]) if isinstance(query, str) else query


class Agent(Incoming):
    repo: Repo = ""
    session: Id = Field("", description="Deliveries are recorded only when this is given.")
    agent: Name = Field("", description="Whose due tasks to hand over with a push.")
    context: Id = Field("", description="A subagent's id. A subagent gets no tasks.")
    shared: bool = Field(False, description="Others take part: no private memory, and no tasks.")
    confirms: Confirms = False
    limit: Limit
    budget: Budget

    def request(self, actor: Actor, *, push: bool, call_id: str = "") -> recall.RecallRequest:
        """Build the recall request from the agent's fields."""
        fields = self.model_dump(include=Agent.model_fields.keys() - {"agent"})
        return recall.RecallRequest(actor, push=push, call_id=call_id, **fields)


class SessionStart(Agent):
    emptied: bool = Field(False, description="The context has just been compacted or cleared.")
    loaded: list[Annotated[str, Field(max_length=8)]] = Field(
        [],
        max_length=limits.LIST_ITEMS,
        description="Keys of the passages that the runtime has loaded from AGENTS.md and the like. "
        "Those lessons count as delivered, and are not repeated.",
    )
    limit: Limit = limits.BRIEFING_LESSONS
    budget: Budget = limits.BRIEFING_BUDGET


class Question(Agent):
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


class Tasks(Schema):
    """Due jobs, for a caller that confirms. They wait until it names them to `/deliveries`."""

    jobs: list[str]
    text: str


class Recalled(Schema):
    lessons: list[RecalledLesson]
    text: str = Field(description="As an agent gets it. May be empty.")
    receipt: deliveries.Receipt | None = Field(None, description="For a caller that confirms.")
    tasks: Tasks | None = None


class Given(deliveries.Confirmation):
    agent: Name = ""
    jobs: list[Id] = Field([], max_length=limits.HANDOVER_JOBS)
    hidden: bool = Field(False, description="Given for a failure that a pipe kept from capture.")
    chosen_at: Moment | None = Field(None, description="When the agent chose that call, if known.")


class AllGiven(Incoming):
    deliveries: list[Given] = Field(max_length=limits.BATCH_EVENTS)


class Confirmed(Schema):
    tasks: str = Field(description="The text of those jobs that no other session has had.")


class Briefed(Recalled):
    memory: list[int] = Field(description="The ids of the memory entries in the text.")
    escalations: list[int] = Field(description="The ids of the urgent escalations in the text.")

    @staticmethod
    def resolve_memory(given: dict[str, Any]) -> list[int]:
        return [entry.pk for entry in given["memory"]]

    @staticmethod
    def resolve_escalations(given: dict[str, Any]) -> list[int]:
        return [learning.pk for learning in given["escalations"]]


@router.post("/recall", response=Recalled, exclude_none=True)
def recall_lessons(request: Request, question: Question) -> dict[str, Any]:
    """The lessons for a failure, else for a task. `push` applies the rules for unasked text."""
    asked = question.request(request.auth, push=question.mode == "push", call_id=question.call_id)
    query = recall.Query(question.query or "", question.task_slug, question.tags)
    offer = recall.on_question(question.failure, query, asked)
    agent = question.agent if offer.moment == recall.Moment.PROMPT else ""
    if question.mode == "pull" and question.query and not asked.shared:
        return _with_rules(offer, question.query, asked)
    return _with_tasks(partial(recall.deliver, offer), asked, agent)


@router.post("/briefing", response=Briefed, exclude_none=True)
def brief(request: Request, start: SessionStart) -> dict[str, Any]:
    """What to push into a new or emptied context: memory, lessons and urgent escalations."""
    if start.emptied:
        drop = partial(deliveries.drop, request.auth, start.session, start.context, timezone.now())
        late_writes.run(drop, request.auth.project.pk)
    asked = replace(start.request(request.auth, push=True), loaded=frozenset(start.loaded))
    return _with_tasks(session_start.deliver, asked, start.agent)


@router.post("/deliveries", response=Confirmed, auth=auth.RECORD)
def confirm_deliveries(request: Request, given: AllGiven) -> dict[str, str]:
    """Record what agents were given, oldest first: lessons by their receipt, and due jobs."""
    now, texts = timezone.now(), []

    def confirm() -> None:
        for one in given.deliveries:
            dated = clock.not_after(clock.on_our_clock(one, request, now), now)
            deliveries.confirm(dated, by=request.auth, now=now)
            if dated.hidden:
                deliveries.record_hidden_repeat(dated, dated.chosen_at, by=request.auth, now=now)

    late_writes.run(confirm, request.auth.project.pk)
    for one in given.deliveries:
        texts.append(
            handover.claim(request.auth, one.jobs, agent=one.agent, session=one.session, now=now)
        )
    return {"tasks": "\n".join(filter(None, texts))}


@router.get("/lessons/copy", response=local_copy.LocalCopy)
def copy_lessons(request: Request) -> local_copy.LocalCopy:
    """The lessons that are pushed on a failure, for a client to use while the server is away."""
    return local_copy.of(request.auth)


def _with_rules(offer: recall.Offer, query: str, asked: recall.RecallRequest) -> dict[str, Any]:
    """Add this person's own matching rules, in the room that the lessons leave."""
    answer = _with_tasks(partial(recall.deliver, offer), asked, agent="")
    own = rules.matching(asked.actor, asked.repo, query)[: asked.limit]
    _, lines = rules.section(own, blocks.room(asked.budget - len(answer["text"]) - 1))
    return answer | {"text": f"{answer['text']}\n{blocks.join([lines])}".strip()}


def _with_tasks(
    compose: Callable[[recall.RecallRequest, datetime], recall.Answer],
    asked: recall.RecallRequest,
    agent: str,
) -> dict[str, Any]:
    """Add the due tasks to a recall's answer.

    They take their room first, and are claimed when all else is done.
    """
    now, agent = timezone.now(), "" if asked.shared or asked.context else agent
    tasks = handover.offer(asked.actor, agent=agent, repo=asked.repo, budget=asked.budget)
    room = asked.budget - len(tasks.text) - bool(tasks.text)
    answer = compose(replace(asked, budget=room), now)
    if asked.confirms:
        return vars(answer) | {"tasks": tasks}
    taken = handover.claim(asked.actor, tasks.jobs, agent=agent, session=asked.session, now=now)
    return vars(answer) | {"text": f"{answer.text}\n{taken}".strip(), "receipt": None}
