"""The shapes of an incoming event and report. Building one redacts it."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from selfimprove.core import limits
from selfimprove.core.text import without_event_secrets
from selfimprove.core.vocabulary import ErrorType, LearningType, Severity
from selfimprove.inputs.fields import (
    Command,
    Id,
    Incoming,
    LessonText,
    Moment,
    Name,
    Number,
    Output,
    Repo,
    Tags,
    Text,
    Title,
    _without_own_text,
    redacted,
)


class Step(Incoming):
    """A call between a failure and its recovery. A bare string is a command."""

    tool: Name = ""
    command: Annotated[str, redacted(limits.STEP_LENGTH)] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_command(cls, step: Any) -> Any:
        """Accept a bare command as a step."""
        return {"command": step} if isinstance(step, str) else step


def _last_steps(steps: object) -> object:
    """Keep only the last steps of a long recovery."""
    return steps[-limits.RECOVERY_STEPS :] if isinstance(steps, list) else steps


def _time_lost(seconds: int) -> int:
    """Cap the seconds that a recovery took."""
    return min(seconds, limits.RECOVERY_SECONDS)


class Recovery(Incoming):
    """The call that worked after a failure."""

    call_id: Id = ""
    tool: Name = ""
    command: Command = ""
    steps: Annotated[list[Step], BeforeValidator(_last_steps)] = []
    seconds: Annotated[int, Field(ge=0), AfterValidator(_time_lost)] = Field(
        0, description="From the failed call to this one.", exclude_if=lambda seconds: not seconds
    )


class Source(Incoming):
    path: Annotated[str, redacted(limits.PATH_LENGTH)] = ""
    line: Number | None = None


class Failure(Incoming):
    tool: Name = ""
    command: Command = ""
    output: Output = ""

    @model_validator(mode="before")
    @classmethod
    def _without_echoes(cls, fields: Any) -> Any:
        """Remove the command's secrets, also where its output repeats them."""
        match fields:
            case {"command": str(command), "output": str(output)}:
                return fields | without_event_secrets(command, output)
        return fields


class EventIn(Failure):
    """One occurrence. Sending it again is harmless, and may add its recovery."""

    id: Annotated[Id, Field(min_length=1)]
    type: LearningType
    severity: Severity | None = None
    exit_code: Number | None = None
    text: Annotated[Text, BeforeValidator(_without_own_text)] = ""
    runtime: Name = ""
    agent: Id = ""
    session: Id = ""
    repo: Repo = ""
    occurred_at: Moment | None = None
    context: Id = Field("", description="A subagent's id. Empty: the session's main agent.")
    chosen_at: Moment | None = Field(
        None, description="When the agent chose the call. By default, `occurred_at`."
    )
    awaits_scan: bool = Field(
        False, description="A replay will bring `chosen_at`. Until then this is no repeat."
    )
    call_id: Id = ""
    source: Source = Field(default_factory=Source)
    recovery: Recovery | None = None
    fact: Text = Field("", description="What a correction adds to memory, if its person keeps it.")


class Details(Incoming):
    """What can be said about a learning. An edit changes only the fields that it names."""

    type: LearningType = LearningType.ERROR
    title: Title = ""
    context: Text = ""
    issue: Text = ""
    cause: Text = ""
    correction: Text = ""
    lesson: LessonText = ""
    severity: Severity = Severity.MEDIUM
    error_type: Annotated[ErrorType | None, BeforeValidator(lambda word: word or None)] = None
    area: Name = ""
    tags: Tags = []
    task_slug: Name = ""
    repo: Repo = ""


class Report(Details):
    """A learning that somebody writes down on purpose."""

    type: LearningType = Field()
    context: Text = Field(min_length=1)
    session: Id = ""
