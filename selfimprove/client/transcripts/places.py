"""Where transcripts are kept, and which files there are worth scanning."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from selfimprove.client.transcripts import documents, readers
from selfimprove.client.transcripts.records import parse

_FIRST_LINE_BYTES = 64 * 1024
_UNVISITED = frozenset({".git", "node_modules", "tool-results"})
_TRANSCRIPT_NAME = re.compile(r".*\.jsonl(?:\.(?:reset|deleted)\..*|\.(?:zst|gz|bz2|xz))?")
# Near-copies of a transcript, and files that only accompany one.
_PASSED_OVER = re.compile(r"\.jsonl\.bak|(?:\.trajectory\.jsonl|-shm|-wal)\Z")
_is_folder = os.path.isdir  # pathlib's own raises inside a folder that we may not enter


def usual_places() -> list[Path]:
    """The runtimes' folders and files of transcripts that exist on this machine."""
    places = [place for reader in readers.every() for place in reader.usual_places()]
    return [place for place in places if place.exists()]


def owner(path: Path) -> str:
    """Name the runtime in whose usual place a file is, or give ""."""
    owners = (it for it in readers.every() if any(map(path.is_relative_to, it.usual_places())))
    return next((reader.names[0] for reader in owners), "")


def find(paths: Iterable[Path]) -> list[Path]:
    """List every file named, and the likely transcripts in every folder named, each once.

    A folder that cannot be listed and a link that leads nowhere are included, so that a scan names
    them.
    """
    found = (one for path in paths for one in (_walk(path, set()) if _is_folder(path) else [path]))
    return sorted({os.path.realpath(one): one for one in sorted(found, reverse=True)}.values())


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Follow links too, except back to a folder that is being read, or to one above it."""
    real = folder.resolve()
    if real in visited or (folder.is_symlink() and any(real in it.parents for it in visited)):
        return
    visited.add(real)
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for path in entries:
        if not _is_folder(path):
            yield from [path] if _is_candidate(path) else []
        elif path.name not in _UNVISITED:
            yield from _walk(path, visited)


def _is_candidate(path: Path) -> bool:
    """Whether a file is named like a transcript or, failing that, begins like one."""
    try:
        if _PASSED_OVER.search(path.name):
            return False
        if not path.is_file():
            return path.is_symlink() and not path.exists() and path.suffix in ("", ".jsonl")
        databases = [reader.database_name for reader in readers.every()]
        if _TRANSCRIPT_NAME.fullmatch(path.name) or path.name in databases:
            return True
        with path.open("rb") as file:
            if documents.reader(file):
                return True
            return readers.recognise(parse(file.readline(_FIRST_LINE_BYTES))) is not None
    except OSError:
        return _TRANSCRIPT_NAME.fullmatch(path.name) is not None
