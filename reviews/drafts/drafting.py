"""Which learnings get a draft, and when a draft is made again."""

import logging
from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q, QuerySet

from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Event, Learning, Lesson
from reviews.drafts import gate, markdown, skills
from reviews.models import Draft, Review
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Severity, Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid, Refusal
from selfimprove.projects.locks import lock_project

log = logging.getLogger(__name__)
Kind = Draft.Kind

_LIVE = [Draft.Status.DRAFT, Draft.Status.APPROVED]
# Nothing is to be taught about these.
_CLOSED = [Status.DISMISSED, Status.RESOLVED]
# A skill that waits, and that the review made from no lesson of the project's own.
_GENERAL = Q(kind=Kind.SKILL, status=Draft.Status.DRAFT, drafted_in__isnull=False) & (
    Q(lesson=None) | Q(lesson__source=Lesson.Source.CATALOGUE)
)


def draft_all(review: Review, now: datetime) -> None:
    """Make or update the skill and rule drafts of every learning that has earned one."""
    project = review.project
    live = project.learnings.filter(archived_at=None).exclude(status__in=_CLOSED)
    failures = live.filter(
        type=LearningType.ERROR, churn=False, imported=False, count__gte=limits.DUE_EVENTS
    )
    critical = live.filter(
        Q(status=Status.PROMOTED) | Q(lesson__trust=Trust.APPROVED),
        severity=Severity.CRITICAL,
        imported=False,
    )
    with_rules = (critical | live.filter(drafts__kind=Kind.RULE)).exclude(lesson=None).distinct()
    for kind, learnings in ((Kind.SKILL, failures), (Kind.RULE, with_rules)):
        for learning in list(learnings.order_by("-count", "pk")):
            try:
                _keep_up(learning, kind, review, now)
            except Refusal as refusal:  # it was deleted or decided meanwhile, or will not validate
                log.warning("Learning %s got no %s: %s", learning.pk, kind, refusal)
            except Exception:  # one learning's odd data must not end the night for the rest
                log.exception("Drafting a %s for learning %s failed", kind, learning.pk)
    _retract_needless(project.drafts.all(), now)


def follow_lessons(drafts: QuerySet[Draft], now: datetime) -> None:
    """Remake or withdraw the drafts whose lesson has changed, before anybody reads them."""
    live = drafts.filter(status__in=_LIVE, is_edited=False)
    behind = live.filter(learning__isnull=False, cycle=None).exclude(
        Q(lesson=F("learning__lesson")) | Q(lesson=None, learning__lesson=None)
    )
    for draft in behind.select_related("learning__project"):
        assert draft.learning
        with suppress(Refusal):  # it was deleted or decided meanwhile
            if draft.learning.lesson:
                _keep_up(draft.learning, Kind(draft.kind), None, now)
            _retract_needless(drafts.filter(pk=draft.pk), now)


def approve(draft: Draft, *, revision: int, by: Actor, now: datetime) -> None:
    """Approve a draft, unless its lesson has left that revision behind."""
    by.require(Permission.DECIDE)
    follow_lessons(Draft.objects.filter(pk=draft.pk), now)
    gate.approve(draft, revision=revision, by=by, now=now)


def _retract_needless(drafts: QuerySet[Draft], now: datetime) -> None:
    """Withdraw the unedited drafts whose learning no longer has anything to teach."""
    needless = drafts.filter(
        Q(learning__status__in=_CLOSED, status=Draft.Status.DRAFT)
        | Q(lesson__isnull=False, learning__archived_at__isnull=False, status=Draft.Status.DRAFT)
        | Q(lesson__isnull=False, learning__lesson=None)  # an owner has rejected or retired it
        | _GENERAL,
        status__in=_LIVE,
        is_edited=False,
    )
    for draft in needless:
        _retract(draft, now)


@transaction.atomic
def pick_rule(learning: Learning, *, by: Actor, now: datetime) -> Draft:
    """Draft a rule from the learning's lesson, at an owner's request."""
    by.require(Permission.DECIDE)
    lock_project(by.project)
    lock_learning(learning)
    if learning.lesson is None:
        raise Invalid("A rule is made from a lesson. Write the lesson first.")
    if learning.archived_at:
        raise Invalid("This lesson is archived. Restore it first.")
    draft = learning.drafts.filter(kind=Kind.RULE).first()
    if draft is None or draft.status in (Draft.Status.REJECTED, Draft.Status.WITHDRAWN):
        return _write(learning, Kind.RULE, draft, by, now)
    return draft


@transaction.atomic
def _keep_up(learning: Learning, kind: Draft.Kind, review: Review | None, now: datetime) -> None:
    """Write the learning's draft of this kind, if it has none or an outdated one."""
    lock_project(learning.project)
    lock_learning(learning)
    draft = learning.drafts.filter(kind=kind).first()
    if draft and draft.status in _LIVE and _says_it_already(draft, learning):
        Draft.objects.filter(pk=draft.pk).update(lesson=learning.lesson)
        return
    if draft and not _is_outdated(draft, learning):
        return
    if (
        review
        and kind == Kind.SKILL
        and not (_qualify(learning.events.all()) and skills.Material(learning).is_enough)
    ):
        return
    written = _write(learning, kind, draft, None, now)
    if review:
        Draft.objects.filter(pk=written.pk).update(drafted_in=review)


def _says_it_already(draft: Draft, learning: Learning) -> bool:
    """Say whether the lesson is the one that the draft teaches, accepted unchanged."""
    if (lesson := learning.lesson) is None or lesson.repos != draft.repos:
        return False
    if draft.lesson:
        return (draft.lesson.text, draft.lesson.subjects) == (lesson.text, lesson.subjects)
    return f"\n\n{lesson.text}\n\n" in draft.content


def _is_outdated(draft: Draft, learning: Learning) -> bool:
    lesson = learning.lesson
    is_new = (draft.lesson and draft.lesson.text) != (lesson and lesson.text)
    # Only a lesson that a person stands behind may reopen what a person has decided.
    is_approved = lesson is not None and lesson.trust == Trust.APPROVED
    has_moved = lesson and draft.lesson and Scope.of(lesson) != Scope.of(draft.lesson)
    is_superseded = is_approved and (is_new or bool(has_moved))
    match draft.status:
        case Draft.Status.DRAFT:
            return (is_new or is_superseded) and not draft.is_edited
        case Draft.Status.APPROVED:
            return is_superseded and not draft.is_edited
        case Draft.Status.REJECTED:
            since = learning.events.filter(received_at__gt=draft.decided_at)
            return is_superseded or (draft.kind == Kind.SKILL and _qualify(since))
    return not draft.steps.filter(
        action="withdrawn", by__isnull=False
    ).exists()  # a person's stands


def _qualify(events: QuerySet[Event]) -> bool:
    """Say whether these events are enough for a skill.

    An event with no session counts as a session of its own.
    """
    captured = events.exclude(key=None)
    named = captured.exclude(session="").values("session").distinct().count()
    return (
        captured.count() >= limits.DUE_EVENTS
        and named + captured.filter(session="").count() >= limits.DUE_SESSIONS
    )


def _write(
    learning: Learning, kind: Draft.Kind, old: Draft | None, by: Actor | None, now: datetime
) -> Draft:
    """Write a learning's skill or rule, as a new draft or the old one's next revision."""
    project = learning.project
    if kind == Kind.SKILL:
        material = skills.Material(learning)
        name = old.name if old else gate.unused_name(project, kind, material.name_words)
        content = skills.write(material, name)
    else:
        name, content = learning.title, _rule(learning)
    lesson = learning.lesson
    repos = lesson.repos if lesson else sorted(Scope.seen(learning).repos)
    if old is None:
        new = Draft(project=project, learning=learning, lesson=lesson, repos=repos)
        new.kind, new.name, new.content = kind, name, content
        return gate.propose(new, by=by, now=now)
    gate.edit(old, content, revision=old.revision, by=by, now=now, repos=repos)
    Draft.objects.filter(pk=old.pk).update(lesson=learning.lesson, is_edited=False)
    return old


def _rule(learning: Learning) -> str:
    """Write a lesson as a rule, naming its error, as no failure stands beside it."""
    assert learning.lesson
    occasion = ""
    if learning.type == LearningType.ERROR and learning.keys.exists():
        occasion = f"On the error {markdown.code(learning.title)}: "
    return markdown.item(occasion + learning.lesson.text)


def _retract(draft: Draft, now: datetime) -> None:
    """Withdraw a draft because its learning no longer has anything to teach."""
    with suppress(Conflict):
        why = "Its learning no longer has anything to teach."
        gate.withdraw(draft, why, revision=draft.revision, by=None, now=now)
