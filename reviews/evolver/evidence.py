"""What may go into an evolver's prompt: its person's own evidence, and approved lessons.

That prompt drives an agent on their machine, so it holds nothing that a teammate's agent wrote.
Even a learning's title may be a teammate's tool output.
"""

from datetime import datetime, timedelta

from django.db.models import Count, Max, Q, QuerySet

from learnings import lifecycle
from learnings.models import Event, Learning
from learnings.recall import trust
from reviews.evolver import pausing
from reviews.models import Cycle, Draft
from selfimprove.core import limits
from selfimprove.core.evolution import Brief, CheckRepair, Outcome, Problem
from selfimprove.core.vocabulary import LearningType, Trust
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project


def brief(actor: Actor, repo: str, base: str, symptom: str, now: datetime) -> Brief:
    """Gather the evidence and lessons for an evolver's prompt."""
    events = _own_events(actor, repo, now)
    candidates = repairable(actor, repo, now)
    ranked = (
        events.filter(learning__in=candidates)
        .values_list("learning")
        .annotate(times=Count("pk"), last=Max("occurred_at"))
        .order_by("-times", "-last", "learning")
    )
    problems = [
        _problem(events.filter(learning=learning), times)
        for learning, times, _ in ranked[: limits.EVOLVER_PROBLEMS]
    ]
    cycles = actor.project.cycles.filter(user=actor.user, repo=repo)
    closed = events.exclude(learning__in=candidates).exclude(key=None)
    return Brief(
        paused=pausing.current(actor.project) is not None,
        cycles_today=cycles.filter(started_at__gt=now - timedelta(days=1)).count(),
        check_repair=check_repair(actor.project, repo, base, symptom),
        problems=problems,
        lessons=_lessons(actor, repo, events),
        history=[
            f"{cycle.intent}, {cycle.outcome}: {cycle.summary}"
            for cycle in cycles.exclude(summary="")[: limits.EVOLVER_HISTORY]
        ],
        counted_events=list(
            events.order_by("-pk").values_list("uid", flat=True)[: limits.PAGE_ITEMS]
        ),
        closed_keys=list(closed.values_list("key__key_hash", flat=True).distinct()),
    )


def repairable(actor: Actor, repo: str, now: datetime) -> QuerySet[Learning]:
    """List the open mistakes that this person has met here lately, with their repair unused."""
    return actor.project.learnings.filter(
        pk__in=_own_events(actor, repo, now).values("learning"),
        type__in=[LearningType.ERROR, LearningType.CORRECTION],
        status__in=lifecycle.OPEN,
        churn=False,
        repair=None,
    )


def check_repair(project: Project, repo: str, base: str, symptom: str) -> CheckRepair:
    """Say whether this failing check's one repair is untried, waiting or spent.

    The same failure has the same commit, or the same error line and no pass in between.
    """
    cycles = project.cycles.filter(repo=repo)
    passed = cycles.filter(Q(symptom="") | Q(applied=True)).aggregate(last=Max("pk", default=0))
    failing = cycles.exclude(symptom="").exclude(learning=None)
    repairs: QuerySet[Cycle] = failing.filter(
        Q(symptom=symptom, pk__gt=passed["last"]) | Q(base=base)
    )
    if not (symptom and repairs.exists()):
        return CheckRepair.UNTRIED
    pending = Q(outcome=Outcome.RUNNING) | Q(
        drafts__kind=Draft.Kind.PATCH, drafts__status=Draft.Status.DRAFT
    )
    unsynced = Q(drafts__kind=Draft.Kind.PATCH, drafts__status=Draft.Status.APPROVED, base=base)
    return CheckRepair.WAITING if repairs.filter(pending | unsynced).exists() else CheckRepair.SPENT


def _own_events(actor: Actor, repo: str, now: datetime) -> QuerySet[Event]:
    """List this person's recent events in the repo.

    A written report keeps its words on its learning, so that must be this person's alone.
    """
    since = now - timedelta(days=limits.EVOLVER_RECENT_DAYS)
    events = actor.project.events.filter(
        user=actor.user, repo__in=[repo, ""], occurred_at__gt=since
    )
    shared = actor.project.events.filter(learning__reported=True).exclude(user=actor.user)
    return events.exclude(key=None, learning__in=shared.values("learning"))


def _problem(events: QuerySet[Event], count: int) -> Problem:
    """Summarise one learning's events as a problem for the evolver."""
    latest = list(events.order_by("-occurred_at", "-pk")[: limits.EVOLVER_EXAMPLES])
    return Problem(
        learning=latest[0].learning_id,
        type=LearningType(latest[0].learning.type),
        count=count,
        keys=list(events.exclude(key=None).values_list("key__key_hash", flat=True).distinct()),
        examples=list(dict.fromkeys(map(_example, latest))),
    )


def _example(event: Event) -> str:
    """Write one event as an example for the evolver's prompt."""
    parts = [event.command, event.output, event.text]
    if event.key_id is None:
        parts = [event.learning.context, event.learning.issue, event.learning.correction]
    return "\n".join(filter(None, parts))


def _lessons(actor: Actor, repo: str, events: QuerySet[Event]) -> list[str]:
    """List approved lessons, those about this person's recent mistakes first."""
    allowed = trust.allowed(trust.RecallRequest(actor, repo=repo), trust.Moment.REQUEST)
    approved = allowed.filter(lesson__trust=Trust.APPROVED).order_by("-last_seen", "pk")
    texts = [
        text
        for some in (approved.filter(pk__in=events.values("learning")), approved)
        for text in some.values_list("lesson__text", flat=True)[: limits.EVOLVER_LESSONS]
    ]
    return list(dict.fromkeys(texts))[: limits.EVOLVER_LESSONS]
