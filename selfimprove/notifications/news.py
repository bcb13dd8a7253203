"""What owners should have heard of by now, read from the state of the database.

Each notification is unsaved, and its key is the same however often it is read.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.urls import reverse

from learnings.guards.access import LAPSED
from learnings.models import Learning
from reviews.inbox import escalations, mistakes
from reviews.models import Review
from selfimprove.core import limits
from selfimprove.core.vocabulary import Severity, Trust
from selfimprove.notifications.models import Notification, Topic
from selfimprove.projects import areas
from selfimprove.projects.models import Member, Project


def read(project: Project, now: datetime) -> list[Notification]:
    """Build an unsaved notification for everything that owners should know of now."""
    return [
        *_escalations(project, now),
        *_patterns(project),
        *_drafts(project),
        *_returned_guards(project),
        *_failed_reviews(project),
        *_model_trouble(project),
    ]


def _escalations(project: Project, now: datetime) -> Iterator[Notification]:
    """Yield a notification for each escalation that waits."""
    owners = {member.user_id: member for member in areas.candidates(project)}
    waiting = escalations.queue(project, now)
    told = project.notifications.filter(Topic.ESCALATION.matching(), learning__in=waiting)
    last_told = {notification.learning_id: notification for notification in told.order_by("pk")}
    for learning in waiting:
        owner = owners.get(learning.assignee_id or 0)
        # A regression moves `status_since`. Undoing a decision puts it back.
        about = Topic.ESCALATION.key(
            learning.pk, _stamp(learning.status_since), owner and owner.pk, ""
        )
        last = last_told.get(learning.pk)
        if last is None or not last.key.startswith(about):
            yield Notification(
                key=f"{about}{last and last.pk}",  # it may be handed back to an earlier owner
                learning=learning,
                member=owner,
                text=_describe(learning, owner),
                path=reverse("escalation", args=[project.slug, learning.pk]),
                is_urgent=learning.regressed or learning.severity == Severity.CRITICAL,
            )


def _describe(learning: Learning, owner: Member | None) -> str:
    """Word an escalation's notification."""
    what = "regression" if learning.regressed else "escalation"
    if learning.severity == Severity.CRITICAL:
        what = f"critical {what}"
    whose = f" for {owner.user}" if owner else ""
    return f"{what.capitalize()}{whose}: {learning.title}"


def _patterns(project: Project) -> Iterator[Notification]:
    """Yield a notification for each open pattern."""
    for pattern in project.patterns.filter(closed_at=None):
        yield Notification(
            key=Topic.PATTERN.key(pattern.pk, _stamp(pattern.opened_at)),
            text=f"New pattern: {pattern}, {pattern.count} times",
            path=reverse("patterns", args=[project.slug]),
            is_urgent=True,
        )


def _drafts(project: Project) -> Iterator[Notification]:
    """Yield a notification for each draft that asks for a decision."""
    for draft in mistakes.drafts_that_ask(project).defer("content"):
        yield Notification(
            key=Topic.DRAFT.key(draft.pk, _stamp(draft.proposed_at)),
            learning_id=draft.learning_id,
            text=f"Draft {draft.kind} to approve: {draft.name}",
            path=draft.get_absolute_url(),
        )


def _returned_guards(project: Project) -> Iterator[Notification]:
    """Yield a notification for each guard that was sent back as mostly overridden."""
    owners = {member.user_id: member for member in areas.candidates(project)}
    returned = project.guards.filter(asks=True, trust=Trust.APPROVED, learning__isnull=False)
    for guard in returned.exclude(LAPSED):
        yield Notification(
            key=f"guard:{guard.pk}:{guard.revision}",
            learning_id=guard.learning_id,
            member=owners.get(guard.decided_by_id or 0),
            text=f"Guard {guard.pk} is mostly overridden. {guard.note}",
            path=reverse("escalation", args=[project.slug, guard.learning_id]),
        )


def _failed_reviews(project: Project) -> Iterator[Notification]:
    """Yield a notification for each review that failed."""
    for review in project.reviews.filter(state=Review.State.FAILED):
        yield Notification(
            key=Topic.FAILED_REVIEW.key(review.pk),
            text=f"A review failed. {review.error}",
            path=reverse("reviews", args=[project.slug]),
        )


def _model_trouble(project: Project) -> Iterator[Notification]:
    """Yield a notification if a review could not use the model, unless that is known."""
    review = project.reviews.exclude(model_trouble="").first()
    if review and not _is_known_outage(review):
        yield Notification(
            key=Topic.MODEL_TROUBLE.key(review.pk),
            text=f"The review could not use the model. {review.model_trouble}",
            path=reverse("reviews", args=[project.slug]),
        )


def _is_known_outage(review: Review) -> bool:
    """Say whether owners were told lately, and the model has not worked in between."""
    project = review.project
    lately = review.queued_at - timedelta(hours=limits.OUTAGE_NOTICE_HOURS)
    told = project.notifications.filter(
        Topic.MODEL_TROUBLE.matching(), created_at__gt=lately
    ).first()
    if told is None:
        return False
    told_of = int(told.key.removeprefix(Topic.MODEL_TROUBLE.key("")))
    between = project.reviews.filter(pk__gt=told_of, pk__lt=review.pk)
    return not between.filter(model_trouble="", model_calls__gt=0).exists()


def _stamp(moment: datetime) -> str:
    return f"{moment.timestamp():.6f}"
