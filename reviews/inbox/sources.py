"""All that asks a person for a decision, as one list. A new kind of item is a line in `SOURCES`."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from learnings.guards import access
from learnings.guards import decisions as guard_decisions
from learnings.ingest import consent
from learnings.models import Guard, Learning, PendingCorrection
from reviews.drafts import drafting, gate, quoted
from reviews.inbox import answers, cost, mistakes
from reviews.inbox.items import Item, Part, Reply, Source
from reviews.models import Draft
from selfimprove.core import limits, safety
from selfimprove.memory import listing
from selfimprove.memory.models import Memory
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict, Invalid
from selfimprove.projects.locks import lock_project
from selfimprove.rules import decisions as rule_decisions
from selfimprove.rules import listing as rule_listing
from selfimprove.rules.models import Rule
from selfimprove.rules.schemas import Rewording


def items(actor: Actor, now: datetime, most: int, sources: Sequence[Source]) -> list[Item]:
    """List the first items that ask this person for a decision, in order."""
    found = (one.describe(one.waiting(actor, now), actor, most) for one in sources)
    return sorted((item for some in found for item in some), key=lambda item: item.rank)[:most]


def count(actor: Actor, now: datetime) -> int:
    """Count the inbox's items for a badge, and so only up to its limit."""
    most = limits.BADGE_COUNT + 1
    return sum(one.waiting(actor, now).order_by()[:most].count() for one in SOURCES)


@transaction.atomic
def decide(
    name: str, revision: str, reply: Reply, *, by: Actor, now: datetime, sources: Sequence[Source]
) -> None:
    """Decide on the item with that id, unless it has changed since that revision was read."""
    lock_project(by.project)
    prefix, _, pk = name.rpartition("-")
    source = next((one for one in sources if one.name == prefix), None)
    if source is None or not (pk.isascii() and pk.isdecimal() and len(pk) < 18):
        raise Invalid("That is not the id of an item in the inbox.")
    rows = source.waiting(by, now).filter(pk=int(pk))
    described = source.describe(rows, by, 1)
    if [item.revision for item in described] != [revision]:
        raise Conflict("This item has changed, or has been decided. Read it again.")
    if source.decide is None:
        raise Invalid(f"This one is decided in the dashboard, at {described[0].path}")
    source.decide(rows.get(), reply, by, now)


def _mistakes(actor: Actor, now: datetime) -> QuerySet[Learning]:
    """List the learnings that ask this person for a decision."""
    return mistakes.queue_for(actor, now) if actor.may_decide else Learning.objects.none()


def _describe_mistakes(learnings: QuerySet[Learning], actor: Actor, most: int) -> list[Item]:
    ranks = {pk: (rank, paid) for pk, rank, paid in cost.ranked(learnings)[:most]}
    listed = cost.fetch(ranks)
    return [
        Item(
            id=f"mistake-{offer.learning.pk}",
            kind=offer.kind,
            title=offer.escalation.title,
            proposal=offer.proposal,
            question=offer.question,
            path=reverse("escalation", args=[actor.project.slug, offer.learning.pk]),
            rank=ranks[offer.learning.pk][0],
            at=offer.learning.last_seen,
            cost=str(ranks[offer.learning.pk][1]),
            warning=offer.warning,
            repos=offer.repos,
            parts=_parts(offer),
            learning=offer.learning,
        )
        for offer in mistakes.offers(listed)
    ]


def _parts(offer: mistakes.Offer) -> list[Part]:
    """List an offer's guards and drafts as the parts of an inbox item."""
    guards = [
        Part(
            "guard",
            one.guard.words + ("" if one.follows_lesson else f"\nIt says: {one.guard.reason}"),
            one.is_ticked,
            one.warning or one.counted.tested,
        )
        for one in offer.guards
    ]
    return guards + [Part(one.draft.kind, one.content, one.is_ticked) for one in offer.drafts]


def _decide_mistake(learning: Learning, reply: Reply, by: Actor, now: datetime) -> object:
    if not reply.accepts:
        return answers.decline(learning, by=by, now=now)
    offer = mistakes.offer(learning)
    answer = answers.Answer.as_offered(offer, reply.lesson, only_lesson=reply.only_lesson)
    return answers.accept(learning, answer, by=by, now=now)


def _drafts(actor: Actor, now: datetime) -> QuerySet[Draft]:
    """List the drafts that ask this person for a decision."""
    return mistakes.drafts_that_ask(actor.project) if actor.may_decide else Draft.objects.none()


def _describe_drafts(drafts: QuerySet[Draft], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"draft-{draft.pk}",
            kind="draft",
            title=f"{draft.get_kind_display()}: {draft.name}",
            proposal=quoted.synced_text(draft),
            question=f"Should `selfimprove sync` bring this {draft.kind} to workspaces?",
            path=reverse("draft", args=[actor.project.slug, draft.pk]),
            rank=cost.rank(draft.proposed_at),
            at=draft.proposed_at,
            repos=draft.repos,
        )
        for draft in drafts.order_by("-proposed_at", "pk")[:most]
    ]


def _decide_draft(draft: Draft, reply: Reply, by: Actor, now: datetime) -> None:
    _refuse_rewording(reply)
    if reply.accepts:
        drafting.approve(draft, revision=draft.revision, by=by, now=now)
    else:
        gate.reject(draft, "", revision=draft.revision, by=by, now=now)


def _describe_corrections(rows: QuerySet[PendingCorrection], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"correction-{correction.pk}",
            kind="correction",
            title=" ".join(correction.words.split())[: limits.TITLE_LENGTH],
            proposal=correction.suggested_lesson,
            question="You said this to an agent. Keep it as one of the project's learnings?",
            path=reverse("correction", args=[actor.project.slug, correction.pk]),
            rank=cost.rank(correction.said_at),
            at=correction.said_at,
            warning=safety.objection(correction.suggested_lesson),
            parts=[Part("words", correction.words, is_ticked=True)]
            if len(correction.words) > limits.TITLE_LENGTH
            else [],
        )
        for correction in rows[:most]
    ]


def _decide_correction(row: PendingCorrection, reply: Reply, by: Actor, now: datetime) -> None:
    if reply.accepts:
        consent.keep(row, reply.lesson or row.suggested_lesson, by=by, now=now)
    else:
        consent.refuse(row, by=by, now=now)


def _own_guards(actor: Actor, now: datetime) -> QuerySet[Guard]:
    """List this person's own guards that ask for a decision."""
    return actor.project.guards.filter(asks=True, learning=None, author=actor.user)


def _describe_own_guards(guards: QuerySet[Guard], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"guard-{guard.pk}",
            kind="guard",
            title=guard.words,
            proposal=guard.reason,
            question=f"{guard.note} Should it be on for your agents?",
            path=reverse("guard", args=[actor.project.slug, guard.pk]),
            rank=cost.rank(guard.created_at),
            at=guard.created_at,
            repos=guard.repos,
            parts=[Part("guard", guard.words, is_ticked=True)],
        )
        for guard in access.with_lessons(guards)[:most]
    ]


def _decide_own_guard(guard: Guard, reply: Reply, by: Actor, now: datetime) -> None:
    _refuse_rewording(reply)
    if reply.accepts:
        guard_decisions.approve(guard, revision=guard.revision, by=by, now=now)
    else:
        guard_decisions.switch_off(guard, by=by, now=now)


def _describe_rules(rules: QuerySet[Rule], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"rule-{rule.pk}",
            kind="rule",
            title=rule.text[: limits.TITLE_LENGTH],
            proposal=rule.text,
            question=f"{rule.why_waiting} Should your agents always be told?"
            if rule.why_waiting
            else "Your agents have this in place of a lesson of the project's. Share it?",
            path=rule.get_absolute_url(),
            rank=cost.rank(rule.created_at),
            at=rule.created_at,
            repos=[rule.repo] if rule.repo else [],
            parts=[Part("guard", rule.guard.words, is_ticked=True)] if rule.guard else [],
        )
        for rule in rules.select_related("project", "guard").order_by("-pk")[:most]
    ]


def _decide_rule(rule: Rule, reply: Reply, by: Actor, now: datetime) -> None:
    if reply.lesson:
        text = Rewording(text=reply.lesson).text
        rule_decisions.reword(rule, text, revision=rule.revision, by=by, now=now)
    accept = rule_decisions.keep if rule.why_waiting else rule_decisions.share
    (accept if reply.accepts else rule_decisions.drop)(rule, revision=rule.revision, by=by, now=now)


def _describe_memory(entries: QuerySet[Memory], actor: Actor, most: int) -> list[Item]:
    return [
        Item(
            id=f"memory-{entry.pk}",
            kind="memory",
            title=entry.text[: limits.TITLE_LENGTH],
            proposal=entry.text,
            question="This contradicts another entry. Which holds?"
            if entry.is_approved or entry.is_private
            else "Should every member's agents remember this?",
            path=f"{reverse('memory', args=[actor.project.slug])}#entry-{entry.pk}",
            rank=cost.rank(entry.updated_at),
            at=entry.updated_at,
        )
        for entry in entries[:most]
    ]


def _refuse_rewording(reply: Reply) -> None:
    if reply.lesson:
        raise Invalid("This one can be reworded only on its page.")


MISTAKES = Source("mistake", _mistakes, _describe_mistakes, _decide_mistake)
SOURCES = [
    MISTAKES,
    Source("draft", _drafts, _describe_drafts, _decide_draft),
    Source("correction", consent.lasting, _describe_corrections, _decide_correction),
    Source(
        "rule",
        lambda actor, now: rule_listing.awaiting_decision(actor),
        _describe_rules,
        _decide_rule,
    ),
    Source("guard", _own_guards, _describe_own_guards, _decide_own_guard),
    Source("memory", lambda actor, now: listing.awaiting_decision(actor), _describe_memory),
]
