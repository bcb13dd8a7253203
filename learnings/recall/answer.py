"""The text that an agent gets, and the record that it got it."""

import re
from dataclasses import dataclass
from datetime import datetime

from learnings.lessons import deliveries, proof
from learnings.models import Lesson
from learnings.recall import blocks
from learnings.recall.moments import Offer
from learnings.recall.trust import Moment, RecallRequest
from selfimprove.core.vocabulary import Trust

HEADINGS = {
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
    receipt: deliveries.Receipt


def deliver(offer: Offer, request: RecallRequest, now: datetime) -> Answer:
    """Compose the agent's answer, and record its lessons as delivered."""
    answer = compose(offer, request)
    record(answer, request, now)
    return answer


def compose(offer: Offer, request: RecallRequest) -> Answer:
    """Build the text of the offered lessons that fit the budget, and their receipt."""
    lessons, text = section(offer, request.limit, blocks.room(request.budget))
    return Answer(lessons, blocks.join([text]), receipt_for(offer, lessons))


def receipt_for(offer: Offer, given: list[Lesson]) -> deliveries.Receipt:
    ids = [lesson.pk for lesson in given if lesson.pk]  # the catalogue's are not stored
    return deliveries.Receipt(moment=offer.moment, lessons=ids, key_hash=offer.key_hash)


def section(offer: Offer, limit: int, room: int) -> tuple[list[Lesson], blocks.Section]:
    """Lay out as many whole lessons as fit, in order."""
    given: list[Lesson] = []
    lines = blocks.Section(HEADINGS[offer.moment], room)
    for lesson in offer.lessons:
        if len(given) == limit:
            break
        is_new = all(lesson.text != other.text for other in given)  # one fix may serve two tools
        if is_new and lines.add(line(lesson, offer.subjects.get(lesson.pk, []))):
            given.append(lesson)
    return given, lines


def record(given: Answer, request: RecallRequest, now: datetime) -> None:
    """Record the deliveries, unless the caller will confirm them."""
    proof.note_use([lesson for lesson in given.lessons if lesson.pk], request.actor.project.pk, now)
    if request.session and given.receipt.lessons and not request.confirms:
        where = {"session": request.session, "context": request.context, "call_id": request.call_id}
        confirmation = deliveries.Confirmation(**given.receipt.model_dump(), **where, at=now)
        deliveries.record(confirmation, given.receipt.lessons, by=request.actor)


def line(lesson: Lesson, subjects: list[str]) -> str:
    """Format a lesson as a list item, with its learning, subjects and trust."""
    subjects = list(filter(_NAME.fullmatch, subjects))  # anything else could hold an instruction
    notes = [
        f"learning {lesson.learning_id}",
        f"about {', '.join(subjects)}" if subjects else "",
        _LABELS.get(Trust(lesson.trust)),
    ]
    # Indented, so that a lesson's own lines cannot pass for another lesson with another label.
    text = "\n  ".join(lesson.text.splitlines())
    return f"- ({'; '.join(filter(None, notes))}) {text}"
