"""Learnings that somebody writes down or edits on purpose."""

from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from django.db import transaction

from learnings import authorship, search, timeline, totals
from learnings.groups import grouping, slugs
from learnings.ingest import duplicates
from learnings.ingest.schemas import Details, Report
from learnings.lessons import versions
from learnings.lessons.scope import Scope
from learnings.locks import lock_learning
from learnings.models import Event, Learning, Tag
from selfimprove.core.vocabulary import ErrorType, LearningType
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Forbidden, Invalid
from selfimprove.projects.locks import lock_project

_COLUMNS = set(Details.model_fields) - {"lesson", "tags", "repo"}


@transaction.atomic
def record(report: Report, *, by: Actor, now: datetime) -> Learning:
    """Store a report that needs nobody's consent."""
    lock_project(by.project)
    scope = Scope(frozenset([_subject(report)]) - {""}, frozenset([report.repo]) - {""})
    if known := duplicates.find_duplicate(report, scope, by):
        _sighted(known, report, by, now)
        duplicates.add(known, report, scope, by=by, now=now)
        return known
    return create(report, by=by, now=now)


def create(report: Report, *, by: Actor, now: datetime) -> Learning:
    """Store a report as a learning of its own. The caller holds the project's lock."""
    learning = Learning(
        project=by.project,
        reported=True,
        author=by.user,
        by_agent=by.is_agent,
        count=1,
        first_seen=now,
        last_seen=now,
        status_since=now,
    )
    _assign(learning, report, _COLUMNS)
    if report.type == LearningType.CORRECTION and not report.error_type:
        learning.error_type = ErrorType.USER_CORRECTION
    learning.slug = slugs.unused(learning)
    learning.save()
    authorship.record(learning, {}, by.user, by_agent=by.is_agent)
    _sighted(learning, report, by, now)
    _tag(learning, report.tags)
    timeline.add(learning, "Recorded this.", by=by, now=now)
    if report.lesson:
        versions.write(learning, report.lesson, by=by, now=now)
    else:
        search.refresh(learning)
    return learning


@transaction.atomic
def edit(learning: Learning, details: Details, *, by: Actor, now: datetime) -> None:
    lock_project(by.project)
    lock_learning(learning)
    versions.require_editor(learning, by)
    named = details.model_fields_set
    if by.is_agent and "type" in named and details.type != learning.type:
        _check_retyping(learning, details.type)
    if "context" in named and learning.context and not details.context:
        raise Invalid("Say what happened: the context cannot be emptied.")
    before = authorship.texts(learning)
    changed = _assign(learning, details, named & _COLUMNS)
    learning.save(update_fields=changed)
    authorship.record(learning, before, by.user, by_agent=by.is_agent)
    if "tags" in named and _tag(learning, details.tags):
        changed.append("tags")
    if changed:
        note = f"Edited the {', '.join(changed).replace('_', ' ')}."
        timeline.add(learning, note, by=by, now=now)
    _edit_lesson(learning, details, by, now)
    if "error_type" in changed or learning.events.filter(key=None).exists():
        totals.recount(by.project, [learning.pk])
    search.refresh(learning)


def _sighted(learning: Learning, report: Report, by: Actor, now: datetime) -> None:
    """Store the event that counts a report as one sighting of the learning."""
    # The event says only when and where. The words stay on the learning, where they can be edited.
    event = Event(
        project=by.project,
        uid=f"report:{uuid4()}",
        learning=learning,
        type=report.type,
        user=by.user,
        session=report.session,
        repo=report.repo,
        subject=_subject(report),
        occurred_at=now,
        received_at=now,
    )
    with totals.adding(by.project, [event]):
        event.save()


def _check_retyping(learning: Learning, wanted: LearningType) -> None:
    """Refuse a change of type that an agent may not make."""
    if wanted == LearningType.CORRECTION:
        raise Forbidden("A correction needs its person's consent. Record it as a new learning.")
    if not learning.reported:
        raise Forbidden("Only an owner can change the type of a captured failure.")


def _edit_lesson(learning: Learning, details: Details, by: Actor, now: datetime) -> None:
    own_event = learning.events.filter(key=None)
    quoted = frozenset(own_event.values_list("subject", flat=True)) - {""}
    own_event.update(subject=_subject(learning))
    subjects = frozenset([_subject(learning)]) - {""}
    lesson = None if learning.keys.exists() else learning.lesson
    if lesson and subjects and Scope.of(lesson).subjects == quoted:
        # It was about what the text quoted, and so follows the text.
        versions.copy_with_scope(
            lesson, learning, replace(Scope.of(lesson), subjects=subjects), now
        )
    scope = Scope.usual(learning, details.lesson)
    if moves := "repo" in details.model_fields_set:
        own_event.update(repo=details.repo)
        scope = replace(scope, repos=frozenset([details.repo]) - {""})
    if details.lesson:
        versions.write(learning, details.lesson, by=by, now=now, scope=scope)
    elif moves and (lesson := learning.lesson):
        versions.copy_with_scope(
            lesson, learning, replace(Scope.of(lesson), repos=scope.repos), now
        )


def _subject(told: Learning | Report) -> str:
    """Name the missing module or command that a report or learning quotes."""
    return grouping.subject_in(f"{told.issue}\n{told.context}")


def _assign(learning: Learning, details: Details, names: set[str]) -> list[str]:
    """Copy those fields, and name the ones that changed."""
    values = {name: getattr(details, name) or "" for name in names}
    # A title that was taken from the context follows it.
    title = values.get("title", learning.title)
    if title in ("", grouping.title_of(learning.context)):
        title = grouping.title_of(values.get("context", learning.context))
    values["title"] = title or learning.title
    changed = sorted(name for name, value in values.items() if getattr(learning, name) != value)
    for name in changed:
        setattr(learning, name, values[name])
    return changed


def _tag(learning: Learning, names: list[str]) -> bool:
    """Replace the learning's tags, and say whether they changed."""
    if names == list(learning.tags.values_list("name", flat=True)):
        return False
    learning.tags.all().delete()
    Tag.objects.bulk_create(Tag(learning=learning, name=name) for name in names)
    return True
