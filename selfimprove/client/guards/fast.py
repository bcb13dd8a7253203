"""Clear a tool call that no guard can match, before the hook imports anything else.

This runs before every call of every agent. `tests.benchmarks.guard_speed` measures it.
"""
# ruff: noqa: PTH110, PTH118, PTH123

import json
import os
import re

from selfimprove.core import home_location
from selfimprove.core.guards import prefilter

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

FOLDER = "guards"
INDEX = "index.json"
SESSIONS = "sessions"


def clears(data: bytes) -> bool:
    """Tell whether a payload is a call that needs no more from the hook. In doubt, it is not."""
    if b'"tool_input"' not in data and b'"PostToolBatch"' not in data:
        return False
    try:
        fields = json.loads(data)
        if fields["hook_event_name"] == "PostToolBatch":  # installed only for these errors
            return b"tool_use_error" not in data
        return _clears(fields)
    except Exception:  # the full check meets the same trouble, and reports it
        return False


def follows(session: str) -> bool:
    """Tell whether a call's result can matter: a guard has spoken, or one asks what has run."""
    if os.path.exists(f"{session_path(session)}.json"):
        return True
    try:
        return bool(_read_index()["tracks_edits"])
    except (OSError, ValueError, LookupError, TypeError):
        return True


def awaits_result(session: str, tool: str, arguments: dict[str, object], cwd: str) -> bool:
    """Tell whether a record waits for an outcome, or a guard may ask if this call passed."""
    if not os.path.exists(os.path.join(home_location.path(), FOLDER)):
        return False
    if os.path.exists(state := f"{session_path(session)}.json"):
        with open(state, "rb") as file:
            if json.load(file)["waiting"]:
                return True
    index = _read_index()
    return index["tracks_edits"] and prefilter.fires(index["triggers"], tool, arguments, cwd)


def session_path(session: str) -> str:
    """Give the start of the names of a session's files."""
    return os.path.join(home_location.path(), FOLDER, SESSIONS, file_name(session))


def file_name(session: str) -> str:
    """Turn a session's id into a safe file name."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", session)[-120:] or "_"


def append(session: str, *entry: str) -> None:
    """Add a line to a session's journal. One write each, so that parallel hooks need no lock."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    descriptor = os.open(f"{session_path(session)}.journal", flags, 0o600)
    try:
        os.write(descriptor, f"{json.dumps(entry)}\n".encode())
    finally:
        os.close(descriptor)


def _clears(fields: dict[str, object]) -> bool:
    """Say whether no guard can match this call, noting its edits if a guard needs them."""
    event, tool, arguments, cwd = map(
        fields.get, ("hook_event_name", "tool_name", "tool_input", "cwd")
    )
    if not str(event).startswith(("PreTool", "BeforeTool")):
        return False
    if not (isinstance(tool, str) and isinstance(arguments, dict) and isinstance(cwd, str)):
        return False
    home = home_location.path()
    if not os.path.exists(os.path.join(home, FOLDER)):
        return True
    index = _read_index()
    if prefilter.fires(index["triggers"], tool, arguments, cwd):
        return False
    if index["tracks_edits"] and (edited := prefilter.edited_paths(tool, arguments)):
        if _has_privacy_rules(home) or "tool_use_id" not in fields:  # its adapter finds the id
            return False
        session, call_id = (str(fields.get(name) or "") for name in ("session_id", "tool_use_id"))
        for path in edited:
            append(session, "edit", call_id, os.path.normpath(os.path.join(cwd, path)))
    return True


def _read_index() -> "dict[str, Any]":
    with open(os.path.join(home_location.path(), FOLDER, INDEX), "rb") as file:
        index: dict[str, Any] = json.load(file)
    return index


def _has_privacy_rules(home: str) -> bool:
    """Say whether a place is excluded or capture is paused."""
    if not os.path.exists(path := os.path.join(home, "client.json")):
        return False
    with open(path, "rb") as file:
        settings = json.load(file)
    return bool(settings.get("excluded") or any(not end for _, end in settings.get("pauses", [])))
