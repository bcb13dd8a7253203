"""What a file holds, kept on disk: first as it was read, then as it may be stored."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from learnings.lessons import versions
from learnings.models import Event, Lesson
from reviews.models import Draft, DraftStep
from selfimprove.core import limits
from selfimprove.core.text import without_event_secrets
from selfimprove.formats import patch, skill
from selfimprove.formats.exports import full
from selfimprove.formats.exports.disk_list import DiskList
from selfimprove.inputs import fields, redaction
from selfimprove.projects.errors import Invalid
from selfimprove.transfer.full.checking import Checker
from selfimprove.transfer.full.tables import SETTINGS, TABLES, Table
from selfimprove.transfer.full.upgrading import upgrade_row


@dataclass(frozen=True)
class Raw:
    head: dict[str, Any]
    tables: dict[str, DiskList]

    def rows(self, table: Table) -> Iterator[Any]:
        """Give a table's rows under today's column names, whichever version wrote them."""
        for row in self.tables[table.name]:
            yield upgrade_row(table.name, row, self.head["version"])


@dataclass(frozen=True)
class Checked:
    exporter: str
    settings: dict[str, Any]
    names: set[str]
    tables: dict[str, DiskList]
    notes: list[str]


@contextmanager
def read(file: IO[bytes], limit: int | None) -> Iterator[Raw]:
    """Read a full export's head, and spool its rows to disk unchecked."""
    with _spools() as tables:
        unknown = None
        try:
            reader = full.Reader(file, limit)
            for name, row in reader:
                if name in tables:
                    tables[name].append(row)
                else:
                    unknown = name  # not refused yet: the file may go on to say that it is newer
        except full.Unreadable as error:
            raise Invalid(str(error)) from error
        if unknown is not None:
            name = redaction.clean(unknown, limits.TAG_LENGTH)
            raise Invalid(f"No export of this version has a table named {name}.")
        yield Raw(reader.head, tables)


@contextmanager
def check(raw: Raw) -> Iterator[Checked]:
    """Validate and redact every row, and yield the result, spooled on disk."""
    checker = Checker()
    version = raw.head["version"]
    settings = upgrade_row(SETTINGS.name, raw.head.get("settings"), version)
    head = _valid(_head(checker), raw.head | {"settings": settings}, "The head")
    with _spools() as tables:
        notes: list[str] = []
        for table in (table for table in TABLES if raw.tables[table.name]):
            shape = checker.row(table)
            for number, row in enumerate(raw.rows(table), 1):
                valid = _valid(shape, _prepared(table, row), f"Row {number} of {table.name}")
                _complete(table, valid, row, notes)
                tables[table.name].append(valid)
        yield Checked(head["exported_by"], head["settings"], checker.names, tables, notes)


def _head(checker: Checker) -> type[BaseModel]:
    """Build the pydantic model for an export's head."""
    return create_model(
        "Head",
        __config__=ConfigDict(extra="ignore"),
        exported_by=(checker.person, ...),
        settings=(checker.row(SETTINGS, numbered=False), ...),
    )


def _valid(shape: type[BaseModel], row: object, place: str) -> dict[str, Any]:
    """Validate a row, or refuse the file and say where it is wrong."""
    try:
        return shape.model_validate(row).model_dump(mode="json")
    except ValidationError as error:
        reason = redaction.clean(fields.explain(error), limits.TROUBLE_LENGTH)  # it quotes names
        raise Invalid(f"{place} is not valid: {reason.rstrip('.')}.") from error


def _prepared(table: Table, row: Any) -> Any:
    """Remove the secrets that an event's command and output give away in each other."""
    match row:
        case {"command": str(command), "output": str(output)} if table.model is Event:
            return row | without_event_secrets(command, output)
    return row


def _complete(table: Table, row: dict[str, Any], raw: dict[str, Any], notes: list[str]) -> None:
    """Fill in what a checked row still needs, and withdraw a draft that is not valid."""
    if table.model is Lesson:
        row["text_hash"] = versions.text_hash(row["text"])
    if table.model in (Draft, DraftStep) and _is_patch(raw["content"]):
        row["content"] = raw["content"]  # cleaning would change its line ends
    is_live = table.model is Draft and row["status"] in (Draft.Status.DRAFT, Draft.Status.APPROVED)
    if is_live and not _passes_gate(row, raw["content"]):
        row["status"] = Draft.Status.WITHDRAWN
        notes.append(f"The {row['kind']} {row['name']} is not valid, so it is withdrawn.")


def _passes_gate(draft: dict[str, Any], content: str) -> bool:
    """Say whether a draft's content is valid for its kind."""
    if draft["kind"] == Draft.Kind.PATCH:
        return bool(draft["cycle"]) and _is_patch(content)
    if draft["kind"] != Draft.Kind.SKILL:
        return True
    try:
        return skill.loads(draft["content"]).name == str(draft["name"])
    except skill.InvalidSkill:
        return False


def _is_patch(text: str) -> bool:
    """Whether this is a patch with no secret, and nothing that a reader cannot see."""
    try:
        return text.startswith("diff ") and bool(patch.loads(text, redaction.clean))
    except patch.InvalidPatch:
        return False


@contextmanager
def _spools() -> Iterator[dict[str, DiskList]]:
    """Open a list on disk for each table."""
    with ExitStack() as stack:
        yield {table.name: stack.enter_context(closing(DiskList())) for table in TABLES}
