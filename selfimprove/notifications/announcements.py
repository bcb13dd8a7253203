"""What a scheduled job has to say. It gets a digest of its own, which never arrives twice."""

from datetime import datetime

from selfimprove.notifications import gathering
from selfimprove.notifications.models import Notification, Topic
from selfimprove.projects.models import Member, Project


def store(
    project: Project, about: str, lines: list[Notification], member: Member | None, now: datetime
) -> None:
    """Store a job's lines as a digest of their own.

    For that member alone, or else for every owner. The caller holds the project's lock.
    """
    for number, line in enumerate(lines):
        line.project, line.key, line.created_at = (
            project,
            Topic.ANNOUNCEMENT.key(about, number),
            now,
        )
        line.member, line.is_private, line.batched_at = member, member is not None, now
        line.save()
    gathering.batch(project, lines, now)


def is_announcement(notifications: list[Notification]) -> bool:
    return notifications[0].key.startswith(Topic.ANNOUNCEMENT.key(""))
