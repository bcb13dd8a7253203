"""Records in parcels, each of which the server stores in one short transaction."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from selfimprove.core import limits
from selfimprove.formats.notes.records import Reading, Skipped, as_json

Parcel = list[dict[str, Any]]
# A fact is compared with all of memory, so it takes as long as this many learnings.
_FACT_WEIGHT = 20


@dataclass
class Outcome:
    """`new` includes what waits for approval or, as `held`, for its person's consent."""

    entries: int = 0
    new: int = 0
    updated: int = 0
    held: int = 0
    batch: int | None = None
    skipped: list[Skipped] = field(default_factory=list)

    def __iadd__(self, other: Self) -> Self:
        for name in ("entries", "new", "updated", "held", "skipped"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.batch = other.batch or self.batch
        return self


def entries(readings: Iterable[Reading]) -> Parcel:
    """Convert every record that was read to what the import API takes."""
    return [as_json(record, reading.path) for reading in readings for record in reading.records]


def pack(many: Parcel) -> Iterator[Parcel]:
    """Split entries into parcels that are small enough for one request."""
    parcel: Parcel = []
    weight = size = 0
    for entry in many:
        more = len(json.dumps(entry))
        if parcel and (weight >= limits.BATCH_EVENTS or size + more > limits.REQUEST_BYTES // 8):
            yield parcel
            parcel, weight, size = [], 0, 0
        parcel.append(entry)
        weight, size = weight + (_FACT_WEIGHT if entry["kind"] == "fact" else 1), size + more
    if parcel:
        yield parcel
