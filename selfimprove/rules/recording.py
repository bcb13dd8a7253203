"""Store what the reviewer found: a new rule, a rule said again or changed, or a fact."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.db import transaction
from django.db.models import Q

from learnings.guards import learned, writing
from learnings.guards.schemas import TestedGuard
from learnings.lessons import restatements, versions
from learnings.locks import lock_learning
from learnings.models import Guard, Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trigger, Trust
from selfimprove.memory import access as memory_access
from selfimprove.memory import adding
from selfimprove.memory.models import Memory
from selfimprove.memory.schemas import ExtractedFact
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project
from selfimprove.rules import listing, states
from selfimprove.rules.models import Rule
from selfimprove.rules.schemas import FindingIn

State = Rule.State


class Outcome(StrEnum):
    ADDED = "added"
    WAITING = "waiting"
    REPEATED = "repeated"
    REPLACED = "replaced"
    REMEMBERED = "remembered"
    KNOWN = "known"  # nothing has changed for any agent


@dataclass(frozen=True)
class Recorded:
    outcome: Outcome
    text: str
    guard: Guard | None = None
    why: str = ""  # it waits


@transaction.atomic
def record(finding: FindingIn, *, by: Actor, now: datetime) -> Recorded:
    """Store one finding. Sending it again changes nothing."""
    by.require(Permission.RECORD)
    lock_project(by.project)
    for quotation in finding.quotations:
        quotation.said_at = min(quotation.said_at, now)
    if finding.kind != Trigger.RULE and finding.stated and not states.objection(finding):
        return _remember(finding, by, now)
    if rule := _same_rule(finding, by):
        shared = _named_learning(f"learning {rule.learning_id}", by)
        if rule.state == State.SHARED and shared and _add_quotations(rule, finding):
            return _repeat_lesson(shared, finding, by, now)
        return _repeat_rule(rule, finding, by, now)
    if learning := _named_learning(finding.repeats, by):
        return _repeat_lesson(learning, finding, by, now)
    if entry := _named_entry(finding.repeats, by):
        if not finding.guard:
            return Recorded(Outcome.KNOWN, entry.text)
        finding.text = entry.text  # a briefing then gives only one of the two
    return _add_rule(finding, by, now)


def _remember(finding: FindingIn, by: Actor, now: datetime) -> Recorded:
    """Add a finding to memory as a fact, unless it repeats an entry."""
    if entry := _named_entry(finding.repeats, by):
        return Recorded(Outcome.KNOWN, entry.text)
    fact = ExtractedFact(
        text=finding.text,
        trigger=finding.kind,
        session=finding.quotations[0].session,
        repo=finding.scope,
        occurred_at=finding.last_said,
    )
    added = adding.add_extracted(fact, by=by, now=now, replaces=_named_entry(finding.replaces, by))
    is_new = isinstance(added, adding.Added) and added.change
    return Recorded(Outcome.REMEMBERED if is_new else Outcome.KNOWN, finding.text)


def _add_rule(finding: FindingIn, by: Actor, now: datetime) -> Recorded:
    if listing.own(by).count() >= limits.RULES:
        raise Conflict(f"You have {limits.RULES:,} rules, which is the most. Drop some.")
    # What holds in one repo is not changed by what its person asks for in another.
    here = listing.own(by) if finding.everywhere else listing.own(by).filter(_holds_for(finding))
    old = here.filter(pk=_number("rule", finding.replaces)).first()
    rule = Rule.objects.create(
        project=by.project,
        author=by.user,
        kind=finding.kind.value,
        text=finding.text,
        repo=finding.scope,
        is_stated=finding.stated,
        objection=states.objection(finding),
        state=State.WAITING,
        supersedes=old,
        learning=_named_learning(finding.replaces, by),
        created_at=now,
    )
    _add_quotations(rule, finding)
    if old and old.quotations.filter(said_at__gt=finding.last_said).exists():
        rule.supersedes = None  # an older session was read after a newer one
        states.move(rule, State.SUPERSEDED, now)
        return Recorded(Outcome.KNOWN, old.text)
    _add_guard(rule, finding, by, now)
    _activate_if_earned(rule, now)
    return _recorded(rule, Outcome.REPLACED if old or rule.learning else Outcome.ADDED)


def _repeat_rule(rule: Rule, finding: FindingIn, by: Actor, now: datetime) -> Recorded:
    """Add a finding's quotations to the rule that it repeats, and activate that if earned."""
    if not _add_quotations(rule, finding):
        return Recorded(Outcome.KNOWN, rule.text)
    rule.is_stated |= finding.stated
    if rule.repo not in ("", finding.scope) and rule.state != State.SHARED:
        rule.repo = ""  # said in two repos
    rule.save()
    if rule.dropped_at:
        if finding.last_said < rule.dropped_at or not finding.stated:
            return Recorded(Outcome.KNOWN, rule.text)
        rule.objection = "You dropped this rule, and have said it again since."
        states.move(rule, State.WAITING, now)
    if rule.guard is None and not states.objection(finding):
        _add_guard(rule, finding, by, now)
    was_waiting = rule.state == State.WAITING
    _activate_if_earned(rule, now)
    return _recorded(rule, Outcome.ADDED if was_waiting else Outcome.REPEATED)


def _repeat_lesson(learning: Learning, finding: FindingIn, by: Actor, now: datetime) -> Recorded:
    """Count a finding on the project's learning, and propose a guard if that has none."""
    lock_learning(learning)
    assert learning.lesson
    is_new = False
    for quotation in finding.quotations:
        uid = restatements.UID_PREFIX + versions.text_hash(
            f"{by.user.pk} {learning.pk} {quotation.id}"
        )
        where = quotation.session, finding.repo, quotation.said_at
        is_new |= restatements.record(learning, uid, *where, by=by, now=now)
    guard = None
    if finding.guard and not (learning.guards.exists() or states.objection(finding)):
        text, repo = learning.lesson.text, finding.scope if learning.lesson.repos else ""
        unsaved = Guard(learning=learning, text=text, repo=repo, asks=True)
        guard = _save_guard(unsaved, finding.guard, by, now)
    return Recorded(Outcome.REPEATED if is_new else Outcome.KNOWN, learning.lesson.text, guard)


def _add_quotations(rule: Rule, finding: FindingIn) -> bool:
    """Add the quotations, and say whether any was new."""
    stored = [
        rule.quotations.get_or_create(uid=one.id, defaults=one.model_dump(exclude={"id"}))
        for one in finding.quotations
    ]
    return any(is_new for _, is_new in stored)


def _add_guard(rule: Rule, finding: FindingIn, by: Actor, now: datetime) -> None:
    if finding.guard and not rule.is_fact:
        rule.guard = _save_guard(Guard(text=rule.text, repo=rule.repo), finding.guard, by, now)
        rule.save(update_fields=["guard"])


def _save_guard(guard: Guard, sent: TestedGuard, by: Actor, now: datetime) -> Guard:
    writing.require_room(by)
    guard.project, guard.author, guard.created_at = by.project, by.user, now
    guard.fields, guard.source = sent.fields, Guard.Source.RULE
    guard.trust, guard.state = Trust.OBSERVED.value, Guard.State.PROPOSED
    guard.save()
    learned.record_test(guard, sent.history, by=by, now=now)
    return guard


def _activate_if_earned(rule: Rule, now: datetime) -> None:
    sessions = rule.quotations.order_by().values("session").distinct().count()
    is_earned = rule.is_stated or sessions >= limits.DUE_SESSIONS
    if rule.state == State.WAITING and is_earned and not (rule.objection or rule.is_fact):
        states.move(rule, State.ACTIVE, now)
    else:
        states.align_guard(rule)


def _recorded(rule: Rule, outcome: Outcome) -> Recorded:
    """Build the outcome for a rule, which is "waiting" for as long as the rule waits."""
    if rule.state == State.WAITING:
        return Recorded(Outcome.WAITING, rule.text, rule.guard, rule.why_waiting)
    return Recorded(outcome, rule.text, rule.guard)


def _same_rule(finding: FindingIn, by: Actor) -> Rule | None:
    """Find this person's rule that a finding repeats, by its name or its words."""
    can_reach = ~Q(state=State.SHARED) | _holds_for(finding)  # only an owner widens a shared one
    rules = listing.own(by).filter(can_reach).exclude(state=State.SUPERSEDED)
    wording = versions.text_hash(finding.text)
    same_words = (rule for rule in rules if versions.text_hash(rule.text) == wording)
    named = None if finding.replaces else rules.filter(pk=_number("rule", finding.repeats)).first()
    return named or next(same_words, None)


def _holds_for(finding: FindingIn) -> Q:
    return Q(repo__in=["", finding.repo])


def _named_learning(name: str, by: Actor) -> Learning | None:
    """Find the learning in force that a name such as `learning 3` stands for."""
    lesson = listing.lessons_in_force(by).filter(learning=_number("learning", name)).first()
    return lesson.learning if lesson else None


def _named_entry(name: str, by: Actor) -> Memory | None:
    """Find the approved or own memory entry that a name such as `memory 3` stands for."""
    entries = memory_access.visible(by).filter(pk=_number("memory", name))
    return next((it for it in entries if it.is_approved or it.author == by.user), None)


def _number(kind: str, name: str) -> int:
    """Read the number in a name such as `rule 3`. It is 0 for a name of another kind."""
    named, _, number = name.lower().partition(" ")
    return int(number) if named == kind and number.isdecimal() and len(number) < 10 else 0
