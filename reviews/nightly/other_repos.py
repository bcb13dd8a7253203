"""A mistake that has its lesson in one repo, and repeats in another, asks to apply it there too."""

from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef

from learnings import lifecycle
from learnings.locks import lock_learning
from learnings.models import Event, Learning, ScopeRepo
from reviews.models import RepoQuestion
from reviews.nightly import due
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.errors import Conflict
from selfimprove.projects.models import Project


def ask(project: Project, now: datetime) -> int:
    """Escalate each learning that repeats outside its lesson's repos, and return how many."""
    scope = ScopeRepo.objects.filter(lesson=OuterRef(OuterRef("lesson"))).values("repo")
    elsewhere = Event.objects.filter(learning=OuterRef("pk"), repo__gt="").exclude(repo__in=scope)
    settled = project.learnings.filter(
        Exists(ScopeRepo.objects.filter(lesson=OuterRef("lesson"))),
        Exists(elsewhere),
        status=Status.PROMOTED,
        lesson__trust=Trust.APPROVED,
        archived_at=None,
        count__gt=1,
    )
    asked = 0
    for learning in list(settled):
        with suppress(Conflict):
            asked += _ask_about(learning, now)
    return asked


@transaction.atomic
def _ask_about(learning: Learning, now: datetime) -> bool:
    """Escalate the learning if it repeats in another repo, and say whether it did."""
    lock_learning(learning)
    lesson = learning.lesson
    if not (lesson and lesson.repos and learning.status == Status.PROMOTED):
        return False
    events = learning.events.exclude(repo__in=["", *lesson.repos])
    events = events.exclude(repo__in=learning.repo_questions.values("repo"))
    if lesson.subjects:
        events = events.filter(subject__in=lesson.subjects)
    # Whoever chose the lesson's scope could see where it had happened until then.
    since = events.filter(received_at__gt=lesson.created_at)
    seen = sorted(since.values_list("repo", flat=True).distinct())
    if not (repos := [repo for repo in seen if due.recur(events.filter(repo=repo))]):
        return False
    RepoQuestion.objects.bulk_create(RepoQuestion(learning=learning, repo=repo) for repo in repos)
    question = (
        f"This has a lesson in {', '.join(lesson.repos)}, and now repeats in {', '.join(repos)}. "
        "Apply it here too?"
    )
    lifecycle.move(learning, Status.ESCALATED, question, now=now, snoozed_until=None)
    return True
