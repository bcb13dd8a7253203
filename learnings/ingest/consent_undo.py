"""Keep or erase a correction in a way that its person can undo for a few minutes.

Its words stay only encrypted, and the key goes to the person's browser with the Undo button.
"""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max

from learnings import lifecycle, timeline, totals
from learnings.groups import regrouping
from learnings.ingest import consent
from learnings.lessons import versions
from learnings.locks import lock_for_deletion
from learnings.models import Learning, PendingCorrection
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status
from selfimprove.memory import history
from selfimprove.projects import sealing, write_log
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict
from selfimprove.projects.locks import lock_project

_WINDOW = timedelta(minutes=limits.CONSENT_UNDO_MINUTES)


@transaction.atomic
def refuse(correction: PendingCorrection, key: str, *, by: Actor, now: datetime) -> None:
    """Erase a waiting correction, keeping a sealed copy for an undo."""
    consent.refuse(correction, by=by, now=now)
    _seal(correction, None, key, now)


@transaction.atomic
def keep(
    correction: PendingCorrection, lesson: str, key: str, *, by: Actor, now: datetime
) -> Learning:
    """Turn a waiting correction into a learning, keeping a sealed copy for an undo."""
    lock_project(by.project)
    changes = by.project.memory_changes
    last_change = changes.aggregate(last=Max("pk", default=0))["last"]
    learning = consent.keep(correction, lesson, by=by, now=now)
    made = {
        "learning": learning.pk,
        "read": timeline.latest_line(),
        "memory": list(changes.filter(pk__gt=last_change).values_list("pk", flat=True)),
    }
    _seal(correction, made, key, now)
    return learning


@transaction.atomic
def undo(correction: PendingCorrection, key: str, *, by: Actor, now: datetime) -> None:
    """Let a correction wait again, and take back whatever keeping it has shared."""
    lock_project(by.project)
    correction.refresh_from_db()
    decided_at, held = correction.decided_at, sealing.unseal(correction.sealed, key)
    if not (held and decided_at and now - decided_at < _WINDOW):
        raise Conflict(f"It can be undone only for {limits.CONSENT_UNDO_MINUTES} minutes.")
    if made := held["made"]:
        _withdraw(made, decided_at, by, now)
        _forget_fact(made["memory"], decided_at, by, now)
        write_log.empty_on_commit()
    correction.event, correction.report = held["event"], held["report"]
    correction.sealed = correction.decided_at = None
    correction.save()


def forget_old(now: datetime) -> None:
    """Erase the sealed copies of decisions that are too old to undo."""
    PendingCorrection.objects.filter(decided_at__lt=now - _WINDOW).update(
        sealed=None, decided_at=None
    )


def _seal(correction: PendingCorrection, made: object, key: str, now: datetime) -> None:
    """Store an encrypted copy of the correction, and of what keeping it made."""
    held = {"event": correction.event, "report": correction.report, "made": made}
    PendingCorrection.objects.filter(pk=correction.pk).update(
        sealed=sealing.seal(held, key), decided_at=now
    )


def _withdraw(made: dict[str, Any], kept_at: datetime, by: Actor, now: datetime) -> None:
    """Take a kept correction back out of its learning."""
    if (learning := by.project.learnings.filter(pk=made["learning"]).first()) is None:
        raise Conflict("Nothing was undone, as its learning has been merged or deleted since.")
    lock_for_deletion(learning)
    later = learning.timeline.filter(pk__gt=made["read"], by_agent=False).exclude(by=None)
    if line := later.exclude(at=kept_at).first():
        raise Conflict(f"Nothing was undone, as {line.by} has worked on its learning since.")
    removed = learning.events.filter(user=by.user, received_at=kept_at).order_by("-pk")[:1]
    for event in removed:
        event.delete()
    if not learning.events.exists():
        totals.events.remove(by.project, [learning.pk])
        learning.delete()
        return
    if written := learning.lessons.filter(author=by.user, created_at=kept_at).first():
        versions.set_current(learning, written.supersedes)
        written.delete()
    if learning.status == Status.PROMOTED and not learning.lesson:
        lifecycle.revert(learning, Status.REVIEWED, "Its lesson was taken back.", by=None, now=now)
    regrouping.recount(learning, -len(removed))


def _forget_fact(changes: list[int], kept_at: datetime, by: Actor, now: datetime) -> None:
    """Take back the memory changes that keeping a correction made."""
    by.member.extractions.filter(at=kept_at).delete()
    for change in by.project.memory_changes.filter(pk__in=changes):
        only_this = by.project.memory.filter(versions__change=change, revision=1)
        if only_this.delete()[0]:
            change.delete()
        else:
            with suppress(Conflict):  # it has been edited since, and is theirs now
                history.undo(change, by=by, now=now)
