"""A file's rows are untrusted: each is held to its column's type and limit, and is redacted."""

import hashlib
from datetime import date, time
from functools import lru_cache, partial
from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.db import models
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model

from learnings.guards.schemas import InvalidField, Matching
from learnings.ingest.schemas import Recovery
from selfimprove.core import limits, timer
from selfimprove.formats import skill
from selfimprove.inputs import redaction
from selfimprove.inputs.fields import Id, Moment, Number, Repo
from selfimprove.transfer.full import people
from selfimprove.transfer.full.tables import PEOPLE, Column, Table

# For a column with no limit of its own. The longest that the product writes is a redacted draft.
FREE_TEXT_LENGTH = 2 * limits.DRAFT_LENGTH + 1
_REMEMBERED_TEXTS = 1_000

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")]
Reference = Annotated[int, Field(strict=True, ge=1, lt=2**63)]


def _slug(slug: str) -> str:
    """Redact a slug so that it stays a slug, and differs from the others."""
    if redaction.clean(slug, len(slug)) == slug:
        return slug
    return f"redacted-{hashlib.sha256(slug.encode()).hexdigest()[:12]}"


def _by_validators(column: Column, value: object) -> object:
    """Check a value with its column's own validators."""
    try:
        column.run_validators(value)
    except ValidationError as error:
        raise ValueError(error.messages[0]) from error
    return value


def _active_hours(hours: str) -> str:
    try:
        if hours:
            timer.ActiveHours.parse(hours)
    except ValueError:  # which quotes them
        raise ValueError("write active hours like 08:00-22:00 Europe/Berlin") from None
    return hours


def _guard_fields(fields: dict[str, str]) -> dict[str, str]:
    try:
        return Matching.model_validate(fields).checked()
    except InvalidField as error:
        raise ValueError(str(error)) from None


def _wall_clock(moment: time) -> time:
    """Drop a time's zone."""
    return moment.replace(tzinfo=None)


# The columns that the product holds to more than their models say: a type, or a length.
_RULES: dict[str, Any] = {
    "Project.time_zone": Annotated[str, Field(min_length=1)],
    "GroupKey.key_hash": Hash,
    "Event.context": Id,
    "Event.command": limits.COMMAND_LENGTH,
    "Event.output": limits.OUTPUT_LENGTH,
    "Event.text": limits.TEXT_LENGTH,
    "Event.recovery": Recovery,
    "Lesson.text": 2 * limits.LESSON_LENGTH,
    "Lesson.score": Annotated[float, Field(ge=-1, le=1)],
    "Delivery.context": Id,
    "Delivery.key_hash": Hash,
    "Guard.key": Id,
    "Guard.fields": Annotated[dict[str, str], AfterValidator(_guard_fields)],
    "Guard.text": 2 * limits.LESSON_LENGTH,
    "Cycle.base": Hash,
    "Cycle.symptom": Hash,
    "Draft.name": Annotated[
        str,
        Field(pattern=f"^{skill.NAME.pattern}$", max_length=skill.NAME_LENGTH),
        AfterValidator(_slug),
    ],
    "Draft.repos": Annotated[list[Repo], Field(max_length=limits.PAGE_ITEMS)],
    "Memory.text": limits.MEMORY_LENGTH,
    "MemoryVersion.text": limits.MEMORY_LENGTH,
    "Extraction.fact_hash": Hash,
    "Heartbeat.active_hours": Annotated[str, Field(max_length=100), AfterValidator(_active_hours)],
    "Heartbeat.threshold_minutes": Annotated[int, Field(ge=0, le=timer.THRESHOLD_MINUTES_MAX)],
    "Origin.key": Hash,
    "Origin.identity": Hash,
}
# Columns of any table that may look random without being a secret.
_RULES_BY_NAME: dict[str, Any] = {
    "uid": Annotated[Id, Field(min_length=1)],
    "repo": Repo,
    **dict.fromkeys(("call_id", "session", "agent", "machine", "source_id"), Id),
}
# The ranges are PostgreSQL's, which are the narrower.
_TYPES: dict[type, Any] = {
    models.BooleanField: bool,
    models.DateTimeField: Moment,
    models.TimeField: Annotated[time, AfterValidator(_wall_clock)],
    models.PositiveSmallIntegerField: Annotated[int, Field(ge=0, lt=2**15)],
    models.PositiveIntegerField: Annotated[int, Field(ge=0, lt=2**31)],
    models.PositiveBigIntegerField: Annotated[int, Field(ge=0, lt=2**63)],
    models.IntegerField: Annotated[int, Field(ge=-(2**31), lt=2**31)],
    models.BigIntegerField: Number,
    models.FloatField: Annotated[float, Field(allow_inf_nan=False)],
    models.DateField: date,
}


class Checker:
    """Makes the model that a table's rows have to fit. It notes the people that they name."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.person: Any = Annotated[self._text(people.NAME_LENGTH), Field(min_length=1)]
        self._clean = lru_cache(_REMEMBERED_TEXTS)(redaction.clean)  # tools, repos and notes recur

    def row(self, table: Table, *, numbered: bool = True) -> type[BaseModel]:
        """Build the pydantic model for a table's rows. A column left out gets its default."""
        fields: dict[str, Any] = {"id": (Reference, ...)} if numbered else {}
        for column in table.columns:
            kind = self._type(column)
            if "validators" in column.deconstruct()[3]:
                kind = Annotated[kind, AfterValidator(partial(_by_validators, column))]
            is_optional = column.null or column.blank or column.has_default()
            default = Field(default_factory=column.get_default) if is_optional else ...
            fields[column.name] = (kind | None if column.null else kind, default)
        for link in table.links:
            fields[link.name] = (list[self._type(link)], [])  # type: ignore[misc]
        return create_model(table.name, __config__=ConfigDict(extra="forbid"), **fields)

    def _type(self, column: Column) -> Any:
        """Return the pydantic type that checks one column."""
        rule = _RULES.get(f"{column.model.__name__}.{column.name}", _RULES_BY_NAME.get(column.name))
        if column.related_model in PEOPLE:
            return Annotated[self.person, AfterValidator(self._noted)]
        if column.related_model:
            return Reference
        if rule is not None:
            return self._text(rule) if isinstance(rule, int) else rule
        if column.choices:
            words = [str(word) for word, _ in column.flatchoices]
            return Literal[tuple([*words, ""] if column.blank else words)]
        if isinstance(column, models.SlugField):
            shape = Field(pattern=r"^[-a-zA-Z0-9_]+$", max_length=column.max_length)
            return Annotated[str, shape, AfterValidator(_slug)]
        if isinstance(column, models.CharField | models.TextField):
            return self._text(column.max_length or FREE_TEXT_LENGTH)
        if type(column) not in _TYPES:
            raise TypeError(f"{column} needs a line in _RULES, to say what it may hold.")
        return _TYPES[type(column)]

    def _text(self, limit: int) -> Any:
        """Build the type that redacts a text column and checks its length.

        Unlike new text, it is neither cut nor trimmed: it has been stored before.
        """

        def clean(value: object) -> object:
            if not isinstance(value, str):
                return value
            if len(value) > limit:
                raise ValueError(f"it holds {limit:,} characters at most")
            return self._clean(value, limit)

        return Annotated[str, BeforeValidator(clean)]

    def _noted(self, name: str) -> str:
        """Remember that the file names this person, and return the name."""
        self.names.add(name)
        return name
