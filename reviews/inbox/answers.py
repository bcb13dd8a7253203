"""One decision about one mistake: its lesson, guards and drafts together, or none of them."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction

from learnings import lifecycle
from learnings.guards import access
from learnings.guards import decisions as guard_decisions
from learnings.ingest import reports
from learnings.ingest.schemas import Details
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Guard, Learning, Lesson
from reviews.drafts import gate
from reviews.fixes import proposals
from reviews.inbox import decisions, mistakes
from reviews.inbox.mistakes import Kind, Offer
from reviews.models import Draft
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project


@dataclass(frozen=True)
class Choice:
    """What a person said to a guard or a draft that was on their screen."""

    revision: int
    is_wanted: bool


@dataclass(frozen=True)
class Answer:
    lesson: str
    scope: Scope
    guards: dict[int, Choice] = field(default_factory=dict)
    drafts: dict[int, Choice] = field(default_factory=dict)

    @classmethod
    def as_offered(cls, offer: Offer, lesson: str = "", *, only_lesson: bool = False) -> "Answer":
        """Build the answer that accepts what the offer ticks by default."""
        text = lesson or offer.proposal
        guards = {
            one.guard.pk: Choice(one.guard.revision, one.is_ticked and not only_lesson)
            for one in offer.guards
            if not (only_lesson and one.guard.is_approved)
        }
        is_quoted = text == offer.proposal and not only_lesson
        drafts = {
            one.draft.pk: Choice(one.draft.revision, one.is_ticked and is_quoted)
            for one in offer.drafts
        }
        return cls(text, offer.scope(text), guards, drafts)


@transaction.atomic
def accept(learning: Learning, answer: Answer, *, by: Actor, now: datetime) -> None:
    """Approve the lesson and what was ticked. If any part has changed, nothing is approved."""
    offer = _take(learning, by)
    if not answer.lesson:
        raise Invalid("Nothing is proposed for this one. Write the lesson.")
    guards = _as_read(learning, answer)
    _adopt_suggestion(learning, by, now)
    old = learning.lesson
    is_kept = old and (old.text, old.trust) == (answer.lesson, Trust.APPROVED)
    if not (offer.kind == Kind.GUARD and old and is_kept and Scope.of(old) == answer.scope):
        decisions.settle(learning, Status.RESOLVED, by=by, now=now)
    lesson = versions.write(learning, answer.lesson, by=by, now=now, scope=answer.scope)
    for guard in access.served(by).filter(learning=learning, trust=Trust.APPROVED):
        guard_decisions.switch_off_twins(guard, by, now)  # it may reach further now
    followers = {one.guard.pk for one in offer.guards if one.follows_lesson}
    for guard in guards:
        guard.learning = learning
        if not answer.guards[guard.pk].is_wanted:
            guard_decisions.leave_out(guard, by=by, now=now)
            continue
        changes: dict[str, object] = {"follows_lesson": guard.pk in followers}
        if offer.repos and not answer.scope.repos:
            changes["repo"] = ""
        guard_decisions.lock(guard)  # an earlier one of these may have replaced it
        if guard.revision == answer.guards[guard.pk].revision:
            guard_decisions.approve(guard, revision=guard.revision, by=by, now=now, **changes)
    for draft in learning.drafts.filter(pk__in=answer.drafts):
        _decide_draft(draft, answer.drafts[draft.pk], lesson, by, now)


@transaction.atomic
def decline(learning: Learning, *, by: Actor, now: datetime) -> Kind:
    """Decline what a learning asks in the inbox, and return what that was.

    An approved lesson is not at stake.
    """
    offer = _take(learning, by)
    if offer.kind == Kind.GUARD:
        for guard in learning.guards.filter(asks=True):
            guard_decisions.switch_off(guard, by=by, now=now)
    elif learning.status == Status.PROMOTED:
        decisions.settle(learning, Status.DISMISSED, by=by, now=now)
    else:
        decisions.dismiss(learning, by=by, now=now)
    return offer.kind


@transaction.atomic
def fix_at_source(learning: Learning, *, by: Actor, now: datetime) -> None:
    """Resolve a learning with no lesson.

    That answers no question about an approved lesson's reach.
    """
    if _take(learning, by).kind in (Kind.GUARD, Kind.OTHER_REPO):
        raise Conflict("Its question is about a guard or another repo. Open it to answer that.")
    if learning.status == Status.PROMOTED:
        decisions.settle(learning, Status.RESOLVED, by=by, now=now)
        versions.set_current(learning, None)
    else:
        decisions.resolve(learning, "", by=by, now=now)


def require_open(learning: Learning) -> None:
    if learning.status not in lifecycle.OPEN and not mistakes.asks(learning):
        raise lifecycle.AlreadyMoved("Somebody else decided this first. Look at it again.")


def _adopt_suggestion(learning: Learning, by: Actor, now: datetime) -> None:
    """Take the reviewer's title and cause, which were on the screen, where nobody wrote any."""
    suggestion = proposals.suggested(learning)
    written = set(learning.passages.values_list("field", flat=True))
    texts = {"title": suggestion.title, "cause": suggestion.cause}
    if texts := {name: text for name, text in texts.items() if text and name not in written}:
        reports.edit(learning, Details.model_validate(texts), by=by, now=now)


def _take(learning: Learning, by: Actor) -> Offer:
    """Check the actor's role, lock the open learning, and return what is offered for it."""
    by.require(Permission.DECIDE)
    lock_project(by.project)
    lock_learning(learning)
    require_open(learning)
    return mistakes.offer(learning)


def _as_read(learning: Learning, answer: Answer) -> list[Guard]:
    """Load the answer's guards, or refuse if any has changed since it was read."""
    guards = list(learning.guards.filter(pk__in=answer.guards))
    if {one.pk: one.revision for one in guards} != {
        pk: choice.revision for pk, choice in answer.guards.items()
    }:
        raise guard_decisions.Stale
    return guards


def _decide_draft(draft: Draft, choice: Choice, lesson: Lesson, by: Actor, now: datetime) -> None:
    """Approve a ticked draft, or reject an unticked one unless it is a skill."""
    if not choice.is_wanted:
        # A skill asks nothing by itself, and stays among the drafts. A rule would ask again.
        if draft.kind != Draft.Kind.SKILL and draft.status == Draft.Status.DRAFT:
            gate.reject(draft, "", revision=choice.revision, by=by, now=now)
        return
    if not draft.is_edited and (draft.lesson and draft.lesson.text) != lesson.text:
        raise Invalid(
            f"The {draft.kind} quotes the lesson as it was. Untick it, and the next review drafts "
            "it again with your words."
        )
    if draft.revision != choice.revision:
        raise gate.Stale
    if draft.repos != lesson.repos:
        gate.edit(draft, draft.content, revision=draft.revision, by=by, now=now, repos=lesson.repos)
    gate.approve(draft, revision=draft.revision, by=by, now=now)
    Draft.objects.filter(pk=draft.pk).update(lesson=lesson)
