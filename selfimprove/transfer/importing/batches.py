"""Approving an import, and undoing it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from learnings import timeline, totals
from learnings.models import Activity, Event, Learning, Lesson, PendingCorrection
from selfimprove.core import limits
from selfimprove.core.vocabulary import Role, Status, Trust
from selfimprove.projects import write_log
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Conflict, Forbidden
from selfimprove.projects.locks import lock_project
from selfimprove.transfer.importing import crons, facts, notes, updates
from selfimprove.transfer.importing.entries import JobIn, NoteIn
from selfimprove.transfer.models import Batch, Origin

Kind, State = Origin.Kind, Batch.State


def of(actor: Actor) -> QuerySet[Batch]:
    """List the project's imports, each with the number of entries that this person can read."""
    readable = Count("origins", filter=_is_readable(actor, "origins__"))
    counted = actor.project.imports.annotate(entries=readable)
    return counted.select_related("by", "decided_by").order_by("-pk")


def waiting(actor: Actor) -> QuerySet[Batch]:
    """List the imports that wait for approval, or for this person's consent."""
    own_held = Origin.objects.filter(
        correction__member__user=actor.user, correction__report__isnull=False
    )
    return of(actor).filter(Q(state=State.WAITING) | Q(pk__in=own_held.values("batch")))


def visible(batch: Batch, actor: Actor) -> QuerySet[Origin]:
    """List the entries of an import that this person may read."""
    origins = batch.origins.select_related("learning__lesson", "memory", "job", "correction")
    return origins.filter(_is_readable(actor))


def _is_readable(actor: Actor, path: str = "") -> Q:
    """Match the entries of an import that this person may read.

    A held correction and a private fact are their person's alone.
    """

    def where(lookup: str, value: object) -> Q:
        return Q(**{path + lookup: value})

    return (where("correction", None) | where("correction__member__user", actor.user)) & (
        where("memory", None)
        | where("memory__is_private", False)
        | where("memory__author", actor.user)
    )


def held(batch: Batch) -> QuerySet[Origin]:
    """List an import's corrections that wait for their person's consent."""
    return batch.origins.filter(correction__report__isnull=False)


@transaction.atomic
def approve(batch: Batch, entries: int, *, by: Actor, now: datetime) -> None:
    """Approve the import as it was when it had that many entries, or that many to read."""
    by.require(Permission.DECIDE)
    lock_project(by.project)
    if entries not in (visible(batch, by).count(), batch.origins.count()):
        raise Conflict("This import has changed since you read it. Read it again.")
    _decide(batch, [State.WAITING], State.APPROVED, by, now)
    if batch.by_id == by.user.pk:
        _release(batch, by, now)
    for origins in _in_parcels(batch.origins.filter(kind=Kind.LEARNING).exclude(learning=None)):
        _approve_learnings(origins, by, now)
    facts.approve(batch, by=by, now=now)
    for origin in batch.origins.filter(pending__isnull=False):
        _carry_out(origin, by, now)


@transaction.atomic
def keep_corrections(batch: Batch, *, by: Actor, now: datetime) -> None:
    """Consent to an import's held corrections, so that the team sees them.

    They then wait for approval, like the rest of the import.
    """
    if batch.by_id != by.user.pk or by.is_agent:
        raise Forbidden("Only the person whose agent imported a correction can keep it.")
    lock_project(by.project)
    if not held(batch).exists():
        raise Conflict("No correction of this import is waiting.")
    _release(batch, by, now)
    Batch.objects.filter(pk=batch.pk).update(state=State.WAITING, decided_by=None, decided_at=None)


@transaction.atomic
def undo(batch: Batch, *, by: Actor, now: datetime) -> int:
    """Take back what an import added.

    Return how many learnings stay, because they have recurred or been worked on since.
    """
    by.require(Permission.DECIDE)
    lock_project(by.project)
    _decide(batch, [State.WAITING, State.APPROVED], State.UNDONE, by, now)
    for origin in batch.origins.filter(kind=Kind.UPDATE).order_by("-pk"):
        updates.revert(origin, by=by, now=now)
    for origin in batch.origins.exclude(job=None):
        assert origin.job
        crons.remove(origin.job)
    facts.undo(batch, by=by, now=now)
    PendingCorrection.objects.filter(pk__in=batch.origins.values("correction")).delete()
    own = Learning.objects.filter(origins__batch=batch, origins__kind=Kind.LEARNING)
    untouched = iter(list(own.exclude(_is_in_use()).values_list("pk", flat=True)))
    while some := list(islice(untouched, limits.BATCH_EVENTS)):
        Origin.objects.filter(learning__in=some).delete()  # later updates of them too
        totals.events.remove(by.project, some)
        Learning.objects.filter(pk__in=some).delete()
    batch.origins.exclude(kind=Kind.LEARNING, learning__isnull=False).delete()
    write_log.empty_on_commit()
    return batch.origins.count()


def _is_in_use() -> Q:
    """Match a learning whose mistake has been captured, or that somebody has added to."""
    events = Event.objects.filter(learning=OuterRef("pk"))
    by_people = Activity.objects.filter(learning=OuterRef("pk")).exclude(by=None)
    return Q(Exists(events.exclude(key=None))) | Q(Exists(by_people.filter(of_import=False)))


def _decide(
    batch: Batch, states: list[Batch.State], to: Batch.State, by: Actor, now: datetime
) -> None:
    """Move an import to a new state, unless it has been decided already."""
    undecided = Batch.objects.filter(pk=batch.pk, state__in=states)
    was_open = undecided.update(state=to, decided_by=by.user, decided_at=now)
    batch.refresh_from_db()
    if not was_open:
        raise Conflict(f"This import is already {batch.state}.")


def _in_parcels(origins: QuerySet[Origin]) -> Iterator[list[Origin]]:
    """Yield an import's origins in batches."""
    ids = iter(list(origins.values_list("pk", flat=True)))
    while some := list(islice(ids, limits.BATCH_EVENTS)):
        yield list(Origin.objects.filter(pk__in=some).select_related("correction"))


def _release(batch: Batch, by: Actor, now: datetime) -> None:
    """Turn an import's held corrections into learnings."""
    for origins in _in_parcels(held(batch)):
        waiting = [(one.correction, one) for one in origins if one.correction]
        arrivals = [(NoteIn.model_validate(correction.report), one) for correction, one in waiting]
        notes.create(arrivals, by=Actor(by.project, by.user, Role.AGENT), now=now)
        for origin in origins:
            origin.correction = None
        Origin.objects.bulk_update(origins, ["learning", "correction"])
        PendingCorrection.objects.filter(pk__in=[one.pk for one, _ in waiting]).delete()


def _approve_learnings(origins: list[Origin], by: Actor, now: datetime) -> None:
    """Approve the lessons that an import brought.

    A lesson that an agent has added or reworded since waits in the inbox, like any other.
    """
    said = {origin.learning_id: origin.status for origin in origins}
    learnings = list(Learning.objects.select_for_update(no_key=True).filter(pk__in=list(said)))
    as_imported = Lesson.objects.filter(current_for__in=learnings, imported=True)
    as_imported.filter(trust=Trust.UNREVIEWED).update(trust=Trust.APPROVED)
    settled = defaultdict(list)
    for learning in learnings:
        is_turned_down = (
            learning.status == Status.PROMOTED and said[learning.pk] == Status.DISMISSED
        )
        if learning.status == Status.REVIEWED or is_turned_down:
            notes.settle(learning, said[learning.pk], now)
            settled[learning.status, learning.promoted_to].append(learning.pk)
    for (status, shelf), some in settled.items():
        Learning.objects.filter(pk__in=some).update(status=status, promoted_to=shelf)
    Activity.objects.bulk_create(
        timeline.import_entry(learning.pk, "Approved its import.", by=by, now=now)
        for learning in learnings
    )


def _carry_out(origin: Origin, by: Actor, now: datetime) -> None:
    """Apply an imported update or job that waited for approval."""
    if origin.learning:
        updates.apply(NoteIn.model_validate(origin.pending), origin, by=by, now=now)
    elif origin.kind == Kind.JOB and (
        owner := by.project.members.filter(user=origin.batch.by).first()
    ):
        origin.job = crons.add(JobIn.model_validate(origin.pending), owner, by_agent=True, now=now)
    origin.pending = None
    origin.save()
