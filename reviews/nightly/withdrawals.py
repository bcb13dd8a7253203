"""Taking back what the rules of an older release asked or concluded."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from learnings import lifecycle
from learnings.lessons import versions
from learnings.locks import lock_learning
from learnings.models import Learning, Lesson
from reviews.models import Attempt, Draft
from reviews.nightly import due
from selfimprove.core.vocabulary import LearningType, Severity, Status, Trust

_NOTE = "Withdrawn: there is nothing to learn from these failures. They are still counted."


def withdraw(learnings: QuerySet[Learning], now: datetime) -> None:
    """Withdraw the question, or the fix that no person has read, of what is not due today."""
    captured = learnings.filter(type=LearningType.ERROR, reported=False, correction="")
    is_doubtful = Q(churn=True) | Q(lesson__source=Lesson.Source.CATALOGUE)
    doubtful = captured.filter(Q(status=Status.ESCALATED) | Q(is_doubtful, status=Status.PROMOTED))
    for learning in doubtful.exclude(severity=Severity.CRITICAL).select_related("lesson"):
        if _is_the_reviews_own(learning) and due.teaches_nothing(learning):
            _withdraw(learning, now)


def _is_the_reviews_own(learning: Learning) -> bool:
    """Tell whether neither a person nor a model has found something to say about it."""
    if (lesson := learning.lesson) is None:
        attempt = Attempt.objects.filter(learning=learning, source=Lesson.Source.MODEL)
        return not learning.regressed and (learning.churn or not attempt.exists())
    is_mined = lesson.source in (Lesson.Source.RECOVERY, Lesson.Source.MODEL)
    return lesson.source == Lesson.Source.CATALOGUE or (is_mined and lesson.trust != Trust.APPROVED)


@transaction.atomic
def _withdraw(learning: Learning, now: datetime) -> None:
    """Remove a learning's lesson, attempt and unread drafts, and return it to "reviewed"."""
    read = learning.status, learning.lesson_id
    lock_learning(learning)
    if (learning.status, learning.lesson_id) != read:
        return
    versions.set_current(learning, None)
    Attempt.objects.filter(learning=learning).delete()
    unread = learning.drafts.filter(status=Draft.Status.DRAFT, is_edited=False)
    unread.exclude(drafted_in=None).delete()
    lifecycle.revert(learning, Status.REVIEWED, _NOTE, by=None, now=now)
