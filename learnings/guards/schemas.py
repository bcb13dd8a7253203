"""The shapes of an incoming guard, its test and its records. Building one redacts it."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, create_model, model_validator

from learnings.ingest.schemas import EventIn
from selfimprove.core import limits
from selfimprove.core.guards import fields as guard_fields
from selfimprove.core.guards import validation
from selfimprove.core.redaction import MARK
from selfimprove.core.vocabulary import LearningType
from selfimprove.inputs import redaction
from selfimprove.inputs.fields import Id, Incoming, LessonText, Moment, Repo
from selfimprove.projects.errors import Invalid

# What a guard matches. Its action is kept apart, since trust depends on it.
CONDITIONS = tuple(name for name in guard_fields.NAMES if name != "action")

Count = Annotated[int, Field(ge=0, lt=2**31)]
RowId = Annotated[int, Field(strict=True, ge=1, lt=2**63)]


class InvalidField(Invalid):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(reason)
        self.field = field


def _condition(value: object) -> object:
    """Redact a guard's condition whole.

    A list is taken as one alternative to a line.
    """
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        return value
    if len(value) > limits.TEXT_LENGTH:
        raise ValueError(f"it holds {limits.TEXT_LENGTH:,} characters at most")
    return redaction.clean(value, 2 * limits.TEXT_LENGTH).strip()


Condition = Annotated[str, BeforeValidator(_condition)]


def _with_conditions(model: str, base: type[BaseModel], kind: Any) -> Any:
    """Build a pydantic model that adds a field for each guard condition to `base`."""
    described: dict[str, Any] = {
        name: (kind, Field("", description=guard_fields.LABELS[name][1])) for name in CONDITIONS
    }
    return create_model(model, __base__=base, **described)


if TYPE_CHECKING:
    Conditions = Incoming
    GuardFields = BaseModel
else:
    Conditions = _with_conditions("Conditions", Incoming, Condition)
    GuardFields = _with_conditions("GuardFields", BaseModel, str)  # on the way out


class Matching(Conditions):
    @property
    def fields(self) -> dict[str, str]:
        """Return the guard's conditions as they are stored.

        Raises `InvalidField` if that makes no sound guard.
        """
        for name in CONDITIONS:
            if MARK in getattr(self, name):
                raise InvalidField(name, f"`{name}` holds a secret. Put `*` in its place.")
        return self.checked()

    def checked(self) -> dict[str, str]:
        """Validate the conditions, whether or not part of them was redacted."""
        given = {name: value for name in CONDITIONS if (value := getattr(self, name))}
        try:
            checked = validation.validate(given).as_dict()
        except validation.InvalidGuard as error:
            raise InvalidField(error.field, str(error)) from error
        return {name: checked[name] for name in CONDITIONS if checked.get(name)}

    @property
    def has_fields(self) -> bool:
        """Say whether any condition was given."""
        return any(getattr(self, name) for name in CONDITIONS)


class GuardIn(Matching):
    lesson: LessonText = Field("", description="The reason that the agent is given.")
    action: Literal["remind", "block"] = "remind"
    repo: Repo = Field("", description="None means everywhere.")
    learning: RowId | None = Field(None, description="The learning to add it to, if there is one.")

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_condition(cls, fields: Any) -> Any:
        """Refuse a field that is not known.

        Ignoring one would make the guard stop more than its author meant.
        """
        if isinstance(fields, dict) and (unknown := fields.keys() - cls.model_fields):
            shown = redaction.clean(", ".join(sorted(map(str, unknown))), limits.NAME_LENGTH)
            raise ValueError(f"a guard has no field {shown}. It has {', '.join(cls.model_fields)}")
        return fields


class HistoryIn(Incoming):
    """What a guard matched in the transcripts on one machine."""

    machine: Id = ""
    calls: Count
    failures: Count
    good: Count


class TestedGuard(Matching):
    """A guard that the reviewer wrote, with its test on the person's history."""

    history: HistoryIn


class LearnedGuard(Matching):
    """A guard that a machine learned. Once it is stored, its key is enough to update it."""

    key: Annotated[Id, Field(min_length=1)]
    lesson: LessonText = ""
    repo: Repo = ""
    event: EventIn | None = Field(None, description="A failure that it was learned from.")
    history: HistoryIn | None = None
    retired: bool = Field(False, description="The call that it warned about has worked.")

    @model_validator(mode="after")
    def _learned_from_a_failure(self) -> "LearnedGuard":
        if self.event and self.event.type != LearningType.ERROR:
            raise ValueError("a guard is learned from an event of the type `error`")
        return self


class RecordIn(Incoming):
    """Sending it again is harmless, and may add its outcome."""

    id: Annotated[Id, Field(min_length=1)]
    guard: RowId | Id = Field(description="Its id, or the key of a learned one.")
    kind: Literal["stop", "override", "allow"]
    outcome: Literal["worked", "failed", ""] = ""
    session: Id = ""
    context: Id = Field("", description="A subagent's id, if it was one.")
    call_id: Id = ""
    occurred_at: Moment | None = None
