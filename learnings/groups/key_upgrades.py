"""Giving learnings that an older algorithm grouped the keys that the present one makes."""

from django.db import transaction

from learnings import totals
from learnings.groups import grouping
from learnings.models import GroupKey, Learning
from selfimprove.core import fingerprint
from selfimprove.core.fingerprint import Fingerprint
from selfimprove.projects.locks import lock_project

# Enough of an old key's events to meet each new kind that a better algorithm finds in it.
_SAMPLED_EVENTS = 200


def upgrade_keys() -> None:
    current = GroupKey.objects.filter(version=fingerprint.VERSION).values("learning")
    stale = Learning.objects.filter(keys__version__lt=fingerprint.VERSION).exclude(pk__in=current)
    for learning in stale.distinct().order_by("-count"):  # where two now agree, the larger wins
        _upgrade(learning)


@transaction.atomic
def _upgrade(learning: Learning) -> None:
    """Give one learning the keys that today's algorithm makes from its latest events."""
    lock_project(learning.project)
    seen: list[Fingerprint] = []
    for old in list(learning.keys.all()):
        kinds = [grouping.fingerprint_of(e) for e in old.events.order_by("-pk")[:_SAMPLED_EVENTS]]
        seen += kinds
        _renew(old, kinds)
        keys = grouping.Keys(learning.project, kinds)
        for kind in kinds:
            variant = old.variant and (kind.subject or kind.headline)
            if not keys.has(kind, variant):
                keys.create(kind, learning.pk, variant)
    if seen and not learning.churn and all(kind.churn for kind in seen):
        Learning.objects.filter(pk=learning.pk).update(churn=True)
        totals.recount(learning.project, [learning.pk])


def _renew(old: GroupKey, kinds: list[Fingerprint]) -> None:
    """Mark a key as current if today's rules make the same one, and no other learning has it."""
    same = GroupKey.objects.filter(project=old.project, key_hash=old.key_hash, variant=old.variant)
    is_taken = same.filter(version=fingerprint.VERSION).exists()
    if not is_taken and any(kind.key == old.key_hash for kind in kinds):
        same.filter(pk=old.pk).update(version=fingerprint.VERSION)
