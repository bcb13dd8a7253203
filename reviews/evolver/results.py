"""What a cycle made becomes drafts and an unreviewed lesson, all of it or none."""

from datetime import datetime

from django.db import transaction

from learnings.ingest import reports
from learnings.ingest.schemas import Report
from reviews.drafts import gate, markdown
from reviews.evolver.schemas import Result
from reviews.models import Cycle, Draft
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType
from selfimprove.inputs import redaction
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Invalid

TAG = "evolver"
Kind = Draft.Kind


class NothingNew(Exception):
    """A loop must not fill the inbox with copies."""


@transaction.atomic
def propose(cycle: Cycle, result: Result, *, by: Actor, now: datetime) -> None:
    """Store a cycle's patch, skill and rule as drafts, with its lesson."""
    made = {Kind.PATCH: result.patch, Kind.SKILL: result.skill, Kind.RULE: result.rule}
    if not any(made.values()):
        raise Invalid("It proposed no patch, skill or rule.")
    drafts = [_open(cycle, kind, text, by, now) for kind, text in made.items() if text]
    if cycle.learning is None and all(map(_is_a_copy, drafts)):
        raise NothingNew("It made only what had been proposed before.")
    if lesson := result.lesson or _plain_lesson(cycle, drafts[0]):
        report = Report(
            type=LearningType.SUCCESS if result.verified else LearningType.INSIGHT,
            context=f"{cycle}: {cycle.summary}",
            lesson=lesson,
            repo=cycle.repo,
            tags=[TAG],
        )
        reports.record(report, by=by, now=now)


def _open(cycle: Cycle, kind: Draft.Kind, content: str, by: Actor, now: datetime) -> Draft:
    """Put one of the cycle's results in the drafts queue."""
    draft = Draft(project=cycle.project, cycle=cycle, repos=[cycle.repo], content=content)
    draft.kind, draft.name = kind, cycle.summary or str(cycle)
    if kind == Kind.PATCH:  # a learning's own skill and rule are the review's to keep current
        draft.learning = cycle.learning
    return gate.propose(draft, by=by, now=now)


def _is_a_copy(draft: Draft) -> bool:
    alike = draft.project.drafts.filter(kind=draft.kind, content=draft.content, repos=draft.repos)
    return alike.exclude(pk=draft.pk).exists()


def _plain_lesson(cycle: Cycle, draft: Draft) -> str:
    """Write a lesson that only says where the repair is, for an agent that wrote none."""
    if cycle.learning is None or draft.kind != Kind.PATCH:
        return ""
    failure = markdown.code(cycle.learning.title)
    return redaction.clean(
        f"A repair for {failure} was made in the patch {draft.name}: {cycle.summary}",
        limits.LESSON_LENGTH,
    )
