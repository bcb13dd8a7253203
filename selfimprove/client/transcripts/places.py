"""Where transcripts are kept, and which files there are worth scanning."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from selfimprove.client.transcripts import readers
from selfimprove.client.transcripts.records import parse

_FIRST_LINE_BYTES = 64 * 1024
_UNVISITED = frozenset({".git", "node_modules", "tool-results"})
_TRANSCRIPT_NAME = re.compile(r".*\.jsonl(?:\.(?:reset|deleted)\..*)?")
# Near-copies of a transcript, and files that only accompany one.
_PASSED_OVER = re.compile(r"\.jsonl\.bak|(?:\.trajectory\.jsonl|\.zst|-shm|-wal)\Z")


def usual_places() -> list[Path]:
    """The runtimes' folders of transcripts that exist on this machine."""
    places = [place for reader in readers.every() for place in reader.usual_places()]
    return [place for place in places if place.is_dir()]


def find(paths: Iterable[Path]) -> list[Path]:
    """Every file named, and the likely transcripts in every folder named."""
    return sorted({found for path in paths for found in (_walk(path) if path.is_dir() else [path])})


def _walk(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = set(subfolders) - _UNVISITED
        yield from filter(_is_candidate, (Path(folder, name) for name in names))


def _is_candidate(path: Path) -> bool:
    """Whether a file is named like a transcript or, failing that, begins like one."""
    try:
        if _PASSED_OVER.search(path.name) or not path.is_file():
            return False
        databases = [reader.database_name for reader in readers.every()]
        if _TRANSCRIPT_NAME.fullmatch(path.name) or path.name in databases:
            return True
        with path.open("rb") as file:
            return readers.recognise(parse(file.readline(_FIRST_LINE_BYTES))) is not None
    except OSError:
        return False
