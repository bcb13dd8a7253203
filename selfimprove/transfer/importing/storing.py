"""Storing one parcel of entries: each is known, new, or a known one that has grown."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self

from django.db import transaction
from django.db.models import QuerySet
from pydantic import ValidationError

from selfimprove.core import limits
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import LearningType
from selfimprove.formats.notes.parcels import Outcome
from selfimprove.formats.notes.records import Skipped
from selfimprove.inputs import clock
from selfimprove.inputs.fields import explain
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Refusal
from selfimprove.projects.locks import lock_project
from selfimprove.transfer.importing import crons, exported, facts, notes, updates
from selfimprove.transfer.importing.entries import ENTRY, EntryIn, FactIn, JobIn, NoteIn
from selfimprove.transfer.models import Batch, Origin

_LONG_LESSON = (
    f"A lesson holds {limits.LESSON_LENGTH:,} characters at most. "
    "This one is kept on its learning's page, to be shortened there."
)


def check(sent: dict[str, Any]) -> EntryIn | Skipped:
    """Validate one entry, or return why it is skipped, so that a bad one spoils no other."""
    try:
        return ENTRY.validate_python(sent)
    except ValidationError as error:
        path, line = scrub(str(sent.get("path", ""))), sent.get("line")
        return Skipped(path, line if isinstance(line, int) else 0, explain(error))


def store(
    checked: Iterable[EntryIn | Skipped],
    *,
    by: Actor,
    now: datetime,
    batch: int | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Store a parcel of entries in the given import, or in a new one.

    A dry run does it all, and then takes it back.
    """
    by.require(Permission.RECORD)
    parcel = _Parcel(by, now, batch)
    arrivals = []
    for entry in checked:
        if isinstance(entry, Skipped):
            parcel.outcome.skipped.append(entry)
        else:
            arrivals.append(_Arrival.of(entry, by))
    with transaction.atomic():
        lock_project(by.project)
        parcel.store(arrivals)
        if dry_run:
            transaction.set_rollback(True)
            parcel.outcome.batch = None
    return parcel.outcome


class _Arrival(NamedTuple):
    entry: EntryIn
    origin: Origin
    identities: list[str]  # under which an earlier import may have had it, the likeliest first

    @classmethod
    def of(cls, entry: EntryIn, by: Actor) -> Self:
        """Pair an entry with its unsaved origin, and the identities that it may be known by."""
        place = entry.model_dump(include={"path", "line", "source_id"})
        origin = Origin(project=by.project, key=entry.key, identity=entry.identity, **place)
        former = [entry.identity_before_its_lesson] if isinstance(entry, NoteIn) else []
        entry.set_zone(by.project.zone)
        return cls(entry, origin, [origin.identity, *former])


@dataclass
class _Parcel:
    by: Actor
    now: datetime
    batch_id: int | None
    outcome: Outcome = field(default_factory=Outcome)
    fresh: list[notes.Arrival] = field(default_factory=list)

    def store(self, arrivals: list[_Arrival]) -> None:
        self.outcome.entries = len(arrivals)
        sought = {identity for one in arrivals for identity in one.identities}
        origins = self.by.project.origins.filter(identity__in=sought)
        expired = origins.filter(correction__isnull=False, correction__report__isnull=True)
        expired.delete()
        self._point_to_waiting(origins, arrivals)
        known = set(origins.values_list("key", flat=True))
        # Two alike in one import are two entries, whatever their ids.
        earlier = origins.filter(correction=None).exclude(batch=self.batch_id or 0)
        grown = {one.identity: one for one in earlier.select_related("learning")}
        unknown = (one.entry for one in arrivals if one.origin.key not in known)
        learned = [entry for entry in unknown if isinstance(entry, NoteIn)]
        own = exported.marks(self.by.project, learned, self.batch_id)
        kept = []
        for entry, origin, identities in arrivals:
            if origin.key in known or (isinstance(entry, NoteIn) and exported.mark(entry) in own):
                continue
            known.add(origin.key)
            before = next(filter(None, map(grown.get, identities)), None)
            try:
                kept += [origin] if self._take(entry, origin, before) else []
            except Refusal as refusal:
                self.outcome.entries -= 1
                self._remark(entry, str(refusal))
        notes.create(self.fresh, by=self.by, now=self.now)
        if kept:
            batch = self._batch()
            for origin in kept:
                origin.batch = batch
            Origin.objects.bulk_create(kept)
            self.outcome.batch = batch.pk
            self.outcome.new = len(kept) - self.outcome.updated

    def _point_to_waiting(self, origins: QuerySet[Origin], arrivals: list[_Arrival]) -> None:
        """Tell a person which entries came earlier with an import that waits for approval.

        Otherwise an owner would take for approved what an agent had brought before.
        """
        if self.by.is_agent:
            return
        waiting = origins.filter(batch__state=Batch.State.WAITING, correction=None)
        batches = dict(waiting.values_list("key", "batch"))
        for entry, origin, _ in arrivals:
            if batch := batches.pop(origin.key, None):
                self._remark(entry, f"It came with import {batch}, which waits for approval.")
                batches = {key: other for key, other in batches.items() if other != batch}

    def _remark(self, entry: EntryIn, text: str) -> None:
        """Add a remark about an entry to the list of what was skipped."""
        self.outcome.skipped.append(Skipped(entry.path, entry.line, text))

    def _take(self, entry: EntryIn, origin: Origin, earlier: Origin | None) -> bool:
        """Store one entry, and say whether it added anything."""
        match entry:
            case FactIn():
                origin.kind = Origin.Kind.MEMORY
                return facts.add(clock.not_after(entry, self.now), origin, by=self.by, now=self.now)
            case JobIn():
                return self._take_job(entry, origin)
        origin.status = entry.status or ""
        if entry.first_seen and entry.first_seen > self.now + timedelta(days=1):
            day = entry.first_seen.astimezone(self.by.project.zone).date()
            self._remark(entry, f"It is dated {day}, in the future, so is imported as of today.")
        entry = clock.not_after(entry, self.now)
        if earlier:
            return self._take_update(entry, origin, earlier)
        origin.kind = Origin.Kind.LEARNING
        if entry.lost_its_lesson:
            self._remark(entry, _LONG_LESSON)
        if entry.type is LearningType.CORRECTION and self._must_ask:
            origin.correction, _ = self.by.member.corrections.update_or_create(
                uid=f"import:{origin.key}",
                defaults={
                    "report": entry.model_dump(mode="json"),
                    "received_at": self.now,
                    "imported": True,
                },
            )
            self.outcome.held += 1
        else:
            self.fresh.append((entry, origin))
        return True

    def _take_update(self, note: NoteIn, origin: Origin, earlier: Origin) -> bool:
        """Apply a grown note to its learning, or hold it for approval if an agent sent it."""
        if earlier.learning is None:  # an owner deleted it
            return False
        origin.kind, origin.learning = Origin.Kind.UPDATE, earlier.learning
        if self.by.is_agent:
            origin.pending = note.model_dump(mode="json")
        else:
            updates.apply(note, origin, by=self.by, now=self.now)
        self.outcome.updated += 1
        return True

    def _take_job(self, job: JobIn, origin: Origin) -> bool:
        """Add a job that is new, or hold it for approval if an agent sent it."""
        if crons.is_known(job, self.by.project):
            return False
        origin.kind = Origin.Kind.JOB
        if self.by.is_agent:
            origin.pending = job.model_dump(mode="json")
        else:
            origin.job = crons.add(job, self.by.member, by_agent=False, now=self.now)
        return True

    @cached_property
    def _must_ask(self) -> bool:
        """Say whether corrections must wait for their person's consent."""
        return self.by.is_agent and not self.by.member.keeps_corrections

    def _batch(self) -> Batch:
        """Return the import to add to, or begin one.

        Nothing is added to an import that somebody has decided meanwhile.
        """
        state = Batch.State.WAITING if self.by.is_agent else Batch.State.APPROVED
        own = {"by": self.by.user, "by_agent": self.by.is_agent, "state": state}
        begun = self.by.project.imports.filter(pk=self.batch_id or 0, **own).first()
        return begun or self.by.project.imports.create(at=self.now, **own)
