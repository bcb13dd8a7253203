"""What an evolver says of a cycle. Building one of these redacts it."""

from typing import Annotated, Literal

from pydantic import Field

from learnings.ingest.schemas import Failure
from selfimprove.core.evolution import Intent, Outcome
from selfimprove.inputs.fields import Incoming, LessonText, Name, Output, Repo, Text, Title

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")]


class Place(Incoming):
    repo: Repo = Field(min_length=1)
    base: Hash = Field("", description="The commit that the cycle starts from.")
    symptom: Hash = Field("", description="How the check fails there, if it does.")


class Start(Place):
    intent: Intent
    reason: Title = ""
    learning: int | None = Field(None, ge=0, lt=2**63, description="The one to repair.")
    check: Failure | None = Field(None, description="To repair a check that has no learning yet.")


class Result(Incoming):
    outcome: Literal[
        Outcome.PROPOSED, Outcome.EMPTY, Outcome.FAILED, Outcome.DECLINED, Outcome.INTERRUPTED
    ]
    summary: Text = ""
    log: Output = ""
    verified: bool = False
    check_output: Output = ""
    # The gate redacts a skill and a rule. It takes a patch as it is, or refuses it.
    patch: str = ""
    skill: str = ""
    rule: str = ""
    lesson: LessonText = ""
    notify: bool = Field(True, description="Report it in the project's notifications.")


class Landing(Incoming):
    """Where its machine has put a patch, once the server had accepted it."""

    branch: Name = Field(min_length=1)
    pushed: bool = False
    applied: bool = False
