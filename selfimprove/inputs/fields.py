"""Field types for incoming data. Each redacts its text and holds it to its limit."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from selfimprove.core import limits, own_text, repos
from selfimprove.core.text import scrub
from selfimprove.inputs import redaction


def redacted(limit: int) -> BeforeValidator:
    """Build a validator that redacts a string and cuts it to the limit."""

    def clean(value: object) -> object:
        # Before pydantic looks at it, since pydantic refuses lone surrogates.
        return redaction.clean(value, limit).strip() if isinstance(value, str) else value

    return BeforeValidator(clean)


def _without_own_text(value: object) -> object:
    """Remove the blocks that selfimprove itself showed to the agent."""
    return own_text.strip(value) if isinstance(value, str) else value


def _identifier(value: object) -> object:
    """Hash an id that cannot be stored as it is, so that two such ids still differ."""
    if isinstance(value, int) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str) or redaction.clean_name(value, limits.NAME_LENGTH) == value:
        return value
    return "sha256:" + hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()


def _repo(value: object) -> object:
    """Normalise and redact a repo's name."""
    if not isinstance(value, str):
        return value
    remote = repos.normalise(scrub(value[: limits.TEXT_LENGTH]))
    return redaction.clean_name(remote, limits.PATH_LENGTH)


def _whole_lesson(value: object) -> object:
    """Redact a lesson, and refuse one that is too long rather than cut it."""
    if not isinstance(value, str):
        return value
    if (length := len(value.replace("\r\n", "\n").strip())) > limits.LESSON_LENGTH:
        raise ValueError(
            f"a lesson holds {limits.LESSON_LENGTH:,} characters at most, and this has {length:,}"
        )
    return redaction.clean(value, 2 * limits.LESSON_LENGTH).strip()  # redaction can lengthen it


def _split_tags(value: object) -> object:
    # Redacted while it is whole: a comma may stand inside a secret.
    if isinstance(value, str):
        return redaction.clean(value, limits.TEXT_LENGTH).split(",")
    return value


def _distinct_tags(tags: list[str]) -> list[str]:
    distinct = list({tag.casefold(): tag for tag in tags if tag}.values())
    if len(distinct) > limits.TAGS:
        raise ValueError(f"a learning has {limits.TAGS} tags at most")
    return distinct


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year must be 1970 or later")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


_zone_names = cache(available_timezones)


def _known_zone(name: object) -> object:
    if not (isinstance(name, str) and name in _zone_names()):
        raise ValueError("use a time zone's name, such as Europe/Berlin")
    return name


Id = Annotated[str, BeforeValidator(_identifier)]
Name = Annotated[str, redacted(limits.NAME_LENGTH)]
Title = Annotated[str, redacted(limits.TITLE_LENGTH)]
Text = Annotated[str, redacted(limits.TEXT_LENGTH)]
Command = Annotated[str, redacted(limits.COMMAND_LENGTH)]
Output = Annotated[str, redacted(limits.OUTPUT_LENGTH), BeforeValidator(_without_own_text)]
Repo = Annotated[str, BeforeValidator(_repo)]
LessonText = Annotated[str, BeforeValidator(_whole_lesson)]
Tags = Annotated[
    list[Annotated[str, redacted(limits.TAG_LENGTH)]],
    Field(max_length=limits.LIST_ITEMS),  # before blanks and repeats are dropped
    BeforeValidator(_split_tags),
    AfterValidator(_distinct_tags),
]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Zone = Annotated[ZoneInfo, BeforeValidator(_known_zone)]
Number = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class Incoming(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


def explain(error: ValidationError) -> str:
    """Say what is wrong, without quoting the input, which may hold a secret."""
    return summarise([(problem["loc"], problem["msg"]) for problem in error.errors()])


def summarise(problems: Sequence[tuple[Sequence[str | int], str]]) -> str:
    """Join the first few problems, each a field's path and a message, into one short line."""
    named = [
        f"{'.'.join(map(str, path)) or 'value'}: {message}"[: limits.PROBLEM_LENGTH]
        for path, message in problems[: limits.PROBLEMS]
    ]
    more = len(problems) - len(named)
    return "; ".join([*named, f"and {more:,} more"] if more else named)
