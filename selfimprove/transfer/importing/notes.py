"""Making learnings of notes, many at a time, in a way that asks for nobody's attention."""

import re
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from django.db.models import OuterRef

from learnings import authorship, lifecycle, timeline, totals
from learnings.groups import grouping, slugs
from learnings.lessons import versions
from learnings.models import Activity, Event, Learning, Lesson, Passage, ScopeRepo, SearchEntry, Tag
from learnings.search import index
from selfimprove.core.vocabulary import LearningType, Status, Trust
from selfimprove.projects.access import Actor
from selfimprove.transfer.importing.entries import NoteIn
from selfimprove.transfer.models import Extra, Origin

# An escalation that nobody has answered in this long is history, and no longer a question.
STILL_ASKED = timedelta(days=30)
_SLUG = re.compile(r"[a-z0-9_-]{1,120}")

Arrival = tuple[NoteIn, Origin]


def create(arrivals: Sequence[Arrival], *, by: Actor, now: datetime) -> None:
    """Create a learning for each note, and point its origin at it.

    The caller holds the project's lock.
    """
    learnings = [_learning(note, origin, by, now) for note, origin in arrivals]
    _name(learnings, by)
    Learning.objects.bulk_create(learnings)
    made = [(*arrival, learning) for arrival, learning in zip(arrivals, learnings, strict=True)]
    _teach([(note, learning) for note, _, learning in made if note.lesson], by, now)
    for _, origin, learning in made:
        origin.learning = learning
    Passage.objects.bulk_create(
        passage
        for learning in learnings
        for passage in authorship.new_passages(learning, {}, by.user, by_agent=by.is_agent)
    )
    Tag.objects.bulk_create(
        Tag(learning=learning, name=name) for note, _, learning in made for name in note.tags
    )
    Extra.objects.bulk_create(
        Extra(learning=learning, name=name, text=text)
        for note, _, learning in made
        for name, text in note.extras
    )
    # An entry with no date did not happen today, so it has no event for a pattern to count.
    Event.objects.bulk_create(
        _event(note, learning, now) for note, _, learning in made if note.first_seen
    )
    if learnings:
        totals.recount(by.project, [learning.pk for learning in learnings])
    Activity.objects.bulk_create(
        timeline.import_entry(learning.pk, f"Imported from {origin.path}.", by=by, now=now)
        for _, origin, learning in made
    )
    SearchEntry.objects.bulk_create(
        index.entry(learning, note.tags, []) for note, _, learning in made
    )


def settle(learning: Learning, said: str, now: datetime) -> None:
    """Give a learning the status that its file's status means here.

    The caller saves it.
    """
    _set_status(learning, _status(learning, said, learning.lesson_id is not None, now))


def _status(learning: Learning, said: str, has_lesson: bool, now: datetime) -> Status:
    """Work out a learning's status here from the one that its file gave."""
    is_mistake = learning.type in (LearningType.ERROR, LearningType.CORRECTION)
    match said:
        case Status.DISMISSED:
            return Status.DISMISSED
        case Status.FIXED | Status.RESOLVED | Status.PROMOTED:
            return Status.PROMOTED if has_lesson else Status.RESOLVED
        case Status.ESCALATED if now - learning.last_seen < STILL_ASKED:
            return Status.ESCALATED
    is_open = learning.type == LearningType.REQUEST or (is_mistake and bool(said))
    return Status.PROMOTED if has_lesson and not is_open else Status.REVIEWED


def _set_status(learning: Learning, status: Status) -> None:
    learning.status = status
    learning.promoted_to = lifecycle.promotion_target(learning) if status is Status.PROMOTED else ""


def _learning(note: NoteIn, origin: Origin, by: Actor, now: datetime) -> Learning:
    """Build an unsaved learning from a note."""
    first_seen = note.first_seen or note.last_seen or now
    words = {"type", "severity", "area", "task_slug", "context", "issue", "cause", "correction"}
    learning = Learning(
        project=by.project,
        slug=note.slug if _SLUG.fullmatch(note.slug) else "",
        title=note.title or grouping.title_of(note.context or note.lesson) or "Untitled",
        error_type=note.error_type or "",
        reported=True,
        imported=True,
        author=by.user,
        by_agent=by.is_agent,
        count=note.count,
        first_seen=first_seen,
        last_seen=max(first_seen, note.last_seen or first_seen),
        status=Status.REVIEWED,
        **note.model_dump(include=words),
    )
    # When it was settled is not known. Today would put every old entry into today's news.
    learning.status_since = min(learning.last_seen, now)
    # An agent settles nothing. Its insights are shelved, as the next review would do one by one.
    is_insight = note.type in (LearningType.INSIGHT, LearningType.SUCCESS) and note.lesson
    if not by.is_agent:
        _set_status(learning, _status(learning, origin.status, bool(note.lesson), now))
    elif is_insight:
        _set_status(learning, Status.PROMOTED)
    return learning


def _name(learnings: list[Learning], by: Actor) -> None:
    """Give each new learning a slug.

    Each keeps the slug that it came with, if that is free.
    """
    wanted = [learning.slug or slugs.stem(learning) for learning in learnings]
    taken = set(by.project.learnings.filter(slug__in=wanted).values_list("slug", flat=True))
    for learning, slug in zip(learnings, wanted, strict=True):
        learning.slug = f"{slugs.stem(learning)}-{secrets.token_hex(4)}" if slug in taken else slug
        taken.add(learning.slug)


def _teach(taught: list[tuple[NoteIn, Learning]], by: Actor, now: datetime) -> None:
    """Write the first lesson of each of these new learnings."""
    written = Lesson.objects.bulk_create(
        Lesson(
            learning=learning,
            version=1,
            imported=True,
            text=note.lesson,
            text_hash=versions.text_hash(note.lesson),
            trust=Trust.UNREVIEWED if by.is_agent else Trust.APPROVED,
            source=Lesson.Source.AGENT if by.is_agent else Lesson.Source.PERSON,
            author=by.user,
            created_at=now,
        )
        for note, learning in taught
    )
    for (_, learning), lesson in zip(taught, written, strict=True):
        learning.lesson = lesson
    own = Lesson.objects.filter(learning=OuterRef("pk")).order_by().values("pk")
    Learning.objects.filter(pk__in=[one.learning_id for one in written]).update(lesson=own[:1])
    ScopeRepo.objects.bulk_create(
        ScopeRepo(lesson=lesson, repo=note.repo)
        for (note, _), lesson in zip(taught, written, strict=True)
        if note.repo
    )
    if by.is_agent:
        witness = Lesson.witnesses.through
        witness.objects.bulk_create(witness(lesson=lesson, user=by.user) for lesson in written)


def _event(note: NoteIn, learning: Learning, now: datetime) -> Event:
    """Build the unsaved event that stands for an imported note."""
    return Event(
        project=learning.project,
        uid=f"import:{uuid4()}",
        learning=learning,
        type=note.type,
        user=learning.author,
        repo=note.repo,
        occurred_at=learning.last_seen,
        received_at=now,
    )
