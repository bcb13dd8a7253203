"""Why a lesson is given or held back, in words for the preview page."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from learnings import search
from learnings.groups import grouping
from learnings.ingest.schemas import Failure
from learnings.models import Event, Learning, Lesson
from learnings.recall import moments, trust
from learnings.recall.moments import Offer
from learnings.recall.trust import Moment, RecallRequest
from learnings.search import Match, Pool, Query
from selfimprove.core import search_terms
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.text import shorten

# Enough to hold the lesson that somebody expected, and few enough to read.
_NEAR_MISSES = 8
_EVENTS = 200


@dataclass(frozen=True)
class Reason:
    learning: Learning
    fits: str
    held_back: str  # empty if it is given
    score: float | None


def explain(
    offer: Offer, given: list[Lesson], request: RecallRequest, query: Query, failure: Failure | None
) -> list[Reason]:
    """Give a reason for each lesson that is given, and for the nearest of those that are not."""
    everything = trust.with_lessons(request.actor).select_related("lesson")
    matches: list[Match] = []
    others: dict[int, str] = {}
    subject = ""
    if failure and offer.moment == Moment.FAILURE:
        kind = fingerprint(failure.tool, failure.command, failure.output)
        subject, reports = kind.subject, Pool.of(everything.filter(reported=True))
        near = [one.pk for one in moments.about_failure(kind, everything, reports, request)]
        if not near:
            others = _of_other_commands(kind.headline, everything)
            near = list(others)
    elif offer.moment == Moment.BRIEFING:
        near = [lesson.learning_id for lesson in offer.lessons[: len(given) + _NEAR_MISSES // 2]]
        near += everything.order_by("-last_seen").values_list("pk", flat=True)[: request.limit * 2]
    else:
        subject = grouping.subject_in(query.words)
        matches = search.rank(request.actor.project, Pool.of(everything), query, 0).matches
        near = [match.learning for match in matches]

    served = [lesson.learning_id for lesson in given]
    shown = list(dict.fromkeys(served + near))[: len(served) + _NEAR_MISSES]
    barred = _barred(shown, request, offer.moment, subject) | others
    weighed = {match.learning: match for match in [*matches, *offer.matches]}
    reasons = []
    for learning in search.Results(everything, shown)[:]:
        match, pk = weighed.get(learning.pk), learning.pk
        fits = _matched(match, query) if match else _relevance(learning, offer.moment, request.repo)
        if pk in others:
            fits = iter(["It has this error line."])
        why_not = (
            "" if pk in served else barred.get(pk) or _left_out(learning, offer, given, request)
        )
        score = match.score if match else None
        reasons.append(Reason(learning, " ".join([*fits, *_record(learning)]), why_not, score))
    return reasons


def _of_other_commands(headline: str, learnings: QuerySet[Learning]) -> dict[int, str]:
    """Find the learnings that have this error line from another call, and say from which."""
    same = Event.objects.filter(learning__in=learnings, headline=headline).order_by("-pk")
    calls = same.values_list("learning", "tool", "command")[:_EVENTS]
    return {
        pk: f"It is for this error from {shorten(command or tool, 80)}. "
        "Fill in the tool and command that failed."
        for pk, tool, command in calls
    }


def _barred(ids: list[int], request: RecallRequest, moment: Moment, subject: str) -> dict[int, str]:
    """Name the first rule that each of these learnings does not meet."""
    barred: dict[int, str] = {}
    for rule in trust.rules(request, moment, subject):
        passing = Learning.objects.filter(rule.condition, pk__in=ids).values_list("pk", flat=True)
        barred = dict.fromkeys(set(ids) - set(passing), rule.otherwise) | barred
    return barred


def _left_out(learning: Learning, offer: Offer, given: list[Lesson], request: RecallRequest) -> str:
    """Say why an allowed lesson was not given."""
    lesson = learning.lesson
    assert lesson
    if any(lesson.text == other.text for other in given):
        return "Another lesson says the same."
    if offer.moment == Moment.PROMPT and lesson not in offer.lessons:
        named = f", or the prompt does not name {' or '.join(lesson.subjects)}"
        return f"The match is too weak to push unasked{named if lesson.subjects else ''}."
    ahead = offer.lessons[: offer.lessons.index(lesson)] if lesson in offer.lessons else given
    if sum(other in given for other in ahead) == request.limit:
        return f"Only the first {request.limit} are given."
    return "The budget has no room left for it."


def _matched(match: Match, query: Query) -> Iterator[str]:
    """Yield sentences on what a lesson has in common with the task."""
    if match.is_task:
        yield "It belongs to this task."
    if match.tags:
        yield f"It is tagged {', '.join(match.tags)}."
    written = dict.fromkeys(word.casefold() for word in search_terms.words(query.words))
    stems = {stem for word in written for stem in search_terms.for_query(word)}
    shared = [word for word in written if match.shared.keys() & search_terms.for_query(word)]
    shared += [part for part in match.shared if part not in stems]  # of an identifier
    if shared:
        yield f"Words in common: {', '.join(shared)}."


def _relevance(learning: Learning, moment: Moment, repo: str) -> Iterator[str]:
    """Yield a sentence on why a lesson suits the failure or the session's start."""
    if moment == Moment.FAILURE:
        yield "It quotes this error." if learning.reported else "This failure is in its group."
        return
    times = "once" if learning.count == 1 else f"{learning.count} times"
    here = ", and in this repo" if repo and learning.events.filter(repo=repo).exists() else ""
    yield f"{learning.severity.capitalize()} severity, seen {times}{here}."


def _record(learning: Learning) -> Iterator[str]:
    """Yield a sentence on how the lesson's track record affects its rank."""
    if learning.lesson and (score := learning.lesson.score):
        yield f"Its record {'raises' if score > 0 else 'lowers'} its rank."
