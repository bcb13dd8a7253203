"""The learnings that ask for a decision, each with all that is offered for it in one form."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.db.models import F, Q, QuerySet, prefetch_related_objects

from learnings.guards import access, counts
from learnings.lessons.scope import Scope
from learnings.models import Event, Guard, Learning, Lesson
from reviews.drafts import quoted, skills
from reviews.inbox import approvals, escalations
from reviews.models import Attempt, Draft, RepoQuestion
from selfimprove.core import limits, safety
from selfimprove.core.repairs import folders
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects import members
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project


class Kind(StrEnum):
    REGRESSION = "regression"
    ESCALATION = "escalation"
    OTHER_REPO = "other-repo"
    LESSON = "lesson"
    GUARD = "guard"


@dataclass(frozen=True)
class OfferedGuard:
    counted: counts.Counted
    follows_lesson: bool  # it will say whatever lesson is approved with it
    warning: str

    @property
    def guard(self) -> Guard:
        return self.counted.guard

    @property
    def is_ticked(self) -> bool:
        return self.guard.is_approved or not self.warning


@dataclass(frozen=True)
class OfferedDraft:
    draft: Draft
    content: str  # as it would reach a workspace
    is_ticked: bool


@dataclass(frozen=True)
class Offer:
    kind: Kind
    escalation: escalations.Escalation
    question: str
    proposal: str
    warning: str
    repos: list[str]  # where the lesson would apply. Empty: everywhere.
    guards: list[OfferedGuard]
    drafts: list[OfferedDraft]

    @property
    def learning(self) -> Learning:
        return self.escalation.learning

    @property
    def has_parts(self) -> bool:
        return bool(self.guards or self.drafts)

    def scope(self, text: str) -> Scope:
        """Give the scope that a lesson gets unless its owner chooses another."""
        lesson = self.learning.lesson
        is_as_read = lesson and lesson.text == text and self.kind == Kind.LESSON
        usual = Scope.of(lesson) if lesson and is_as_read else Scope.usual(self.learning, text)
        return Scope(usual.subjects, frozenset(self.repos))


def undecided(project: Project) -> QuerySet[Learning]:
    """List the learnings that are escalated, or have a lesson or a guard that waits."""
    escalated = project.learnings.filter(status=Status.ESCALATED).values("pk")
    lessons = approvals.waiting(project).order_by().values("learning")
    guards = project.guards.filter(asks=True).exclude(access.LAPSED).order_by().values("learning")
    return Learning.objects.filter(Q(pk__in=escalated) | Q(pk__in=lessons) | Q(pk__in=guards))


def queue(project: Project, now: datetime, *, snoozed: bool = False) -> QuerySet[Learning]:
    """List the undecided learnings that are not snoozed, or else those that are."""
    asleep = Q(snoozed_until__gt=now)
    return undecided(project).filter(asleep if snoozed else ~asleep)


def queue_for(actor: Actor, now: datetime) -> QuerySet[Learning]:
    """The queue without what has been handed to somebody else who can still answer it."""
    others = members.deciders(actor.project).exclude(pk=actor.user.pk)
    return queue(actor.project, now).exclude(assignee__in=others)


def asks(learning: Learning) -> bool:
    """Say whether the learning waits for a decision."""
    return undecided(learning.project).filter(pk=learning.pk).exists()


def offer(learning: Learning) -> Offer:
    """Gather the lesson, guards and drafts that are offered for one learning."""
    return offers([learning])[0]


def offers(learnings: Sequence[Learning]) -> list[Offer]:
    """Gather what is offered for each learning, in a fixed number of queries."""
    guards: dict[int | None, list[counts.Counted]] = defaultdict(list)
    waiting = access.undecided(Guard.objects.filter(learning__in=learnings))
    for counted in counts.count(access.with_lessons(waiting).order_by("-asks", "pk")):
        guards[counted.guard.learning_id].append(counted)
    drafts: dict[int | None, list[Draft]] = defaultdict(list)
    is_current = Q(lesson__text=F("learning__lesson__text")) | Q(is_edited=True)
    for draft in offered_drafts(Draft.objects.filter(is_current, learning__in=learnings)):
        drafts[draft.learning_id].append(draft)
    asked = _repos(RepoQuestion.objects.filter(learning__in=learnings, answered_at=None))
    seen = _repos(Event.objects.filter(learning__in=learnings, repo__gt=""))
    described = escalations.describe_all(learnings)
    prefetch_related_objects(learnings, "lesson__scopes")
    return [
        _offer(one, guards[pk], drafts[pk], asked[pk], seen[pk])
        for one in described
        if (pk := one.learning.pk)
    ]


def offered_drafts(drafts: QuerySet[Draft]) -> QuerySet[Draft]:
    """List the waiting drafts that the review made from a lesson."""
    return drafts.filter(status=Draft.Status.DRAFT, lesson__isnull=False)


def drafts_that_ask(project: Project) -> QuerySet[Draft]:
    """List the drafts that need a decision of their own.

    A lesson's skill is no decision of its own, and its rule is none while the lesson asks.
    """
    with_lesson = Q(kind=Draft.Kind.SKILL) | Q(learning__in=undecided(project))
    waiting = project.drafts.filter(status=Draft.Status.DRAFT)
    return waiting.exclude(pk__in=offered_drafts(waiting).filter(with_lesson))


def _repos(rows: QuerySet[Any]) -> dict[int, list[str]]:
    """Group the rows' repos by learning."""
    found: dict[int, list[str]] = defaultdict(list)
    for learning, repo in rows.values_list("learning", "repo").distinct():
        found[learning].append(repo)
    return found


def _offer(
    escalation: escalations.Escalation,
    guards: list[counts.Counted],
    drafts: list[Draft],
    other_repos: list[str],
    seen_in: list[str],
) -> Offer:
    """Build a learning's offer from its escalation, guards and drafts."""
    learning, guards = escalation.learning, _distinct(guards)
    kind = _kind(learning, guards, other_repos)
    proposal = _proposal(escalation, guards)
    guards = [one for one in guards if _belongs(one.guard, proposal)][: limits.OFFERED_GUARDS]
    lesson, repos = learning.lesson, seen_in
    if lesson and (lesson.trust == Trust.APPROVED or kind == Kind.LESSON):
        repos = lesson.repos and lesson.repos + (other_repos if kind == Kind.OTHER_REPO else [])
    is_unread = kind == Kind.LESSON or proposal != escalation.proposal
    return Offer(
        kind=kind,
        escalation=replace(escalation, title=_title(escalation, proposal, guards)),
        question=_question(kind, escalation, guards),
        proposal=proposal,
        warning=safety.objection(proposal) if is_unread and proposal else escalation.flag,
        repos=sorted(set(repos)),
        guards=[
            OfferedGuard(one, _will_follow(one.guard, learning, proposal), _warning(one.guard))
            for one in guards
        ],
        drafts=[
            OfferedDraft(draft, quoted.synced_text(draft), _says_more(draft)) for draft in drafts
        ],
    )


def _proposal(escalation: escalations.Escalation, guards: list[counts.Counted]) -> str:
    """Choose the lesson text to propose.

    Prefer a guard's words to none, and to advice on the same thing that no recovery confirms.
    """
    sound = [one.guard for one in guards if not _warning(one.guard)]
    attempt: Attempt | None = getattr(escalation.learning, "attempt", None)
    is_unconfirmed = (
        attempt
        and (attempt.source, attempt.lesson) == (Lesson.Source.RECOVERY, escalation.proposal)
        and not (attempt.correct_version or escalation.learning.lesson)
    )
    for guard in sound:
        if not escalation.proposal or (is_unconfirmed and guard.is_said_by(escalation.proposal)):
            return guard.reason
    return escalation.proposal


def _missing_path(guard: Guard) -> str:
    """Give the path that a learned guard is about. All missing paths share one learning."""
    is_one = guard.source == Guard.Source.LEARNED and guard.matcher.unless_exists
    return guard.matcher.reads.lstrip("/") if is_one else ""


def _belongs(guard: Guard, proposal: str) -> bool:
    """Tell whether a guard is part of this decision, and not about some other missing path."""
    if guard.asks or not proposal or not (path := _missing_path(guard)):
        return True
    is_same_advice = folders.is_advice(guard.reason) and folders.is_advice(proposal)
    return is_same_advice or guard.reason == proposal or f"`{path}`" in proposal


def _title(escalation: escalations.Escalation, proposal: str, guards: list[counts.Counted]) -> str:
    """Name the mistake that is being decided, where the first failure was about another path."""
    if escalation.title != escalation.learning.title:  # the reviewer's
        return escalation.title
    if folders.is_advice(proposal):
        return folders.TITLE
    paths = (_missing_path(one.guard) for one in guards if one.guard.reason == proposal)
    return next((f"No such file: {path}" for path in paths if path), escalation.title)


def _distinct(guards: list[counts.Counted]) -> list[counts.Counted]:
    """Leave out the guards that a teammate's machine has learned as well.

    One approval replaces both.
    """
    first: dict[object, counts.Counted] = {}
    for one in guards:
        guard = one.guard
        same = (guard.matcher, guard.repo) if guard.source == Guard.Source.LEARNED else guard.pk
        first.setdefault(same, one)
    return list(first.values())


def _kind(learning: Learning, guards: list[counts.Counted], other_repos: list[str]) -> Kind:
    """Say which kind of decision the learning asks for."""
    is_approved = learning.lesson and learning.lesson.trust == Trust.APPROVED
    if learning.status == Status.ESCALATED:
        if other_repos and is_approved:
            return Kind.OTHER_REPO
        return Kind.REGRESSION if learning.regressed else Kind.ESCALATION
    if learning.lesson and not is_approved:
        return Kind.LESSON
    return Kind.GUARD if any(one.guard.asks for one in guards) else Kind.ESCALATION


def _question(kind: Kind, escalation: escalations.Escalation, guards: list[counts.Counted]) -> str:
    """Word the question that the inbox asks about a learning."""
    if kind == Kind.LESSON:
        return "No person has read this lesson yet. Should every member's agents get it?"
    if kind != Kind.GUARD:
        return escalation.question
    if guards[0].guard.is_approved:
        return "This guard is mostly overridden. Should it stay on?"
    return "Should every member's agents get this guard?"


def _will_follow(guard: Guard, learning: Learning, proposal: str) -> bool:
    """Say whether the guard will give the proposed lesson as its reason."""
    lesson = learning.lesson
    is_general = lesson and (lesson.text, lesson.source) == (proposal, Lesson.Source.CATALOGUE)
    if guard.is_approved or is_general:
        return guard.reason == proposal
    return guard.is_said_by(proposal)


def _warning(guard: Guard) -> str:
    """Return the guard's note or, if it is unapproved, why its reason may do harm."""
    return guard.note or ("" if guard.is_approved else safety.objection(guard.reason))


def _says_more(draft: Draft) -> bool:
    """Say whether a draft adds to its lesson, and raises no safety objection."""
    is_more = draft.kind != Draft.Kind.SKILL or draft.is_edited or skills.says_more(draft.content)
    return is_more and not safety.objection(draft.content)
