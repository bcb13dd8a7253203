"""The review. It is safe to run twice at once, or to interrupt: each step claims what it takes."""

from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import Q

from learnings import lifecycle, retention, totals
from learnings.ingest import consent
from learnings.lessons import proof
from reviews.drafts import drafting
from reviews.fixes import recoveries
from reviews.models import Review
from reviews.nightly import attempts, due, other_repos, patterns, subjects, withdrawals
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.memory import consolidation, history
from selfimprove.notifications import gathering
from selfimprove.projects import links
from selfimprove.projects.models import Project
from selfimprove.rules import decisions as rules


def run(review: Review, now: datetime) -> None:
    """Run every step of a project's review, in order."""
    project = review.project

    # 1 to 4. Every learning is looked at. What is due is fixed or escalated, and then promoted.
    withdrawals.withdraw(project.learnings.all(), now)
    attempts.update_proposals(project, now)
    postponed = _settle(review, now)
    if subjects.split_unanswered(project, now):
        postponed = _settle(review, now)
    _count(review, postponed=postponed, escalated=other_repos.ask(project, now))
    recoveries.add_witnesses(project)

    # 5. Patterns among recent mistakes.
    patterns.update(review, now)

    # 6. Skills for repeated failures, and rules for critical lessons.
    drafting.draft_all(review, now)

    # 7. Weigh lessons, consolidate memory, prune, and tell the owners. The caller closes the log.
    totals.catch_up(pk=project.pk)
    proof.update_scores(project.learnings.all())
    consolidation.run(review, now)
    history.erase_deleted(project, now)
    consent.erase_expired(now)
    rules.erase_dropped(project, now)
    links.delete_expired(now)
    gathering.gather(project, now)
    retention.thin(project, now)


def _settle(review: Review, now: datetime) -> int:
    """Fix or escalate what is due, and return how many have to wait for the model."""
    project, postponed = review.project, 0

    # 1. Every raw learning has now been seen.
    marked = lifecycle.AT_ONCE
    while marked == lifecycle.AT_ONCE:
        with transaction.atomic():
            marked = lifecycle.mark_reviewed(project.learnings.all(), now)
            _count(review, reviewed=marked)

    # 2 and 3. Each one that is due gets one attempt.
    for learning in due.learnings(project):
        match attempts.make(learning, review, now):
            case Status.FIXED:
                _count(review, fixed=1, promoted=1)
            case Status.ESCALATED:
                _count(review, escalated=1)
            case Status.REVIEWED:
                postponed += 1

    # 4. A fix is promoted at once. So, now, is everything else that has its lesson.
    _count(review, promoted=_promote_ready(project, now))
    return postponed


def _promote_ready(project: Project, now: datetime) -> int:
    """Promote the learnings that have their lesson and needed no attempt, and count them."""
    ready = project.learnings.exclude(lesson=None).filter(
        Q(status__in=[Status.FIXED, Status.RESOLVED])
        | Q(status=Status.REVIEWED, type__in=[LearningType.SUCCESS, LearningType.INSIGHT])
    )
    promoted = 0
    for learning in ready:
        with suppress(lifecycle.AlreadyMoved):
            lifecycle.promote(learning, now)
            promoted += 1
    return promoted


def _count(review: Review, **outcomes: int) -> None:
    """Add to the log's counts at once, so that the log shows how far an interrupted review got."""
    for name, more in outcomes.items():
        setattr(review, name, getattr(review, name) + more)
    review.save(update_fields=outcomes)
