"""An entry as it arrives. Building one redacts it."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from learnings.ingest.schemas import Details
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status
from selfimprove.crons.models import TempJob
from selfimprove.inputs import redaction
from selfimprove.inputs.fields import Id, Incoming, Name, Text, Title
from selfimprove.memory.schemas import Fact

_ROOM = {
    "lesson": limits.LESSON_LENGTH,
    **dict.fromkeys(("context", "issue", "cause", "correction"), limits.TEXT_LENGTH),
}


def _redacted_with_its_name(extra: object) -> object:
    """Redact a field with its name: "Password" may be all that gives its value away."""
    match extra:
        case [str(name), str(text)]:
            label = f"{name}: "
            whole = redaction.clean(label + text, len(label) + limits.EXTRA_LENGTH)
            is_intact = whole.startswith(label)
            return name, whole[len(label) :] if is_intact else redaction.clean(
                text, limits.EXTRA_LENGTH
            )
    return extra


def _path(path: object) -> object:
    return redaction.clean(path, limits.PATH_LENGTH) if isinstance(path, str) else path


def _in_range(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year must be 1970 or later")
    return moment.astimezone(UTC) if moment.tzinfo else moment


When = Annotated[datetime, AfterValidator(_in_range)]


class Placed(Incoming):
    path: Annotated[str, BeforeValidator(_path)]
    line: int = Field(0, ge=0, lt=2**31)
    source_id: Id = Field("", description="What its file calls it, which need not be unique.")

    @property
    def key(self) -> str:
        """A hash of what the entry says, wherever it stands and however its file was saved."""
        said = self.model_dump(mode="json", exclude={"path", "line"})
        return _hash(said | {"extras": sorted(said.get("extras", []), key=_hash)})

    @property
    def identity(self) -> str:
        return self.key

    def set_zone(self, zone: ZoneInfo) -> None:
        """Put times with no zone in this one. Take the hashes first: the zone can change."""
        for name, value in self:
            if isinstance(value, datetime):
                setattr(self, name, value.replace(tzinfo=value.tzinfo or zone).astimezone(UTC))


class NoteIn(Placed, Details):
    kind: Literal["note"]
    slug: Name = Field("", description="Only from this product's own exports.")
    status: Status | None = None
    count: int = Field(1, ge=1, le=10**9)
    first_seen: When | None = None
    last_seen: When | None = None
    extras: list[Annotated[tuple[Title, str], BeforeValidator(_redacted_with_its_name)]] = Field(
        [],
        max_length=limits.EXTRAS,
        description="Fields and sections that have no place of their own.",
    )

    @model_validator(mode="before")
    @classmethod
    def _keep_what_overflows(cls, fields: Any) -> Any:
        """Keep a text that is too long for its field as an extra. A lesson is never cut."""
        if not isinstance(fields, dict) or not isinstance(fields.get("extras", []), list):
            return fields
        fields = fields | {"extras": list(fields.get("extras", []))}
        for name, room in _ROOM.items():
            if isinstance(text := fields.get(name), str) and len(text) > room:
                fields["extras"].append((f"The whole {name}", text))
                fields[name] = "" if name == "lesson" else text
        if isinstance(tags := fields.get("tags"), list) and len(tags) > limits.TAGS:
            fields["extras"].append(("More tags", ", ".join(map(str, tags[limits.TAGS :]))))
            fields["tags"] = tags[: limits.TAGS]
        return fields

    @property
    def lost_its_lesson(self) -> bool:
        """Say whether the lesson was too long, and was kept as an extra instead."""
        return not self.lesson and any(name == "The whole lesson" for name, _ in self.extras)

    @property
    def identity(self) -> str:
        """Return a hash that stays the same when the note gains a status, count or section."""
        return self._identity("" if self.lesson == self.correction else self.lesson)

    @property
    def identity_before_its_lesson(self) -> str:
        return self._identity("")

    def _identity(self, own_lesson: str) -> str:
        """Hash the note's id or date, its title and its account, with this lesson."""
        when = "" if self.source_id else str(self.first_seen)
        return _hash([self.source_id, when, self.title, self.context, self.issue, own_lesson])


class FactIn(Placed, Fact):
    kind: Literal["fact"]
    updated: When | None = None


class JobIn(Placed):
    kind: Literal["job"]
    purpose: Title = Field(min_length=1)
    due_at: When
    message: Text = ""
    action: TempJob.Action = TempJob.Action.REMINDER
    status: TempJob.Status = TempJob.Status.ACTIVE


EntryIn = Annotated[NoteIn | FactIn | JobIn, Field(discriminator="kind")]
ENTRY: TypeAdapter[EntryIn] = TypeAdapter(EntryIn)


def _hash(value: object) -> str:
    """Hash a value, ignoring letter case and spacing."""
    words = json.dumps(value, ensure_ascii=False).replace("\\n", " ").casefold().split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
