"""Shelving the learnings that have their lesson and needed no attempt."""

from contextlib import suppress
from datetime import datetime

from django.db.models import Q

from learnings import lifecycle
from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.projects.models import Project


def promote_ready(project: Project, now: datetime) -> int:
    """Promote them, and return how many there were."""
    ready = project.learnings.exclude(lesson=None).filter(
        Q(status__in=[Status.FIXED, Status.RESOLVED])
        | Q(status=Status.REVIEWED, type__in=[LearningType.SUCCESS, LearningType.INSIGHT])
    )
    promoted = 0
    for learning in ready:
        with suppress(lifecycle.AlreadyMoved):
            lifecycle.promote(learning, now)
            promoted += 1
    return promoted
