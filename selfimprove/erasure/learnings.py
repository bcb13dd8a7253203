"""Deleting a learning together with what quotes it from outside its own rows."""

import re
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from learnings import totals
from learnings.locks import lock_for_deletion
from learnings.models import Activity, Delivery, Learning
from reviews.models import Cycle, Draft, Pattern
from selfimprove.erasure import batches, residue
from selfimprove.notifications.models import Notification, Topic
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.locks import lock_project


def delete(learning: Learning, *, by: Actor) -> None:
    """Delete a learning and every trace of it. If the failure happens again, it starts anew."""
    by.require(Permission.DECIDE)
    repeated = _repeated_by(learning)
    batches.delete(learning.events.all(), learning.project)
    totals.lessons.recount(learning.project, repeated)
    remove(learning)
    residue.clear()


@transaction.atomic
def remove(learning: Learning) -> None:
    """Delete a learning and what quotes it. The caller checks who asks, and clears the residue."""
    lock_project(learning.project)
    lock_for_deletion(learning)
    totals.events.remove(learning.project, [learning.pk])
    repair = Cycle.objects.filter(learning=learning)
    blank_cycles(repair)
    remove_drafts(Draft.objects.filter(cycle__in=repair))
    rename_in_timelines(learning, "a deleted learning")
    patterns = list(learning.patterns.values_list("pk", flat=True))
    learning.events.only("pk").delete()  # or each would be read whole first
    learning.delete()
    _remove_told(Pattern.objects.filter(pk__in=patterns, learnings=None), Topic.PATTERN)


def _repeated_by(learning: Learning) -> set[int]:
    """Find the learnings whose lessons count one of this one's events as a repeat."""
    repeats = Delivery.objects.filter(repeated_by__learning=learning)
    return set(repeats.values_list("lesson__learning", flat=True))


def remove_drafts(drafts: QuerySet[Draft]) -> None:
    _remove_told(drafts, Topic.DRAFT)


def blank_cycles(cycles: QuerySet[Cycle]) -> None:
    """Blank the cycles' texts. That each ran, and how it ended, stays."""
    for pk, project in cycles.values_list("pk", "project"):
        Notification.objects.filter(Topic.CYCLE.matching(pk), project=project).delete()
    cycles.update(reason="", summary="", log="", check_output="", failed_diff="")


def rename_in_timelines(learning: Learning, name: str) -> None:
    """Replace the learning's slug wherever a split or merge has noted it."""
    slug = re.compile(rf"{re.escape(learning.slug)}(?![\w-])")
    lines = Activity.objects.filter(
        learning__project=learning.project, note__contains=learning.slug
    )
    for pk, note in list(lines.values_list("pk", "note")):
        Activity.objects.filter(pk=pk).update(note=slug.sub(name, note))


def _remove_told(rows: Iterable[Draft | Pattern], topic: Topic) -> None:
    """Delete rows together with the notifications about them."""
    for row in rows:
        row.project.notifications.filter(topic.matching(row.pk)).delete()
        row.delete()
