"""The shapes that several endpoints share."""

from datetime import datetime
from typing import Annotated, Any, TypeVar

from ninja import Field, Schema
from pydantic import GetPydanticSchema
from pydantic_core.core_schema import enum_schema

from learnings.lessons import proof
from learnings.models import Learning
from selfimprove.core.vocabulary import ErrorType, LearningType, Severity, Status, Trust
from selfimprove.projects import links

Item = TypeVar("Item")
# Choices that OpenAPI lists in place. It has one component for a class name, and many are `Kind`.
Inline = Annotated[
    Item, GetPydanticSchema(lambda choices, _: enum_schema(choices, list(choices), sub_type="str"))
]


class LessonOut(Schema):
    text: str
    trust: Trust
    version: int
    source: str = Field(description="person, agent, catalogue, recovery or model.")
    subjects: list[str] = Field(description="Empty: any subject.")
    repos: list[str] = Field(description="Empty: everywhere.")


class LearningOut(Schema):
    id: int
    slug: str
    title: str
    type: LearningType
    status: Status
    count: int
    lesson: LessonOut | None
    severity: Severity
    error_type: ErrorType | None
    area: str
    tags: list[str]
    task_slug: str
    context: str
    issue: str
    cause: str
    correction: str
    promoted_to: str
    archived_at: datetime | None = Field(description="If set, its lesson is not served.")
    first_seen: datetime
    last_seen: datetime
    url: str

    @staticmethod
    def resolve_error_type(learning: Learning) -> str | None:
        return learning.error_type or None

    @staticmethod
    def resolve_tags(learning: Learning) -> list[str]:
        return [tag.name for tag in learning.tags.all()]

    @staticmethod
    def resolve_url(learning: Learning, context: dict[str, Any]) -> str:
        return links.absolute(learning.get_absolute_url(), context["request"])


class Deliveries(Schema):
    sessions: int = Field(
        description="Sessions in which the lesson was shown, in its present words."
    )
    repeated: int = Field(description="Those of them in which the failure was repeated anyway.")
    missed: int = Field(description="Sessions that had the failure, and were never shown it.")
    helpful: int
    harmful: int


class LearningDetail(LearningOut):
    deliveries: Deliveries
    measured: bool = Field(description="False: a breach of its lesson would not have been seen.")

    @staticmethod
    def resolve_measured(learning: Learning) -> bool:
        return proof.of(learning).measured

    @staticmethod
    def resolve_deliveries(learning: Learning) -> proof.Record:
        return proof.of(learning)
