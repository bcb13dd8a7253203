"""Finding notes files, reading them here, and sending their redacted entries."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.transfer import origins
from selfimprove.core import limits, repos
from selfimprove.formats.notes import parcels, reading, recognition
from selfimprove.formats.notes.parcels import Outcome
from selfimprove.formats.notes.records import Job, Note, Reading, Skipped

OnProgress = Callable[[int, int], None]
_MARKED_WITHIN = 1_024


@dataclass
class Found:
    readings: list[Reading] = field(default_factory=list)
    full_exports: list[Path] = field(default_factory=list)
    is_whole: bool = True  # every file that was named could be read


def find(paths: Sequence[Path]) -> Found:
    """Read each named file as notes, and in a folder those that look like notes."""
    found, seen = Found(), set[str]()
    for path in paths:
        chosen = not path.is_dir()
        for file in [path, *_topics_of(path)] if chosen else _walk(path):
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                _read(file, file == path, found)
    reading.together(found.readings)
    return found


def confine(readings: list[Reading], remote: str) -> None:
    """Give entries that name no repo this one, or else the one that their file was written for."""
    for one in readings:
        repo, folder = origins.of(one)
        for record in one.records:
            if not isinstance(record, Job):
                record.repo = record.repo or (repos.normalise(remote) if remote else repo)
            if folder and isinstance(record, Note):
                record.lesson = f"In `{folder}/`: {record.lesson}"


def send(
    readings: list[Reading], server: Server, on_progress: OnProgress, *, dry_run: bool
) -> Outcome:
    """Send the entries to the server in batches, and add up the outcomes."""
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


def _topics_of(index: Path) -> list[Path]:
    """List the topic files that belong to a memory folder's index."""
    if _index_of(index) != index.absolute():
        return []
    return sorted(file for file in index.parent.glob("*.md") if file.is_file())


def _index_of(file: Path) -> Path | None:
    """Return the index file of the memory folder that holds this file, if there is one."""
    index = recognition.index_of(PurePosixPath(file.absolute()))
    return Path(index) if index and os.path.isfile(index) else None  # noqa: PTH113 - never raises


def _walk(root: Path) -> Iterator[Path]:
    """Yield the files under a folder that may hold notes."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_passed_over(Path(folder, name)))
        for name in sorted(names):
            file = Path(folder, name)
            is_export = name.endswith(".json") and Path(folder) == root
            if (is_export or recognition.may_hold_notes(PurePosixPath(name))) and file.is_file():
                yield file


def _is_passed_over(folder: Path) -> bool:
    """Check for others' code, samples, and Claude Code's worktrees, which repeat the repo."""
    return recognition.is_foreign(folder.name) or folder.match(".claude/worktrees")


def _telling_name(file: Path) -> str:
    """Return the path as it was given, unless only the whole path shows that it holds notes."""
    given, whole = file.as_posix(), file.absolute().as_posix()
    return whole if recognition.is_named(whole) and not recognition.is_named(given) else given


def _read(file: Path, chosen: bool, found: Found) -> None:
    """Read one file, and add it to what was found as notes, a full export or a skip."""
    name = _telling_name(file)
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
                one = reading.read_bytes(
                    name, content, chosen=chosen, beside_index=bool(_index_of(file))
                )
                is_expected = is_expected or bool(one.skipped)
    except OSError as error:
        one = reading.unread(name, 0, f"{error.strerror}.")
    if one.format or (is_expected and one.skipped):
        found.readings.append(one)
        found.is_whole &= bool(one.format) or not chosen
