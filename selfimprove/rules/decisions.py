"""What a person decides about their own rule. A decision names the revision that was read."""

from datetime import datetime, timedelta

from django.db import transaction

from learnings.guards import decisions as guard_decisions
from learnings.ingest import reports
from learnings.ingest.schemas import Report
from learnings.lessons import versions
from learnings.models import Guard, Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import LearningType, Role, Trigger
from selfimprove.memory import adding
from selfimprove.memory.schemas import ExtractedFact
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict, Forbidden
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project
from selfimprove.rules import states
from selfimprove.rules.models import Rule

State = Rule.State


class Stale(Conflict):
    def __init__(self) -> None:
        super().__init__("This rule has changed since you read it. Read it again.")


@transaction.atomic
def keep(rule: Rule, *, revision: int, by: Actor, now: datetime) -> None:
    """Give a waiting or dropped rule to this person's agents. A fact goes to their memory."""
    _claim(rule, revision, by, State.WAITING, State.DROPPED)
    if rule.is_fact:
        fact = ExtractedFact(text=rule.text, trigger=Trigger(rule.kind), repo=rule.repo)
        adding.add_extracted(fact, by=by, now=now)
        rule.delete()
    else:
        rule.objection = ""
        states.move(rule, State.ACTIVE, now)


@transaction.atomic
def drop(rule: Rule, *, revision: int, by: Actor, now: datetime) -> None:
    """Stop giving a rule to this person's agents."""
    _claim(rule, revision, by, State.WAITING, State.ACTIVE)
    states.move(rule, State.DROPPED, now)


@transaction.atomic
def reword(rule: Rule, text: str, *, revision: int, by: Actor, now: datetime) -> None:
    _claim(rule, revision, by, State.WAITING, State.ACTIVE)
    rule.text = text
    states.move(rule, State(rule.state), now)


@transaction.atomic
def share(rule: Rule, *, revision: int, by: Actor, now: datetime) -> Learning:
    """Make a rule the project's lesson, with its guard and without its quotations.

    An owner's is approved. A viewer's waits for an owner, and meanwhile stays with their agents.
    """
    _claim(rule, revision, by, State.WAITING, State.ACTIVE)
    if rule.is_fact:
        raise Conflict("Keep this fact first. Then you can share it from the Memory page.")
    states.move(rule, State.ACTIVE, now)
    learning = _publish(rule, by, now)
    if (guard := rule.guard) and guard.state != Guard.State.OFF:
        guard.learning = learning
        guard.save(update_fields=["learning"])
        if by.may_decide:
            guard_decisions.approve(guard, revision=guard.revision, by=by, now=now)
    rule.learning = learning
    states.move(rule, State.SHARED, now)
    return learning


def erase_dropped(project: Project, now: datetime) -> None:
    """Erase the rules that were dropped long ago, with their quotations and guards."""
    old = project.rules.filter(dropped_at__lt=now - timedelta(days=limits.DROPPED_RULE_DAYS))
    project.guards.filter(rule__in=old, learning=None).delete()
    old.delete()


def _publish(rule: Rule, by: Actor, now: datetime) -> Learning:
    """Write a rule as the project's lesson, and return its learning."""
    if rule.learning and by.may_decide:
        for guard in rule.learning.guards.filter(follows_lesson=True):  # they check the old rule
            guard_decisions.switch_off(guard, by=by, now=now)
        versions.write(rule.learning, rule.text, by=by, now=now)
        return rule.learning
    report = Report(
        type=LearningType.CORRECTION, context=rule.text, lesson=rule.text, repo=rule.repo
    )
    writer = by if by.may_decide else Actor(by.project, by.user, Role.AGENT)
    return reports.record(report, by=writer, now=now)


def _claim(rule: Rule, revision: int, by: Actor, *allowed: State) -> None:
    """Check that the rule is this person's and unchanged, then lock and reload it."""
    if by.is_agent or rule.author_id != by.user.pk:
        raise Forbidden("Only a rule's own person decides on it, and not with an agent token.")
    lock_project(by.project)
    if not Rule.objects.filter(pk=rule.pk, revision=revision, state__in=allowed).exists():
        raise Stale
    rule.refresh_from_db()
