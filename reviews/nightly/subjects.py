"""A lesson about one missing module leaves the others unanswered, though they share its kind."""

from contextlib import suppress
from datetime import datetime

from django.db.models import Count

from learnings.groups import regrouping
from learnings.models import Subject
from reviews.nightly import due
from selfimprove.core.vocabulary import Status
from selfimprove.projects.errors import Refusal
from selfimprove.projects.models import Project


def split_unanswered(project: Project, now: datetime) -> int:
    """Split off each recurring subject that the lesson does not cover, and return how many."""
    split = 0
    settled = project.learnings.filter(status=Status.PROMOTED, lesson__subject__isnull=False)
    for learning in list(settled.distinct()):
        answered = Subject.objects.filter(lesson=learning.lesson).values("name")
        others = learning.events.exclude(subject="").exclude(subject__in=answered)
        repeated = others.values("subject").annotate(events=Count("pk")).filter(events__gt=1)
        for row in list(repeated):
            events = others.filter(subject=row["subject"])
            if due.recur(events) and (example := events.first()):
                with suppress(Refusal):
                    regrouping.split(example, by=None, now=now)
                    split += 1
    return split
