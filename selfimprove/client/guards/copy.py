"""This machine's copy of its guards: those that the server gave, and those that it learned."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.errors import Unreachable
from selfimprove.client.guards import fast, storage, tampering
from selfimprove.client.guards.storage import Damaged
from selfimprove.core import home, limits
from selfimprove.core.guards import prefilter, triggers
from selfimprove.core.guards.fields import TURN_END
from selfimprove.core.guards.policy import LiveGuard
from selfimprove.core.guards.prefilter import Trigger

_SERVED, _LEARNED, _OVERRIDES = "served", "learned.json", "overrides.json"


def load() -> list[LiveGuard]:
    """List the guards that apply now. Raises `Damaged` if the server's copy cannot be read."""
    served = storage.read(path := _served_path())
    guards = _guards(served, path)
    with suppress(Damaged):  # `examine` reports it, and the server's guards still hold
        guards = _with_learned(guards, served.get("silenced", ()))
    overrides = _overrides()
    return [it for it in guards if it.is_approved or not _has_yielded(it, overrides)]


def examine() -> int:
    """Count the guards that apply, or raise `Damaged` for a file that cannot be read."""
    _read(storage.location() / _LEARNED)
    return len(load())


def refresh(server: Server) -> None:
    """Fetch the server's guards, if they have changed or the copy is damaged."""
    path, version = _served_path(), ""
    with suppress(Damaged):
        _guards(held := storage.read(path), path)
        version = held.get("version", "")
    answer = server.get("/guards/copy", version=version)
    if not (answer.get("unchanged") or isinstance(answer.get("guards"), list)):
        raise Unreachable(f"{server.url} did not answer with guards. Check the address.")
    with storage.locked():
        if not answer.get("unchanged"):
            storage.write(path, answer)
        if not (answer.get("unchanged") and _is_index_current()):
            _write_index()


def set_learned(entries: Iterable[dict[str, Any]], dormant: Iterable[str] = ()) -> None:
    """Replace the guards that this machine has learned: each a key, lesson, repos and fields.

    The `dormant` keys are those whose cause has been mended here, or may have been.
    """
    content = {"guards": list(entries), "dormant": list(dormant)}
    with storage.locked():
        storage.write(storage.location() / _LEARNED, content)
        _write_index()


def retired_keys() -> set[str]:
    """List the learned guards whose overridden call worked."""
    return set(_overrides().get("retired", ()))


def count_override(live: LiveGuard) -> None:
    with storage.locked():
        overrides = _overrides()
        counts = overrides.setdefault("counts", {})
        counts[_revision(live)] = counts.get(_revision(live), 0) + 1
        storage.write(storage.location() / _OVERRIDES, overrides)


def retire(key: str) -> None:
    """Note that a learned guard no longer applies on this machine."""
    with storage.locked():
        retired = {"retired": sorted({*retired_keys(), key})}
        storage.write(storage.location() / _OVERRIDES, _overrides() | retired)


def mend_index() -> None:
    """Rewrite the fast check's index if it is out of date."""
    with storage.locked():
        if not _is_index_current():
            _write_index()


def _with_learned(served: list[LiveGuard], silenced: Iterable[str]) -> list[LiveGuard]:
    """Add this machine's learned guards. Until one is approved, its state here is the newest."""
    content = storage.read(path := storage.location() / _LEARNED)
    approved = {it.name for it in served if it.is_approved}
    ids = {it.name: it.id for it in served}
    left_out = {*silenced, *approved}
    own = [replace(it, id=ids.get(it.name, 0)) for it in _guards(content, path)]
    known = {*content.get("dormant", ()), *(it.name for it in own)} - approved
    return [it for it in served if it.name not in known] + [
        it for it in own if it.name not in left_out
    ]


def _has_yielded(live: LiveGuard, overrides: dict[str, Any]) -> bool:
    """Tell whether an unapproved guard has given way, even before the server hears of it."""
    if live.is_learned:
        return live.name in overrides.get("retired", ())
    return bool(overrides.get("counts", {}).get(_revision(live), 0) >= limits.GUARD_OVERRIDES)


def _revision(live: LiveGuard) -> str:
    """Name a guard's revision under this token, for counting its overrides."""
    return f"{storage.token_name()}:{live.name}:{live.revision}"


def _overrides() -> dict[str, Any]:
    """Read the saved override counts and retired guards."""
    return storage.read_or_reset(storage.location() / _OVERRIDES)


def _served_path() -> Path:
    """Return the file that holds the server's guards for this token."""
    return storage.location() / _SERVED / f"{storage.token_name()}.json"


def _read(path: Path) -> list[LiveGuard]:
    """Read the guards in one file."""
    return _guards(storage.read(path), path)


def _guards(content: dict[str, Any], path: Path) -> list[LiveGuard]:
    """Parse a file's content into guards, or raise `Damaged`."""
    try:
        return [LiveGuard.from_dict(entry) for entry in content["guards"]] if content else []
    except (AttributeError, KeyError, TypeError) as error:
        raise Damaged(path) from error


def _sources() -> list[Path]:
    """List the files of served and learned guards from which the index is made."""
    folder = storage.location()
    return sorted([*folder.glob(f"{_SERVED}/*.json"), *folder.glob(_LEARNED)])


def _stamp() -> list[int]:
    """Identify what an index is made from: the copies, and the code that makes triggers."""
    return [path.stat().st_mtime_ns for path in [*_sources(), Path(triggers.__file__)]]


def _is_index_current() -> bool:
    return storage.read_or_reset(storage.location() / fast.INDEX).get("stamp") == _stamp()


def _write_index() -> None:
    """Index every token's guards together, so that the fast check needs no token."""
    found: list[Trigger] = []
    tracks_edits = False
    for path in _sources():
        with suppress(Damaged):
            for guard in (live.guard for live in _read(path)):
                found += triggers.before_call(guard) + triggers.for_commands(guard.unless_ran)
                tracks_edits |= bool(guard.unless_ran or guard.companion or guard.when == TURN_END)
    if found or tracks_edits:
        found += tampering.triggers()
    if tracks_edits:
        found.append([[prefilter.SHELL_EDIT, " "]])
    home.folder(fast.FOLDER, fast.SESSIONS)
    index = {"stamp": _stamp(), "triggers": found, "tracks_edits": tracks_edits}
    storage.write(storage.location() / fast.INDEX, index)
