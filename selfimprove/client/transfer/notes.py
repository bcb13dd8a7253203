"""Finding notes files, reading them here, and sending their redacted entries."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from selfimprove.client.api import Server
from selfimprove.core import limits, repos
from selfimprove.formats.notes import parcels, reading, recognition
from selfimprove.formats.notes.parcels import Outcome
from selfimprove.formats.notes.records import Job, Reading, Skipped

OnProgress = Callable[[int, int], None]
_MARKED_WITHIN = 1_024


@dataclass
class Found:
    readings: list[Reading] = field(default_factory=list)
    full_exports: list[Path] = field(default_factory=list)
    is_whole: bool = True  # every file that was named could be read


def find(paths: Sequence[Path]) -> Found:
    """A file that is named is read as notes. In a folder, only those that look like notes are."""
    found, seen = Found(), set[str]()
    for path in paths:
        chosen = not path.is_dir()
        for file in [path] if chosen else _walk(path):
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                _read(file, chosen, found)
    reading.together(found.readings)
    return found


def confine(readings: list[Reading], remote: str) -> None:
    """An entry that names no repo of its own would otherwise apply everywhere."""
    for record in (record for one in readings for record in one.records):
        if remote and not isinstance(record, Job):
            record.repo = record.repo or repos.normalise(remote)


def send(
    readings: list[Reading], server: Server, on_progress: OnProgress, *, dry_run: bool
) -> Outcome:
    outcome = Outcome(skipped=[skipped for one in readings for skipped in one.skipped])
    entries, done = parcels.entries(readings), 0
    for parcel in parcels.pack(entries):
        on_progress(done, len(entries))
        body = {"entries": parcel, "batch": outcome.batch, "dry_run": dry_run}
        outcome += outcome_of(server.post("/imports", body))
        done += len(parcel)
    return outcome


def outcome_of(answer: dict[str, Any]) -> Outcome:
    counts = {name: answer[name] for name in vars(Outcome()) if name in answer}
    counts["skipped"] = [Skipped(**one) for one in answer.get("skipped", [])]
    return Outcome(**counts)


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not recognition.is_foreign(name))
        for name in sorted(names):
            file = Path(folder, name)
            is_export = name.endswith(".json") and Path(folder) == root
            if (is_export or recognition.may_hold_notes(PurePosixPath(name))) and file.is_file():
                yield file


def _read(file: Path, chosen: bool, found: Found) -> None:
    name = file.as_posix()
    is_expected = chosen or recognition.is_named(name)
    try:
        size = file.stat().st_size
        with file.open("rb") as opened:
            start = opened.read(_MARKED_WITHIN)
            if recognition.is_full_export(start):
                found.full_exports.append(file)
                return
            if size > limits.IMPORT_FILE_BYTES:
                one = reading.unread(name, 0, reading.too_large(size))
            elif not chosen and file.suffix == ".json":
                return
            else:
                content = start + opened.read(limits.IMPORT_FILE_BYTES)
                one = reading.read_bytes(name, content, chosen=chosen)
                is_expected = is_expected or bool(one.skipped)
    except OSError as error:
        one = reading.unread(name, 0, f"{error.strerror}.")
    if one.format or (is_expected and one.skipped):
        found.readings.append(one)
        found.is_whole &= bool(one.format) or not chosen
