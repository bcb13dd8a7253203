"""Thousands of approved lessons, written straight to the database: the API would take minutes."""

from itertools import islice
from uuid import uuid4

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from learnings.models import Learning, Lesson, SearchEntry
from learnings.search import index

BATCH = 5_000


def stock(project, pairs):
    """Each pair is a title and its lesson."""
    pairs = iter(pairs)
    while batch := list(islice(pairs, BATCH)):
        _store(project, batch)


@transaction.atomic
def _store(project, pairs):
    now = timezone.now()
    times = {"first_seen": now, "last_seen": now, "status_since": now}
    alike = {"project": project, "type": "error", "reported": True, "count": 1, **times}
    learnings = Learning.objects.bulk_create(
        Learning(slug=uuid4().hex, title=title, context=title, **alike) for title, _ in pairs
    )
    approved = {"version": 1, "trust": "approved", "source": "person", "created_at": now}
    lessons = Lesson.objects.bulk_create(
        Lesson(learning=learning, text=text, **approved)
        for learning, (_, text) in zip(learnings, pairs, strict=True)
    )
    own = Lesson.objects.filter(learning=OuterRef("pk")).values("pk")
    Learning.objects.filter(pk__gte=learnings[0].pk).update(lesson=Subquery(own))
    for learning, lesson in zip(learnings, lessons, strict=True):
        learning.lesson = lesson
    SearchEntry.objects.bulk_create(index.entry(learning, [], []) for learning in learnings)
