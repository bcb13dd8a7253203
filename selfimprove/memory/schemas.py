"""The way in for memory. Building one of these redacts it, and never cuts it."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from selfimprove.core import limits
from selfimprove.core.facts import TAGS
from selfimprove.core.vocabulary import Category, MemoryTag, Trigger
from selfimprove.inputs import redaction
from selfimprove.inputs.fields import Id, Incoming, Moment, Repo
from selfimprove.projects.errors import Invalid

# A category's usual tag is the first that is listed with it.
_CATEGORIES = {
    MemoryTag.BOND: Category.BOND,
    MemoryTag.EMBODIMENT: Category.BOND,
    MemoryTag.RULE: Category.RULES,
    MemoryTag.RED_TEAM: Category.RULES,
    MemoryTag.PROJECT: Category.PROJECTS,
    MemoryTag.BEHAVIOR: Category.BEHAVIORS,
    MemoryTag.FINANCE: Category.FINANCE,
    MemoryTag.RESEARCH: Category.RESEARCH,
}


def too_long(text: str) -> str:
    """Word the complaint about a text that is too long for an entry."""
    return (
        f"a memory entry holds {limits.MEMORY_LENGTH} characters at most, and this has {len(text)}"
    )


def require_fit(text: str, why: str = "") -> None:
    """Refuse a text that is too long for a memory entry."""
    if len(text) > limits.MEMORY_LENGTH:
        parts = [f"{too_long(text).capitalize()}.", why, "Shorten it, or split it."]
        raise Invalid(" ".join(filter(None, parts)))


def _whole(value: object) -> object:
    """Redact a text without cutting it, and refuse one that is empty or far too long."""
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise ValueError("a memory entry needs some text")
    if len(value) > limits.TEXT_LENGTH:  # too long even to be compressed
        raise ValueError(too_long(value))
    return redaction.clean(value, 3 * limits.TEXT_LENGTH).strip()  # redaction can lengthen it


def _in_any_case(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _as_title(word: object) -> object:
    return word.strip().replace("-", " ").title() if isinstance(word, str) else word


FactText = Annotated[str, BeforeValidator(_whole), Field(min_length=1)]
AnyCategory = Annotated[Category, BeforeValidator(_in_any_case)]
AnyTag = Annotated[MemoryTag, BeforeValidator(_as_title)]


class Fact(Incoming):
    """Of the category and the tag, either follows from the other."""

    text: FactText
    category: AnyCategory = Category.PROJECTS
    tag: AnyTag = MemoryTag.PROJECT
    repo: Repo = Field("", description="Empty: it applies everywhere.")
    private: bool = Field(False, description="For this person and their agents alone.")

    @model_validator(mode="after")
    def _file(self) -> Self:
        """Fill in the tag from the category, or the category from the tag."""
        if "tag" not in self.model_fields_set:
            self.tag = next(tag for tag, usual in _CATEGORIES.items() if usual is self.category)
        elif "category" not in self.model_fields_set:
            self.category = _CATEGORIES[self.tag]
        return self


class Wording(Incoming):
    """An edit changes only the fields that it names."""

    text: FactText | None = None
    category: AnyCategory | None = None
    tag: AnyTag | None = None
    repo: Repo | None = None

    @classmethod
    def of(cls, given: "Fact | Wording") -> "Wording":
        return cls.model_construct(**given.model_dump(include=set(cls.model_fields)))


class ExtractedFact(Incoming):
    """What a person said in passing, as their own machine picked it out."""

    text: FactText
    trigger: Trigger
    session: Id = ""
    repo: Repo = ""
    occurred_at: Moment | None = None

    @field_validator("text")
    @classmethod
    def _fits(cls, text: Any) -> Any:
        if len(text) > limits.MEMORY_LENGTH:
            raise ValueError(too_long(text))
        return text

    def filed(self) -> Fact:
        """Convert it to a private fact, tagged by its trigger."""
        return Fact(text=self.text, tag=TAGS[self.trigger], repo=self.repo, private=True)
