"""Writing lessons. A new version supersedes the old, which is kept."""

import hashlib
from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import Max

from learnings import lifecycle, search, timeline, totals
from learnings.lessons import proof
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Learning, Lesson, ScopeRepo, Subject
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Forbidden, Invalid


@transaction.atomic
def write(
    learning: Learning, text: str, *, by: Actor, now: datetime, scope: Scope | None = None
) -> Lesson:
    """Set the lesson to redacted text. An owner's is approved; an agent's waits for that."""
    if not text:
        raise Invalid("A lesson needs some text.")
    lock_learning(learning)
    require_editor(learning, by)
    scope = scope or Scope.usual(learning, text)
    trust = Trust.UNREVIEWED if by.is_agent else Trust.APPROVED
    lesson = old = learning.lesson
    if not lesson or (lesson.text, lesson.trust, Scope.of(lesson)) != (text, trust, scope):
        source = Lesson.Source.AGENT if by.is_agent else Lesson.Source.PERSON
        draft = Lesson(text=text, trust=trust, source=source, author=by.user, created_at=now)
        lesson = add_version(learning, draft, scope, witnesses=[by.user.pk] if by.is_agent else [])
        verb = "Approved" if old and old.text == text and old.trust != trust else "Wrote"
        timeline.add(learning, f"{verb} version {lesson.version} of the lesson.", by=by, now=now)
    if learning.status == Status.RESOLVED:
        lifecycle.promote(learning, now)
    return lesson


def copy_with_scope(lesson: Lesson, learning: Learning, scope: Scope, now: datetime) -> None:
    """Serve the same words with another scope, and trusted no more than before."""
    if learning.lesson == lesson and Scope.of(lesson) == scope:
        return
    kept = {name: getattr(lesson, name) for name in ("text", "trust", "source", "author")}
    witnesses = lesson.witnesses.values_list("pk", flat=True)
    add_version(learning, Lesson(**kept, created_at=now), scope, witnesses)


def add_version(
    learning: Learning, draft: Lesson, scope: Scope, witnesses: Iterable[int]
) -> Lesson:
    """Save a lesson as the newest version. The caller holds the learning's lock."""
    draft.learning, draft.supersedes = learning, learning.lesson
    draft.version, draft.text_hash = next_version(learning), text_hash(draft.text)
    draft.save()
    draft.witnesses.add(*witnesses)
    ScopeRepo.objects.bulk_create(ScopeRepo(lesson=draft, repo=repo) for repo in scope.repos)
    Subject.objects.bulk_create(Subject(lesson=draft, name=name) for name in scope.subjects)
    if learning.archived_at and draft.supersedes and draft.supersedes.text != draft.text:
        learning.archived_at = None  # it was the old words that were put away
        learning.save(update_fields=["archived_at"])
    set_current(learning, draft)
    if draft.supersedes:
        proof.update_scores(Learning.objects.filter(pk=learning.pk))
    return draft


def next_version(learning: Learning) -> int:
    return int(learning.lessons.aggregate(last=Max("version", default=0))["last"]) + 1


def set_current(learning: Learning, lesson: Lesson | None) -> None:
    """Make this the lesson that the learning serves, and update totals and search."""
    learning.lesson = lesson
    learning.save(update_fields=["lesson"])
    totals.lessons.recount(learning.project, [learning.pk])
    search.refresh(learning)


def require_editor(learning: Learning, by: Actor) -> None:
    """Refuse unless the actor may edit the learning.

    Owners edit anything. An agent completes what is its own alone, until that is settled.
    """
    by.require(Permission.RECORD)
    if not by.is_agent:
        return
    is_its_own = learning.by_agent and learning.author_id == by.user.pk
    if not is_its_own or learning.events.exclude(user=by.user).exists():
        raise Forbidden("An agent can change only what it recorded. Record a new learning.")
    is_vouched_for = learning.lesson and learning.lesson.trust != Trust.UNREVIEWED
    if is_vouched_for or lifecycle.last_decision(learning):
        raise Forbidden("This learning is settled, so only an owner can change it.")


def may_edit(learning: Learning, by: Actor) -> bool:
    try:
        require_editor(learning, by)
    except Forbidden:
        return False
    return True


def text_hash(text: str) -> str:
    """Hash a lesson, ignoring case, spacing and a last full stop."""
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).hexdigest()
