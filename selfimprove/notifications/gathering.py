"""Storing what has not been told yet, and batching it into one digest for each channel."""

from datetime import datetime

from django.db import transaction

from reviews.models import Review
from selfimprove.notifications import news
from selfimprove.notifications.models import Channel, Notification
from selfimprove.projects import areas
from selfimprove.projects.locks import lock_project
from selfimprove.projects.models import Project


@transaction.atomic
def gather(project: Project, now: datetime) -> None:
    """Store what is new, and batch it into digests.

    It sends nothing, and is safe to interrupt or to run twice at once.
    """
    lock_project(project)
    _store(project, now)
    unbatched = project.notifications.filter(batched_at=None)
    if waiting := list(unbatched):
        batch(project, waiting, now)
        unbatched.update(batched_at=now)


def gather_between_reviews(now: datetime) -> None:
    """Gather for each project that no review is running for.

    A running review gathers when it ends, so that all it found is in one digest.
    """
    for project in Project.objects.all():
        with transaction.atomic():
            lock_project(project)
            if not project.reviews.filter(state=Review.State.RUNNING).exists():
                gather(project, now)


def batch(project: Project, notifications: list[Notification], now: datetime) -> None:
    """Give each channel a digest of the notifications that are meant for it."""
    owners = {member.pk for member in areas.candidates(project)}
    for channel in project.channels.select_related("member__user"):
        if theirs := [one for one in notifications if _is_for(channel, one, owners)]:
            channel.digests.create(created_at=now, next_try_at=now).notifications.set(theirs)


def _store(project: Project, now: datetime) -> None:
    """Save the notifications that are due and have not been stored before."""
    current = news.read(project, now)
    told = project.notifications.filter(key__in=[notification.key for notification in current])
    keys = set(told.values_list("key", flat=True))
    untold = [notification for notification in current if notification.key not in keys]
    for notification in untold:
        notification.project, notification.created_at = project, now
    Notification.objects.bulk_create(untold)


def _is_for(channel: Channel, notification: Notification, owners: set[int]) -> bool:
    """Say whether a notification is meant for this channel."""
    member = channel.member
    if notification.is_private:  # whatever their role
        return member is not None and member.pk == notification.member_id and member.user.is_active
    return member is None or (member.pk in owners and notification.member_id in (None, member.pk))
