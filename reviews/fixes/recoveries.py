"""Advice from a learning's failures. What worked in two sessions is a fix; less is a proposal."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning, Lesson
from reviews.fixes.fix import EVIDENCE, Fix
from selfimprove.core import limits, repairs, safety
from selfimprove.core.repairs import Evidence, Repair
from selfimprove.core.vocabulary import LearningType, Trust
from selfimprove.projects.models import Project

# The latest events stand for the rest.
_SAMPLE = 100


@dataclass
class _Advice:
    """One text, with the failures that bear it out."""

    text: str
    sightings: dict[Event, Repair] = field(default_factory=dict)

    @property
    def worked(self) -> list[Event]:
        """List the failures after which this advice was seen to work."""
        return [event for event, repair in self.sightings.items() if repair.is_seen]

    @property
    def is_enough(self) -> bool:
        """Say whether the evidence is enough to propose this advice."""
        is_sure = any(one.is_borne_out and not one.is_one_off for one in self.sightings.values())
        return is_sure or _sessions(self.sightings) >= limits.DUE_SESSIONS

    @property
    def weight(self) -> tuple[int, int, int]:
        """Return a sort key: sessions where it worked, sessions seen, and sightings."""
        return _sessions(self.worked), _sessions(self.sightings), len(self.sightings)


def find(learning: Learning) -> Fix | None:
    """Return the best advice from the learning's failures and recoveries, as a fix."""
    failures = learning.events.filter(type=LearningType.ERROR).order_by("-occurred_at")
    recovered = failures.filter(recovery__isnull=False)
    evidence = {event: _read(event) for event in [*recovered[:_SAMPLE], *failures[:_SAMPLE]]}
    if best := max(_advice(evidence), key=lambda advice: advice.weight, default=None):
        return _fix(best)
    dangerous = {event: one.danger for event, one in evidence.items() if one.danger}
    return _warning(dangerous) if dangerous else None


def add_witnesses(project: Project) -> None:
    """Give an observed lesson also to whoever's own sessions have since shown it."""
    observed = project.learnings.filter(lesson__trust=Trust.OBSERVED, attempt__fixed=True)
    for lesson in Lesson.objects.filter(current_for__in=observed):
        theirs = lesson.learning.events.filter(recovery__isnull=False, user__isnull=False)
        for event in theirs.exclude(user__in=lesson.witnesses.all()).order_by("-pk")[:_SAMPLE]:
            repair = repairs.find(_read(event))
            if event.user_id and repair and lesson.text in (repair.advice, repair.general):
                lesson.witnesses.add(event.user_id)


def _read(event: Event) -> Evidence:
    """Turn an event into the evidence that advice is drawn from."""
    return Evidence(event.tool, event.command, event.output or event.text, event.recovery)


def _advice(evidence: dict[Event, Evidence]) -> list[_Advice]:
    """Return each text that enough bears out. The exact ones come first, and so win a tie."""
    found = {event: repair for event, one in evidence.items() if (repair := repairs.find(one))}
    # A program that ran after all is not missing.
    ran = {call.program for one in evidence.values() for call in one.worked_calls}
    exact: dict[str, dict[Event, Repair]] = defaultdict(dict)
    general: dict[str, dict[Event, Repair]] = defaultdict(dict)
    for event, repair in found.items():
        if repair.is_seen or repair.subject not in ran:
            exact[repair.advice][event] = repair
        if repair.general:
            general[repair.general][event] = repair._replace(subject="")
    every = [_Advice(text, sightings) for text, sightings in [*exact.items(), *general.items()]]
    return [advice for advice in every if advice.is_enough]


def _fix(advice: _Advice) -> Fix:
    """Turn advice into a fix, which is confident if it worked in enough sessions."""
    events, sessions = list(advice.sightings), _sessions(advice.worked)
    if sessions >= limits.DUE_SESSIONS:
        basis = f"The same recovery worked in {sessions} sessions."
    elif sessions:
        basis = "A recovery worked in one session, which is too few to rely on."
    else:
        basis = "This rests on what the error says, which is too little to rely on."
    worked = dict.fromkeys(event.recovery["command"] for event in advice.worked)
    subjects = frozenset(repair.subject for repair in advice.sightings.values())
    return Fix(
        source=Lesson.Source.RECOVERY,
        trust=Trust.OBSERVED,
        basis=basis,
        lesson=advice.text,
        correct_version=min(worked, key=len, default=""),
        behaviour_change=advice.text,
        scope=Scope(subjects - {""}, frozenset(event.repo for event in events) - {""}),
        evidence=events[:EVIDENCE],
        witnesses=frozenset(event.user_id for event in events if event.user_id),
        confident=sessions >= limits.DUE_SESSIONS,
    )


def _warning(dangerous: dict[Event, str]) -> Fix:
    """Tell the owner how the agent got past the failure, and propose nothing."""
    lines = next(iter(dangerous.values()))
    return Fix(
        source=Lesson.Source.RECOVERY,
        trust=Trust.OBSERVED,
        basis="The agent got past it in a way that may do harm, which is no lesson.",
        lesson="",
        correct_version="",
        behaviour_change="",
        scope=Scope(),
        evidence=list(dangerous)[:EVIDENCE],
        confident=False,
        flag=safety.objection(lines),
    )


def _sessions(events: Iterable[Event]) -> int:
    """Count the events' sessions, taking an event without one as its own."""
    return len({event.session or event.pk for event in events})
