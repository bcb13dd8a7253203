"""What importing some files would do."""

from dataclasses import dataclass
from datetime import datetime

from selfimprove.formats.notes import parcels
from selfimprove.formats.notes.parcels import Outcome, Parcel
from selfimprove.formats.notes.records import Reading, Skipped
from selfimprove.projects.access import Actor
from selfimprove.transfer.importing import files, storing
from selfimprove.transfer.importing.entries import EntryIn

SAMPLE = 20


@dataclass(frozen=True)
class Preview:
    readings: list[Reading]
    entries: Parcel
    sample: list[EntryIn]
    outcome: Outcome


def of(readings: list[Reading], *, by: Actor, now: datetime) -> Preview:
    """Preview an import by a dry run, with a sample of its entries."""
    entries = parcels.entries(readings)
    outcome = files.store(entries, by=by, now=now, dry_run=True)
    outcome.skipped[:0] = [skipped for one in readings for skipped in one.skipped]
    # From all over, so that a file that was misread shows.
    spread = map(storing.check, entries[:: max(1, len(entries) // SAMPLE)][:SAMPLE])
    sample = [entry for entry in spread if not isinstance(entry, Skipped)]
    return Preview([one for one in readings if one.format], entries, sample, outcome)
