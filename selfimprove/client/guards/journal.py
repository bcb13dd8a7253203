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
    failed = {call_id for kind, call_id, _ in entries if kind == FAILED and call_id}
    return [entry for entry in entries if entry[1] not in failed]


def _path(session: str) -> Path:
    return Path(f"{fast.session_path(session)}.journal")
