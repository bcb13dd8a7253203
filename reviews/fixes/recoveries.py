"""The same recovery in two sessions is a fix. One sighting is only a proposal."""

from collections import defaultdict

from learnings.lessons.scope import Scope
from learnings.models import Event, Learning, Lesson
from reviews.fixes import changes
from reviews.fixes.changes import Change
from reviews.fixes.fix import EVIDENCE, Fix
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trust
from selfimprove.projects.models import Project

SESSIONS = 2
# The latest recoveries stand for the rest.
_SAMPLE = 200
# A longer change tells a story, and not a lesson.
_LONGEST = limits.STEP_LENGTH
_QUOTED = 80


def find(learning: Learning) -> Fix | None:
    recovered = learning.events.filter(recovery__isnull=False).defer("output", "text")
    made = {event: _short_changes(event) for event in recovered.order_by("-occurred_at")[:_SAMPLE]}
    sightings: dict[tuple[str, Change], list[Event]] = defaultdict(list)
    for event, its_changes in made.items():
        for change in its_changes:
            sightings[event.subject, change].append(event)
    if not sightings:
        return None
    events = max(sightings.values(), key=_sessions)
    return _fix(events, _shared(events, made))


def add_witnesses(project: Project) -> None:
    """An observed lesson also goes to whoever's own sessions have since shown all that it says."""
    observed = project.learnings.filter(lesson__trust=Trust.OBSERVED, attempt__fixed=True)
    for lesson in Lesson.objects.filter(current_for__in=observed):
        learning = lesson.learning
        known = list(learning.attempt.evidence.all())
        theirs = learning.events.filter(recovery__isnull=False, user__isnull=False)
        for event in theirs.exclude(user__in=lesson.witnesses.all()).order_by("-pk")[:_SAMPLE]:
            made = {one: _short_changes(one) for one in [*known, event]}
            shared = _shared(list(made), made)
            if event.user_id and shared and _fix(list(made), shared).lesson == lesson.text:
                lesson.witnesses.add(event.user_id)


def _shared(events: list[Event], made: dict[Event, list[Change]]) -> list[Change]:
    """Only what every one of them did, so that nobody's agent gets words from another's alone."""
    return [change for change in made[events[0]] if all(change in made[one] for one in events)]


def _fix(events: list[Event], shared: list[Change]) -> Fix:
    sessions = _sessions(events)
    habit = changes.in_words(shared)
    lesson = f"This failure went away after {habit}."
    failed = {event.command for event in events}
    if len(failed) == 1 and 0 < len(call := failed.pop()) <= _QUOTED and "\n" not in call:
        lesson = f"When `{call}` failed, it worked after {habit}."
    worked = list(dict.fromkeys(event.recovery["command"] for event in events))
    is_news = worked[0] not in habit and events[0].command not in worked[0]
    if len(worked) == 1 and len(worked[0]) <= _LONGEST and is_news:
        lesson += f" The call that worked: `{worked[0]}`"
    steps = dict.fromkeys(change.line for change in shared if change.line)
    if sessions >= SESSIONS:
        basis = f"The same recovery worked in {sessions} sessions."
    else:
        basis = "A recovery worked in one session, which is too few to rely on."
    return Fix(
        source=Lesson.Source.RECOVERY,
        trust=Trust.OBSERVED,
        basis=basis,
        lesson=lesson,
        correct_version="\n".join([*steps, *worked[:EVIDENCE]]),
        behaviour_change=f"Avoid the failure by {habit}.",
        scope=Scope(
            frozenset([events[0].subject]) - {""}, frozenset(event.repo for event in events) - {""}
        ),
        evidence=events[:EVIDENCE],
        witnesses=frozenset(event.user_id for event in events if event.user_id),
        confident=sessions >= SESSIONS and len(shared) <= changes.MOST_CHANGES,
    )


def _short_changes(event: Event) -> list[Change]:
    found = changes.in_recovery(event)
    return [change for change in found if len(change.before + change.after) <= _LONGEST]


def _sessions(events: list[Event]) -> int:
    return len({event.session or event.pk for event in events})
