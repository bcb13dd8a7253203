"""What a session has edited and run, for the guards that ask. It holds no command's text."""

import json
from contextlib import suppress
from pathlib import Path

from selfimprove.client.guards import fast
from selfimprove.core import home

EDIT = "edit"  # with the path
PASSED = "passed"  # with the `unless_ran` field that the command matched
ENDED = "ended"  # the same, where only the transcript says whether it passed
FAILED = "failed"

Entry = tuple[str, str, str]  # its kind, the call's id, and the path or field


def add(session: str, kind: str, call_id: str, detail: str = "") -> None:
    home.folder(fast.FOLDER, fast.SESSIONS)
    fast.append(session, kind, call_id, detail)


def exists(session: str) -> bool:
    return _path(session).exists()


def read(session: str) -> list[Entry]:
    """List a session's entries in order, without those of calls that failed."""
    entries = []
    for line in _path(session).read_bytes().splitlines() if exists(session) else ():
        with suppress(TypeError, ValueError):  # a hook was killed as it wrote
            kind, call_id, detail = map(str, json.loads(line))
            entries.append((kind, call_id, detail))
    # A made-up id comes again when its call does, so a failure undoes only what came before it.
    failed_at = {it[1]: number for number, it in enumerate(entries) if it[0] == FAILED and it[1]}
    return [entry for number, entry in enumerate(entries) if number > failed_at.get(entry[1], -1)]


def _path(session: str) -> Path:
    return Path(f"{fast.session_path(session)}.journal")
