"""Which lessons suit a failure, a task or the start of a session. Nothing is recorded here."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from django.db.models import Case, Exists, F, OuterRef, QuerySet, When

from learnings import search
from learnings.groups import grouping, replies
from learnings.ingest.schemas import EventIn, Failure
from learnings.models import Event, GroupKey, Learning, Lesson
from learnings.recall import strength
from learnings.recall.trust import Moment, RecallRequest, allowed
from learnings.search import Match, Pool, Query
from selfimprove.core import repairs, shell, synced
from selfimprove.core.fingerprint import Fingerprint, fingerprint
from selfimprove.core.vocabulary import ErrorType, Severity, Status, Trust
from selfimprove.projects.access import Actor

# How many more than asked for are looked at, since some will be too long or say the same.
_SPARE = 20
_SPARE_FOR_LOADED = 300  # and how many more, to find those that the runtime has loaded itself

# At session start, how much a lesson matters by its severity. Having been learned in this repo
# triples that, and frequency multiplies it by up to four, of which half comes by the tenth event.
_GRAVITY = {Severity.CRITICAL: 16, Severity.HIGH: 4, Severity.MEDIUM: 2, Severity.LOW: 1}
_HERE = 3
_FREQUENCY = 1 + 3.0 * F("count") / (F("count") + 10)

_LESSONS = """
    SELECT lesson.id, learning_id, text, trust, created_at, used_at, subject.name AS subject_name
    FROM learnings_lesson AS lesson LEFT JOIN learnings_subject AS subject ON lesson_id = lesson.id
    WHERE lesson.id IN ({ids}) ORDER BY subject.name
"""


@dataclass(frozen=True)
class Offer:
    """Lessons that may be given, the best first."""

    moment: Moment
    lessons: list[Lesson]
    key_hash: str = ""  # the failure's grouping key
    matches: list[Match] = field(default_factory=list)  # all that were weighed for a task
    loaded: list[Lesson] = field(default_factory=list)  # the agent has these already
    # By lesson. A subject comes from tool output, so it is named only on request.
    subjects: dict[int, list[str]] = field(default_factory=dict)


def on_question(failure: Failure | None, query: Query, request: RecallRequest) -> Offer:
    """Offer the failure's lessons or, if it has none, the task's."""
    if failure:
        offer = on_failure(failure, request)
        if offer.lessons or not (query.words or query.task_slug or query.tags):
            return offer
    return on_task(query, request)


def on_failure(failure: Failure, request: RecallRequest) -> Offer:
    """Offer the lessons for a failure or, with none, what worked earlier in the session."""
    kind = fingerprint(failure.tool, failure.command, failure.output)
    learnings = allowed(request, Moment.FAILURE, kind.subject)
    found = about_failure(kind, learnings, _pool(request, Moment.FAILURE, kind.subject), request)
    lessons = [one.lesson for one in found if one.lesson]
    return Offer(Moment.FAILURE, lessons or _worked_earlier(kind, request), kind.key)


def _worked_earlier(kind: Fingerprint, request: RecallRequest) -> list[Lesson]:
    """Return, as a lesson that is not stored, what mended this failure earlier in the session."""
    if not request.session or kind.churn:
        return []
    earlier = request.actor.project.events.filter(
        key__key_hash=kind.key,
        key__project=request.actor.project,
        session=request.session,
        user=request.actor.user,
        recovery__isnull=False,
        learning__lessons=None,  # else a lesson of its own was turned down, or is for elsewhere
    ).exclude(learning__status=Status.DISMISSED)
    for event in earlier.order_by("-occurred_at")[:_SPARE]:
        evidence = repairs.Evidence(event.tool, event.command, event.output, event.recovery)
        if advice := repairs.for_repeat(evidence, kind):
            return [Lesson(learning_id=event.learning_id, text=advice, trust=Trust.OBSERVED)]
    return []


def unrecovered(event: EventIn, learning: int | None, actor: Actor) -> list[str]:
    """List the session's earlier commands that failed this way and have no recovery yet."""
    if not (event.session and shell.is_shell(event.tool)):
        return []
    latest = Event.objects.filter(learning=learning or 0, learning__churn=False)
    rows = latest.order_by("-occurred_at").values_list("uid", "session", "user", "recovery")
    return [
        uid
        for uid, *rest in rows[:_SPARE]
        if uid != event.id and rest == [event.session, actor.user.pk, None]
    ]


def about_failure(
    kind: Fingerprint, learnings: QuerySet[Learning], reports: Pool, request: RecallRequest
) -> list[Learning]:
    """Find the failure's own group, then the reports that quote its error."""
    project = request.actor.project
    key = grouping.Keys(project, [kind]).find(kind)
    own = [key.learning_id, *_corrections_after(key, kind)] if key else []
    matches = search.rank(project, reports, Query(kind.headline), request.limit).matches
    found = search.Results(learnings, own + [match.learning for match in matches])[:]
    return [one for one in found if one.pk in own or one.quotes(kind.headline, kind.subject)]


def _corrections_after(key: GroupKey, kind: Fingerprint) -> list[int]:
    """List the corrections that people typed just after this very error."""
    if kind.churn or kind.error_type == ErrorType.TOOL_MISUSE:  # they were about something else
        return []
    same = Event.objects.filter(learning=key.learning_id, headline=kind.headline)
    return list(replies.after(same, key.project_id).values_list("learning", flat=True)[:_SPARE])


def on_task(query: Query, request: RecallRequest) -> Offer:
    """Offer the closest lessons on request, and unasked only those that match strongly."""
    moment = Moment.PROMPT if request.push else Moment.REQUEST
    pool = _pool(request, moment, grouping.subject_in(query.words))
    ranking = search.rank(request.actor.project, pool, query, request.limit)
    if not request.push:
        lessons, subjects = _load(ranking.matches)
        return Offer(moment, lessons, matches=ranking.matches, subjects=subjects)
    strong = strength.strong(ranking)
    lessons, subjects = _load(strong)
    labelled = {match.lesson for match in strong if match.is_labelled}
    unnamed = {pk for pk, names in subjects.items() if not strength.names_any(ranking, names)}
    lessons = [one for one in lessons if one.pk in labelled or one.pk not in unnamed]
    return Offer(moment, lessons, matches=ranking.matches)


def at_session_start(request: RecallRequest) -> Offer:
    """Offer the lessons for grave and frequent mistakes, with a good record, first."""
    gravity = Case(*(When(severity=name, then=points) for name, points in _GRAVITY.items()))
    importance = gravity * _FREQUENCY * (1 + F("lesson__score"))
    if request.repo:
        seen_here = Exists(Event.objects.filter(learning=OuterRef("pk"), repo=request.repo))
        importance *= Case(When(seen_here, then=_HERE), default=1)
    learnings = allowed(request, Moment.BRIEFING).order_by(importance.desc(), "-last_seen", "-pk")
    wanted = request.limit + _SPARE
    first = learnings[: wanted + (_SPARE_FOR_LOADED if request.loaded else 0)]
    lessons = [one.lesson for one in first if one.lesson]
    loaded = [one for one in lessons if synced.is_among(one.text, request.loaded)]
    others = [one for one in lessons if one not in loaded]
    return Offer(Moment.BRIEFING, others[:wanted], loaded=loaded)


def _load(matches: list[Match]) -> tuple[list[Lesson], dict[int, list[str]]]:
    """Load the matches' lessons and subjects, in raw SQL: the ORM would double a recall's time."""
    ids = [match.lesson for match in matches]
    statement = _LESSONS.format(ids=", ".join(["%s"] * len(ids)))
    found: dict[int | None, Lesson] = {}
    subjects: dict[int, list[str]] = {}
    for lesson in Lesson.objects.raw(statement, ids) if ids else []:
        found[lesson.pk] = lesson
        if name := vars(lesson)["subject_name"]:
            subjects.setdefault(lesson.pk, []).append(name)
    return [found[pk] for pk in ids if pk in found], subjects


def _pool(request: RecallRequest, moment: Moment, subject: str) -> Pool:
    """Give the learnings to search for this request.

    Building its SQL takes longer than running it, so like requests share that.
    """
    alike = RecallRequest(request.actor, request.push, request.repo)
    if moment == Moment.PROMPT:
        alike = replace(alike, session=request.session, context=request.context)
    return _kept_pool(alike, moment, subject)


@lru_cache(maxsize=256)
def _kept_pool(request: RecallRequest, moment: Moment, subject: str) -> Pool:
    """Build the pool of learnings that this request may search."""
    learnings = allowed(request, moment, subject)
    # A captured failure is found by its group. Only a written one has to be searched for.
    return Pool.of(learnings.filter(reported=True) if moment == Moment.FAILURE else learnings)
