"""A report whose lesson exists already adds to the learning that has it."""

from datetime import datetime

from learnings import authorship, search, timeline, totals
from learnings.ingest.schemas import Report
from learnings.lessons import archive, versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Learning, Lesson, Tag
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity, Status, Trust
from selfimprove.projects.access import Actor


def find_duplicate(report: Report, scope: Scope, by: Actor) -> Learning | None:
    """Find the learning with this lesson, unless the report would lose something by joining it."""
    if not report.lesson:
        return None
    same = Lesson.objects.filter(
        text_hash=versions.text_hash(report.lesson), current_for__project=by.project
    )
    for lesson in same.exclude(learning__status=Status.DISMISSED).order_by("pk"):
        learning = lesson.learning
        lock_learning(learning)
        if learning.lesson == lesson and _may_join(learning, lesson, report, scope, by):
            return learning
    return None


def add(learning: Learning, report: Report, scope: Scope, *, by: Actor, now: datetime) -> None:
    """Count the report as a sighting. If its sender may edit the learning, add its words too."""
    assert learning.lesson
    error_type = learning.error_type
    learning.count, learning.last_seen = learning.count + 1, max(learning.last_seen, now)
    timeline.add(learning, f"Recorded the same lesson again: {report.context}", by=by, now=now)
    if versions.may_edit(learning, by):
        before = authorship.texts(learning)
        _take_words(learning, report)
        authorship.record(learning, before, by.user, by_agent=by.is_agent)
    learning.save()
    if learning.error_type != error_type:
        totals.recount(by.project, [learning.pk])
    if not by.is_agent:
        wider = Scope.of(learning.lesson) | scope
        versions.write(learning, learning.lesson.text, by=by, now=now, scope=wider)
        archive.keep(learning, by=by, now=now)
    search.refresh(learning)


def _may_join(learning: Learning, lesson: Lesson, report: Report, new: Scope, by: Actor) -> bool:
    """Say whether the report may join that learning.

    An agent widens no lesson, wakes none, and leaves another person's unread one to them.
    """
    scope = Scope.of(lesson)
    if scope.subjects and not new.subjects:
        return False
    if not by.is_agent:
        return all(len(text) <= limits.TEXT_LENGTH for text in _words(learning, report).values())
    is_trusted = lesson.trust == Trust.APPROVED or lesson.author_id == by.user.pk
    return is_trusted and scope | new == scope and not learning.archived_at


def _words(learning: Learning, report: Report) -> dict[str, str]:
    """Join the report's text fields to the learning's, leaving out what it already says."""
    joined = {}
    for field in ("context", "issue", "cause", "correction"):
        ours, theirs = getattr(learning, field), getattr(report, field)
        joined[field] = ours if theirs in ours else f"{ours}\n\n{theirs}".strip()
    return joined


def _take_words(learning: Learning, report: Report) -> None:
    """Add the report's text, tags and missing details to the learning."""
    for field, text in _words(learning, report).items():
        if len(text) <= limits.TEXT_LENGTH:
            setattr(learning, field, text)
    for field in ("area", "task_slug", "error_type"):
        setattr(learning, field, getattr(learning, field) or getattr(report, field) or "")
    learning.severity = next(one for one in Severity if one in (learning.severity, report.severity))
    names = {tag.name.casefold() for tag in learning.tags.all()}
    more = [name for name in report.tags if name.casefold() not in names]
    room = max(0, limits.TAGS - len(names))
    Tag.objects.bulk_create(Tag(learning=learning, name=name) for name in more[:room])
