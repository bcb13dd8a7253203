"""What has been observed of each lesson, in its present words. None of it shows a cause."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum

from learnings.lessons.places import Place
from learnings.models import (
    Delivery,
    Event,
    Feedback,
    Guard,
    Learning,
    Lesson,
    LessonTotal,
    Subject,
    ThinnedEvent,
)
from learnings.models.lesson import REPEATED
from selfimprove.core.vocabulary import MISTAKES
from selfimprove.projects import late_writes

_DAY = timedelta(days=1)
# An agent names its own sessions, so one person's verdicts could otherwise outweigh everyone's.
_VERDICTS_EACH = 3
# So much neutral evidence is assumed, which keeps one observation from deciding a rank.
_DOUBT = 4


@dataclass
class Record:
    sessions: int = 0  # in which it was shown
    repeated: int = 0  # of those, with the same failure afterwards
    missed: int = 0  # sessions that had the failure and were never shown it
    helpful: int = 0
    harmful: int = 0
    is_watched: bool = False  # whether a breach would have been seen

    @property
    def measured(self) -> bool:
        """Say whether a repeat of the mistake would show, or has shown."""
        return self.is_watched or self.repeated > 0

    @property
    def held(self) -> int:
        """Count the sessions that had the lesson and no repeat, or 0 if none could show."""
        return max(0, self.sessions - self.repeated) if self.measured else 0

    @property
    def score(self) -> float:
        """Rate how well the lesson has worked, for ranking.

        A quiet session says little, as the mistake may not have come up. A miss shows a need.
        """
        good = self.helpful + min(_DOUBT, (self.held + self.missed) / 4)
        bad = 2 * self.harmful + self.repeated
        return (good - bad) / (good + bad + _DOUBT)


def of(learning: Learning) -> Record:
    """Count one learning's deliveries, repeats and feedback."""
    return records(Learning.objects.filter(pk=learning.pk))[learning.pk]


def records(
    learnings: QuerySet[Learning], since: datetime | None = None, place: Place | None = None
) -> dict[int, Record]:
    """Count each learning's deliveries, repeats and feedback, in a fixed number of queries.

    `since` is the start of a day, in the project's time zone.
    """
    found: dict[int, Record] = defaultdict(Record)
    if place:
        _count_sessions(found, learnings, since, place)
    else:
        _read_sessions(found, learnings, since)
    for pk in _watched(learnings).values_list("pk", flat=True):
        found[pk].is_watched = True
    feedback = Feedback.objects.filter(_of_present_words(learnings, since, place))
    said = feedback.values_list("lesson__learning", "verdict", "user")
    for pk, verdict, _, times in said.annotate(Count("pk")):
        setattr(found[pk], verdict, getattr(found[pk], verdict) + min(times, _VERDICTS_EACH))
    return found


def _read_sessions(
    found: dict[int, Record], learnings: QuerySet[Learning], since: datetime | None
) -> None:
    """Fill in the sessions from the running totals."""
    days = LessonTotal.objects.filter(
        Q(day__gte=since.date()) if since else Q(), learning__in=learnings
    )
    for pk, *sums in days.values_list("learning").annotate(
        Sum("shown"), Sum("repeated"), Sum("missed")
    ):
        found[pk] = Record(*sums)
    if since is None:  # thinned deliveries have no dates
        worded = Lesson.objects.filter(
            learning__in=learnings, text=F("learning__lesson__text"), thinned_sessions__gt=0
        )
        for pk, sessions in worded.values_list("learning").annotate(Sum("thinned_sessions")):
            found[pk].sessions += sessions


def _count_sessions(
    found: dict[int, Record], learnings: QuerySet[Learning], since: datetime | None, place: Place
) -> None:
    """Count the sessions of one place. It has no totals, as it may be known only after a scan."""
    given = Delivery.objects.filter(_of_present_words(learnings, since, place))
    for pk, sessions, repeated in given.values_list("lesson__learning").annotate(
        sessions=Count("session", distinct=True),
        repeated=Count("session", distinct=True, filter=REPEATED),
    ):
        found[pk].sessions, found[pk].repeated = sessions, repeated

    lately = Q(occurred_at__gte=since) if since else Q()
    misses = missed_events(learnings).filter(lately, place.of_rows())
    for pk, sessions, alone in misses.values_list("learning").annotate(
        sessions=Count("session", distinct=True, filter=~Q(session="")),
        alone=Count("pk", filter=Q(session="")),
    ):
        found[pk].missed = sessions + alone

    thinned = ThinnedEvent.objects.filter(
        lately,
        place.of_rows("example__"),
        missed__learning__in=learnings,
        missed__text=F("example__learning__lesson__text"),
    )
    for pk, sessions in thinned.values_list("example__learning").annotate(Count("pk")):
        found[pk].missed += sessions


def _of_present_words(
    learnings: QuerySet[Learning], since: datetime | None, place: Place | None
) -> Q:
    """Match the deliveries, or the feedback, of these learnings' lessons as they now read."""
    present = Q(lesson__learning__in=learnings, lesson__text=F("lesson__learning__lesson__text"))
    return present & (Q(at__gte=since) if since else Q()) & (place.of_sessions() if place else Q())


def _watched(learnings: QuerySet[Learning]) -> QuerySet[Learning]:
    """Find the learnings whose breach shows: as a captured or quoted failure, or to a guard."""
    matched = Delivery.objects.filter(lesson__learning=OuterRef("pk")).exclude(key_hash="")
    guards = Guard.objects.filter(learning=OuterRef("pk"), state=Guard.State.ON)
    return learnings.exclude(lesson=None).filter(
        Q(reported=False) | Exists(matched) | Exists(guards)
    )


def update_scores(learnings: QuerySet[Learning]) -> None:
    """Store each lesson's score, so that a recall has nothing to count."""
    found = records(learnings)
    lessons = Lesson.objects.filter(current_for__in=learnings)
    for pk, learning, stored in lessons.values_list("pk", "learning", "score"):
        if (score := found[learning].score) != stored:
            Lesson.objects.filter(pk=pk).update(score=score)


def note_use(lessons: Iterable[Lesson], project: int, now: datetime) -> None:
    """Note the day on which lessons were last given, so that a recall seldom has to write."""
    if stale := [one.pk for one in lessons if now - (one.used_at or one.created_at) > _DAY]:
        late_writes.run(lambda: Lesson.objects.filter(pk__in=stale).update(used_at=now), project)


def missed_events(learnings: QuerySet[Learning]) -> QuerySet[Event]:
    """Find the mistakes made after their lesson was written, where it was not shown."""
    worded = Lesson.objects.filter(
        learning=OuterRef("learning"), text=OuterRef("learning__lesson__text")
    )
    written_at = Subquery(worded.order_by("created_at").values("created_at")[:1])
    given = Delivery.objects.filter(
        lesson__learning=OuterRef("learning"),
        session=OuterRef("session"),
        context=OuterRef("context"),
    )
    subjects = Subject.objects.filter(lesson=OuterRef("learning__lesson"))
    return Event.objects.filter(
        Q(subject="") | ~Exists(subjects) | Exists(subjects.filter(name=OuterRef("subject"))),
        ~Exists(given),
        learning__in=learnings.exclude(lesson=None),
        type__in=MISTAKES,
        occurred_at__gt=written_at,
    )
