"""What both questions share: strict JSON schemas, and a guard as a model writes it."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

Shape = dict[str, Any]

TEXT: Shape = {"type": "string"}
NUMBER: Shape = {"type": "integer"}

_GUARD_FIELDS = {
    "command": "a shell command's program and subcommand, then words that it must have, in any "
    "order; a word may be a glob. `npm install`, `git add reports/*`. A push is read by where it "
    "goes, so `git push main` is any push to main",
    "edits": "a file that an edit writes, as in .gitignore from the repo's top: `src/generated/**`",
    "writes": "words in the text that an edit writes",
    "staged": "a file in a commit, as in .gitignore",
    "message": "words in the message of a commit or a pull request",
    "tool": "the name of an MCP tool",
    "branch": "only while this branch is checked out",
    "without": "only if the command lacks this word",
    "unless_ran": "only if this command has not succeeded since the last edit",
    "companion": "with `edits`: a file that has to change too before the turn ends",
}
GUARD_INSTRUCTIONS = """\
A guard stops a tool call before it runs and shows the agent the text. It is a list of \
conditions that must all hold; a field given twice holds if either value does. The fields:
""" + "\n".join(f"- {name}: {meaning}" for name, meaning in _GUARD_FIELDS.items())


def record(**fields: Shape) -> Shape:
    """Describe an object. Strict providers want every field required, and no others allowed."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def list_of(item: Shape) -> Shape:
    return {"type": "array", "items": item}


def one_of(words: Iterable[str]) -> Shape:
    return {"type": "string", "enum": [str(word) for word in words]}


GUARD = list_of(record(field=one_of(_GUARD_FIELDS), value=TEXT))


class Condition(BaseModel):
    field: str
    value: str


def _as_conditions(written: object) -> object:
    """Take `{"command": "x"}` too, as models write it where no server enforces the schema."""
    conditions: list[object] = []
    for item in written if isinstance(written, list) else [written or {}]:
        if isinstance(item, dict) and "field" not in item:
            conditions += [{"field": name, "value": value} for name, value in item.items()]
        else:
            conditions.append(item)
    return conditions


def _or_none(written: object, validate: ValidatorFunctionWrapHandler) -> object:
    """A guard that cannot be read spoils no lesson."""
    try:
        return validate(_as_conditions(written))
    except ValidationError:
        return []


Conditions = Annotated[list[Condition], WrapValidator(_or_none)]


def guard_fields(conditions: list[Condition]) -> dict[str, str]:
    """Turn a model's conditions into a guard's fields, which are not yet validated.

    One that was not offered voids the guard, since without it the guard would match more.
    """
    values: dict[str, list[str]] = {}
    for condition in conditions:
        if condition.value.strip():
            values.setdefault(condition.field, []).append(condition.value.strip())
    if not values.keys() <= _GUARD_FIELDS.keys():
        return {}
    return {name: "\n".join(lines) for name, lines in values.items()}
