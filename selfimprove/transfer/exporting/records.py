"""A project's rows as the writers' records, read a chunk at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Count, OuterRef, Subquery

from learnings.guards import counts
from learnings.models import Event
from reviews.models import Pattern, Review
from selfimprove.core.vocabulary import (
    Category,
    ErrorType,
    LearningType,
    MemoryTag,
    Severity,
    Status,
)
from selfimprove.crons import schedules
from selfimprove.crons.jobs import jobs
from selfimprove.formats.exports.records import (
    Figures,
    Learned,
    Night,
    Recurring,
    Remembered,
    Scheduled,
    Workspace,
)
from selfimprove.insights import statistics
from selfimprove.memory import access
from selfimprove.projects.access import Actor
from selfimprove.projects.models import Project
from selfimprove.transfer.models import Origin

CHUNK = 200
# A pattern lists its commonest learnings.
AFFECTED = 100
_COUNTED = ("stops", "heeded", "overrides", "allowances")
_COPIED = (
    "slug", "title", "cause", "correction", "area", "task_slug", "count", "first_seen", "last_seen",
    "status_since",
)  # fmt: skip


def learnings(project: Project, types: Iterable[LearningType] = LearningType) -> Iterator[Learned]:
    """Yield the project's learnings as the writers' records, oldest first."""
    latest = Event.objects.filter(learning=OuterRef("pk")).order_by("-occurred_at")
    origin = Origin.objects.filter(learning=OuterRef("pk"))
    rows = project.learnings.filter(type__in=list(types)).annotate(
        **{name: Subquery(latest.values(name)[:1]) for name in ("command", "output", "repo")},
        source_id=Subquery(origin.values("source_id")[:1]),
    )
    rows = rows.select_related("lesson", "attempt")
    rows = rows.prefetch_related("tags", "extras", "lesson__scopes")
    guards: dict[int | None, list[counts.Counted]] = defaultdict(list)
    for one in counts.count(
        project.guards.exclude(learning=None).select_related("learning__lesson")
    ):
        guards[one.guard.learning_id].append(one)
    in_order = rows.order_by("first_seen", "pk").iterator(CHUNK)
    return (_learned(learning, guards.get(learning.pk, [])) for learning in in_order)


def workspace(actor: Actor, now: datetime) -> Workspace:
    """Gather all that the cyber-bye export needs of a project."""
    project = actor.project
    figures: Any = statistics.of(project, now)
    by_type = {row["name"]: row for row in figures.by_error_type}
    return Workspace(
        now=now,
        created_at=project.created_at,
        next_review=schedules.next_review(project, now).astimezone(project.zone),
        figures=Figures(figures.totals, by_type, figures.daily_events),
        learnings=learnings(project),
        memory=_memory(actor),
        jobs=_jobs(actor),
        patterns=map(_recurring, project.patterns.all()),
        nights=_nights(project),
    )


def _learned(learning: Any, guards: list[counts.Counted]) -> Learned:
    """Convert a learning into the writers' record."""
    lesson, attempt = learning.lesson, getattr(learning, "attempt", None)
    is_self_fixed = bool(attempt and attempt.fixed)
    # A captured failure has no words of its own, so its latest event speaks for it.
    is_captured = not (learning.reported or learning.context or learning.issue)
    # These formats hold one repo. The first of several applies less widely than none would.
    repos = lesson.repos if lesson else [learning.repo or ""]
    totals: dict[str, Any] = {
        name: sum(getattr(one.counts, name) for one in guards) for name in _COUNTED
    }
    in_words = "\n".join(one.in_words for one in guards)
    extras = [(extra.name, extra.text) for extra in learning.extras.all()]
    return Learned(
        **totals,
        guards=in_words,
        **{name: getattr(learning, name) for name in _COPIED},
        type=LearningType(learning.type),
        severity=Severity(learning.severity),
        status=Status(learning.status),
        error_type=ErrorType(learning.error_type) if learning.error_type else None,
        context=(learning.command if is_captured else learning.context) or "",
        issue=(learning.output if is_captured else learning.issue) or "",
        lesson=lesson.text if lesson else "",
        trust=lesson.trust if lesson else "",
        is_served=bool(lesson) and not learning.archived_at and learning.status != Status.DISMISSED,
        repo=repos[0] if repos else "",
        tags=[tag.name for tag in learning.tags.all()],
        extras=[*extras, ("Guards", in_words)] if guards else extras,
        source_id=learning.source_id or "",
        shelf=learning.promoted_to,
        is_self_fixed=is_self_fixed,
        behaviour_change=attempt.behaviour_change if attempt and is_self_fixed else "",
    )


def _memory(actor: Actor) -> Iterator[Remembered]:
    """List the shared memory. These files cannot mark an entry as private."""
    for entry in access.visible(actor).filter(is_private=False).order_by("pk").iterator(CHUNK):
        yield Remembered(
            text=entry.text,
            category=Category(entry.category),
            tag=MemoryTag(entry.tag),
            repo=entry.repo,
            updated=entry.updated_at,
            is_approved=entry.is_approved,
        )


def _jobs(actor: Actor) -> Iterator[Scheduled]:
    """List this person's jobs. These files name no owner, so an import would take over others'."""
    for job in jobs.of(actor).filter(owner__user=actor.user).iterator(CHUNK):
        yield Scheduled(
            source_id=job.slug,
            purpose=job.purpose,
            due_at=job.due_at,
            message=job.message,
            action=job.action,
            status=job.status,
            created_at=job.created_at,
            fired_at=job.fired_at,
        )


def _recurring(pattern: Pattern) -> Recurring:
    """Convert a pattern into the writers' record."""
    is_area = pattern.kind == Pattern.Kind.AREA
    typed = pattern.learnings.exclude(error_type="").values_list("error_type", flat=True)
    commonest = typed.annotate(uses=Count("pk")).order_by("-uses", "error_type")
    return Recurring(
        name=f"area-{pattern.name}" if is_area else pattern.name,
        error_type=next(iter(commonest), "") if is_area else pattern.name,
        area=pattern.name if is_area else "",
        count=pattern.count,
        first_seen=pattern.first_seen,
        last_seen=pattern.last_seen,
        is_active=pattern.closed_at is None,
        slugs=[
            *pattern.learnings.order_by("-count", "pk").values_list("slug", flat=True)[:AFFECTED]
        ],
    )


def _nights(project: Project) -> Iterator[Night]:
    """Yield a record of each review that has ended, oldest first."""
    ended = project.reviews.exclude(state__in=Review.PENDING).annotate(found=Count("patterns"))
    for review in ended.order_by("queued_at", "pk").iterator(CHUNK):
        promoted = f"{review.promoted} promoted" if review.promoted else ""
        yield Night(
            at=review.queued_at,
            reviewed=review.reviewed,
            fixed=review.fixed,
            escalated=review.escalated,
            patterns=review.found,
            notable="the review failed" if review.state == Review.State.FAILED else promoted,
        )
