"""The one attempt at a fix: claim, commit, look for a fix, record."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef

from learnings import lifecycle, totals
from learnings.lessons import versions
from learnings.locks import lock_learning
from learnings.models import Event, Learning, Lesson
from reviews import fixes
from reviews.fixes import Finding, Fix, model, recoveries
from reviews.models import Attempt, Review
from selfimprove.core import limits
from selfimprove.core.vocabulary import ErrorType, Status
from selfimprove.llm import budget, client
from selfimprove.llm.errors import Unavailable
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project

log = logging.getLogger(__name__)


def make(learning: Learning, review: Review, now: datetime) -> Status | None:
    """Fix or escalate a due learning, and say which.

    REVIEWED means that it waits for the model, with its attempt unused. None means that somebody
    else got there.
    """
    try:
        if question := _only_a_person_can_answer(learning):
            lifecycle.move(learning, Status.ESCALATED, question, now=now)
            return Status.ESCALATED
        # Known before the claim, a wait adds nothing to the timeline.
        if (why := model.obstacle(review, now)) and _needs_the_model(learning):
            budget.stop(review, why)
            return Status.REVIEWED
        attempt = _claim(learning, review, now)
        try:
            finding = _look(learning, review, now)
        except Unavailable as outage:
            budget.stop(review, str(outage))
            return _give_back(attempt, str(outage), now)
        return _record(attempt, finding, now)
    except Conflict:
        return None


def update_proposals(project: Project, now: datetime) -> None:
    """Bring what open questions propose up to date with the recoveries that have come since."""
    waiting = Attempt.objects.filter(
        learning__project=project,
        learning__status=Status.ESCALATED,
        fixed=False,
        source__in=["", Lesson.Source.RECOVERY],
        finished_at__isnull=False,
    )
    recovered = Event.objects.filter(learning=OuterRef("learning"), recovery__isnull=False)
    for attempt in waiting.filter(Exists(recovered)).select_related("learning"):
        try:
            fix = recoveries.find(attempt.learning)
        except Exception:  # one learning's odd data must not end the night for the rest
            log.exception("The proposal for learning %s could not be updated", attempt.learning_id)
            continue
        unchanged = waiting.filter(pk=attempt.pk, lesson=attempt.lesson)
        if (fix.lesson if fix else "") != attempt.lesson and unchanged.update(**_proposal(fix)):
            attempt.evidence.set(fix.evidence if fix else [])
            if fix and _is_news(fix, attempt):
                with suppress(Conflict):
                    lifecycle.ask_again(attempt.learning, _question(fix), now)


def _is_news(fix: Fix, before: Attempt) -> bool:
    """Say whether a fix is the first proposal, or the first that says what worked."""
    is_first = not before.lesson or (fix.correct_version and not before.correct_version)
    return bool(fix.lesson and is_first and not before.learning.lesson_id)


def _proposal(fix: Fix | None) -> dict[str, str]:
    """Return the fields of a fix that an attempt stores as its proposal."""
    fields = ("source", "lesson", "correct_version", "behaviour_change", "flag")
    return {name: getattr(fix, name, "") for name in fields}


def close_stale(now: datetime) -> None:
    """Escalate what a dead worker had claimed. A crash uses up the attempt."""
    deadline = now - timedelta(seconds=limits.TASK_SECONDS)
    for learning in Learning.objects.filter(status=Status.FIX_ATTEMPTED, status_since__lt=deadline):
        with suppress(Conflict):
            why = "The attempt was interrupted. What should the agent do next time?"
            lifecycle.move(learning, Status.ESCALATED, why, now=now)


def _only_a_person_can_answer(learning: Learning) -> str:
    if learning.error_type == ErrorType.MEMORY_GAP:
        return "The agent lacked a fact. What should it know?"
    if learning.error_type == ErrorType.JUDGMENT_ERROR and not learning.cause:
        return "The agent misjudged this, and no cause is stated. How should it decide next time?"
    if Attempt.objects.filter(learning=learning).exists():
        return "Its one attempt has been made. What should the agent do next time?"
    return ""


def _needs_the_model(learning: Learning) -> bool:
    try:
        return model.could_improve(learning, fixes.find(learning))
    except Exception:  # it will fail again in the attempt, which reports it
        return False


@transaction.atomic
def _claim(learning: Learning, review: Review, now: datetime) -> Attempt:
    """Mark the learning as attempted, and create its attempt."""
    lifecycle.move(learning, Status.FIX_ATTEMPTED, now=now)
    return Attempt.objects.create(learning=learning, review=review, claimed_at=now)


def _look(learning: Learning, review: Review, now: datetime) -> Finding:
    """Look for a fix, and ask the model if it is on and could do better."""
    try:
        finding = fixes.find(learning)
        if client.is_on(review.project) and model.could_improve(learning, finding):
            return model.consult(learning, finding, review, now)
        return finding
    except Unavailable:
        raise
    except Exception as error:  # one learning's odd data must not end the night for the rest
        log.exception("The attempt on learning %s failed", learning.pk)
        failed = f"The attempt failed with {type(error).__name__}. See the server's log."
        return Finding(None, [failed])


@transaction.atomic
def _give_back(attempt: Attempt, why: str, now: datetime) -> Status | None:
    """Delete an attempt that had to be postponed, so that the learning keeps its one try."""
    learning = attempt.learning
    lock_learning(learning)
    attempt.delete()
    if learning.status != Status.FIX_ATTEMPTED:  # an owner decided during the call
        return None
    lifecycle.move(learning, Status.REVIEWED, f"Postponed, with no attempt used. {why}", now=now)
    return Status.REVIEWED


@transaction.atomic
def _record(attempt: Attempt, finding: Finding, now: datetime) -> Status:
    """Store an attempt's finding, and mark the learning as fixed or escalate it."""
    learning, fix = attempt.learning, finding.fix
    lock_project(learning.project)
    lock_learning(learning)
    if learning.status != Status.FIX_ATTEMPTED:
        raise lifecycle.AlreadyMoved("An owner decided while the attempt was being made.")
    attempt.tried, attempt.finished_at = "\n".join(finding.tried), now
    attempt.root_cause = finding.root_cause
    if fix:
        _describe(attempt, fix)
    attempt.save()
    if finding.error_type and not learning.error_type:
        learning.error_type = finding.error_type.value
        learning.save(update_fields=["error_type"])
        totals.recount(learning.project, [learning.pk])
    if not (fix and attempt.fixed):
        lifecycle.move(learning, Status.ESCALATED, _question(fix), now=now)
        return Status.ESCALATED
    if learning.lesson is None:
        draft = Lesson(text=fix.lesson, trust=fix.trust, source=fix.source, created_at=now)
        versions.add_version(learning, draft, fix.scope, fix.witnesses)
    lifecycle.move(learning, Status.FIXED, fix.basis, now=now)
    lifecycle.promote(learning, now)
    return Status.FIXED


def _describe(attempt: Attempt, fix: Fix) -> None:
    """Copy a fix and its evidence onto the attempt."""
    attempt.fixed = fix.confident and not fix.flag
    attempt.confidence = Attempt.Confidence.HIGH if fix.confident else Attempt.Confidence.LOW
    attempt.source, attempt.lesson, attempt.flag = fix.source, fix.lesson, fix.flag
    attempt.correct_version, attempt.behaviour_change = fix.correct_version, fix.behaviour_change
    attempt.evidence.set(fix.evidence)


def _question(fix: Fix | None) -> str:
    """Word the question for an owner when no fix can be relied on."""
    if fix is None:
        return "No fix was found. What should the agent do next time?"
    if fix.flag:
        return "The fix that was found may do harm. What should the agent do instead?"
    return "There is a possible fix, but too little to confirm it. Is it the right lesson?"
