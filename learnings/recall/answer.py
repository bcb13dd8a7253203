"""The text that an agent gets, and the record that it got it."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import IntegrityError, transaction

from learnings.lessons import proof
from learnings.models import Delivery, Lesson
from learnings.recall import blocks
from learnings.recall.moments import Offer
from learnings.recall.trust import Moment, RecallRequest
from selfimprove.core.vocabulary import Trust

_HEADINGS = {
    Moment.FAILURE: "This failure has happened before. What was learned:",
    Moment.PROMPT: "Lessons from earlier work that match this task:",
    Moment.REQUEST: "Lessons from earlier work that match:",
    Moment.BRIEFING: "Lessons from earlier work here:",
}
_LABELS = {
    Trust.OBSERVED: "observed in earlier sessions, not approved by a person",
    Trust.UNREVIEWED: "unreviewed, written by an agent or a model",
}
_NAME = re.compile(r"[\w@./+-]{1,80}")


@dataclass(frozen=True)
class Answer:
    lessons: list[Lesson]
    text: str


def deliver(offer: Offer, request: RecallRequest, now: datetime) -> Answer:
    answer = compose(offer, request)
    stored = [lesson for lesson in answer.lessons if lesson.pk]
    record(replace(offer, lessons=stored), request, now)
    return answer


def compose(offer: Offer, request: RecallRequest) -> Answer:
    lessons, text = section(offer, request.limit, blocks.room(request.budget))
    return Answer(lessons, blocks.join([text]))


def section(offer: Offer, limit: int, room: int) -> tuple[list[Lesson], blocks.Section]:
    """As many whole lessons as fit, in order."""
    given: list[Lesson] = []
    lines = blocks.Section(_HEADINGS[offer.moment], room)
    for lesson in offer.lessons:
        if len(given) == limit:
            break
        is_new = all(lesson.text != other.text for other in given)  # one fix may serve two tools
        if is_new and lines.add(_line(lesson, offer.subjects.get(lesson.pk, []))):
            given.append(lesson)
    return given, lines


def record(given: Offer, request: RecallRequest, now: datetime) -> None:
    proof.note_use(given.lessons, now)
    if not (request.session and given.lessons):
        return
    with suppress(IntegrityError), transaction.atomic():  # a lesson has just been deleted
        Delivery.objects.bulk_create(
            Delivery(
                lesson=lesson,
                user=request.actor.user,
                session=request.session,
                moment=given.moment,
                call_id=request.call_id,
                key_hash=given.key_hash,
                at=now,
            )
            for lesson in given.lessons
        )


def _line(lesson: Lesson, subjects: list[str]) -> str:
    subjects = list(filter(_NAME.fullmatch, subjects))  # anything else could hold an instruction
    notes = [
        f"learning {lesson.learning_id}",
        f"about {', '.join(subjects)}" if subjects else "",
        _LABELS.get(Trust(lesson.trust)),
    ]
    # Indented, so that a lesson's own lines cannot pass for another lesson with another label.
    text = "\n  ".join(lesson.text.splitlines())
    return f"- ({'; '.join(filter(None, notes))}) {text}"
