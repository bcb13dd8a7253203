"""The shape of what the reviewer found. Building one redacts it."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from learnings.guards.schemas import TestedGuard
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trigger
from selfimprove.inputs.fields import Id, Incoming, Moment, Name, Repo, redacted

Sentence = Annotated[
    str,
    Field(min_length=1),
    redacted(limits.MEMORY_LENGTH),
    AfterValidator(lambda text: " ".join(text.split())),  # a second line could pass for a rule
]


class QuotationIn(Incoming):
    id: Annotated[Id, Field(min_length=1)]
    words: Sentence
    runtime: Name = ""
    session: Id = ""
    said_at: Moment


class FindingIn(Incoming):
    kind: Trigger = Trigger.RULE
    text: Sentence
    stated: bool = Field(False, description="The person said so. Otherwise it was inferred.")
    repo: Repo = Field("", description="Where it was said.")
    everywhere: bool = False
    repeats: Name = Field("", description="Such as `rule 3`, `learning 4` or `memory 5`.")
    replaces: Name = ""
    unfounded: Name = Field("", description="A command in it that the person's words lack.")
    quotations: list[QuotationIn] = Field(min_length=1, max_length=limits.RULE_QUOTATIONS)
    guard: TestedGuard | None = None

    @property
    def scope(self) -> str:
        """Return the repo that the finding applies in, or "" for everywhere."""
        return "" if self.everywhere else self.repo

    @property
    def last_said(self) -> datetime:
        return max(quotation.said_at for quotation in self.quotations)


class Rewording(Incoming):
    text: Sentence
