"""What guards have prevented."""

from datetime import datetime, timedelta

from learnings.guards import access, counts
from selfimprove.projects.access import Actor

LISTED = 10


def of(actor: Actor, days: int, now: datetime) -> counts.Summary:
    """Count the project's guards and this person's own. No days means since the start."""
    since = now - timedelta(days=days) if days else None
    return counts.summarise(access.with_lessons(access.visible(actor)), since, LISTED)
