"""What an agent would get, and why. Nothing is recorded, and the question is not kept."""

from dataclasses import dataclass, field
from datetime import datetime

from django import forms

from learnings import recall
from learnings.ingest.schemas import Failure
from learnings.models import Learning
from learnings.recall import Moment, answer, reasons
from selfimprove.briefing import session_start
from selfimprove.core import limits
from selfimprove.inputs.fields import Name, Repo, Tags, Text
from selfimprove.inputs.forms import validate_as
from selfimprove.memory import access
from selfimprove.projects.access import Actor


class Situation(Failure):
    """Where an agent is, and what it has just met."""

    moment: Moment
    repo: Repo = ""
    words: Text = ""
    task_slug: Name = ""
    tags: Tags = []
    budget: int | None = None


class SituationForm(forms.Form):
    situation: Situation
    moment = forms.ChoiceField(
        label="When",
        choices=[
            (Moment.PROMPT.value, "On a prompt"),
            (Moment.REQUEST.value, "When the agent asks"),
            (Moment.FAILURE.value, "On a failure"),
            (Moment.BRIEFING.value, "At session start"),
        ],
    )
    words = forms.CharField(
        label="The task, or the failure's output",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "Speed up the docker build"}),
    )
    repo = forms.CharField(
        required=False,
        widget=forms.TextInput({"list": "repos"}),
        help_text="A git remote. Without one, only lessons that hold everywhere are pushed.",
    )
    task_slug = forms.CharField(required=False)
    tags = forms.CharField(required=False, help_text="Separated by commas.")
    tool = forms.CharField(label="Tool that failed", required=False, initial="Bash")
    command = forms.CharField(label="Command that failed", required=False)
    budget = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=limits.RECALL_BUDGET_MAX,
        help_text="In characters. By default, what a hook asks for.",
    )

    def clean(self) -> None:
        said = self.cleaned_data
        self.situation = validate_as(self, Situation, said | {"output": said.get("words", "")})
        moment = said.get("moment")
        is_labelled = moment != Moment.FAILURE and (said.get("task_slug") or said.get("tags"))
        if not (self.errors or moment == Moment.BRIEFING or said["words"] or is_labelled):
            self.add_error("words", "Type a task or an error, or choose the session start.")


@dataclass(frozen=True)
class Preview:
    moment: Moment
    text: str
    budget: int
    reasons: list[reasons.Reason]
    memory_given: int = 0
    memory_left: int = 0  # for want of room
    escalations: list[Learning] = field(default_factory=list)


def of(situation: Situation, actor: Actor, now: datetime) -> Preview:
    """Preview what a new session of one of this person's agents would get."""
    if situation.moment == Moment.BRIEFING:
        return _of_briefing(situation, actor, now)
    request = _request(situation, actor, limits.RECALL_LESSONS, limits.RECALL_BUDGET)
    failure = situation if situation.moment == Moment.FAILURE else None
    query = recall.Query(situation.words, situation.task_slug, situation.tags)
    offer = recall.on_question(failure, recall.Query() if failure else query, request)
    given = answer.compose(offer, request)
    why = reasons.explain(offer, given.lessons, request, query, failure)
    return Preview(offer.moment, given.text, request.budget, why)


def _of_briefing(situation: Situation, actor: Actor, now: datetime) -> Preview:
    """Preview the briefing at a session's start."""
    request = _request(situation, actor, limits.BRIEFING_LESSONS, limits.BRIEFING_BUDGET)
    given = session_start.compose(request, now)
    offer = recall.at_session_start(request)
    return Preview(
        moment=Moment.BRIEFING,
        text=given.text,
        budget=request.budget,
        reasons=reasons.explain(offer, given.lessons, request, recall.Query(), None),
        memory_given=len(given.memory),
        memory_left=access.pushable(actor, request.repo).count() - len(given.memory),
        escalations=given.escalations,
    )


def _request(situation: Situation, actor: Actor, limit: int, budget: int) -> recall.RecallRequest:
    """Build the recall request for the previewed situation."""
    return recall.RecallRequest(
        actor,
        push=situation.moment != Moment.REQUEST,
        repo=situation.repo,
        limit=limit,
        budget=budget if situation.budget is None else situation.budget,
    )
