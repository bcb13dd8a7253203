"""Count the records that a reader does not understand, and notice when a format has changed.

Runtimes add kinds of record all the time, and few matter. So a format counts as changed only when
calls or their results can no longer be read.
"""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.transcripts.records import Record
from selfimprove.core import home, limits, shell

_FILE = "formats.json"
_KIND = re.compile(r"[\w$./:-]{1,60}", re.ASCII)  # anything else may be a transcript's text
_CALL_FIELD = re.compile(r"(?i)(?:call|use)_?id\Z|tool_?(?:calls|name)\Z|function_?call\Z")
_DEPTH = 4
# Fewer calls with no result may all be running, and fewer records may all be bookkeeping.
_ENOUGH = 10


@dataclass
class Coverage:
    """What one reading of a log understood."""

    unknown: Counter[str] = field(default_factory=Counter)
    calls: int = 0
    results: int = 0
    _unknown_records: int = 0
    _unknown_calls: int = 0  # of those, the ones that speak of a call
    _nameless_calls: int = 0
    _commands: int = 0  # whose exit is known, less those whose exit is not

    def add_unknown(self, record: Record, kind: object) -> None:
        self._unknown_records += 1
        self._unknown_calls += _mentions_a_call(record, _DEPTH)
        add(
            self.unknown,
            {kind if isinstance(kind, str) and _KIND.fullmatch(kind) else "untyped": 1},
        )

    def add_nameless_call(self) -> None:
        self._nameless_calls += 1
        add(self.unknown, {"call with no id or tool": 1})

    def add_result(self, tool: str, outcome: Outcome) -> None:
        self.results += 1
        if outcome is Outcome.UNKNOWN:
            add(self.unknown, {"result with no exit code": 1})
        if shell.is_shell(tool):
            self._commands += -1 if outcome is Outcome.UNKNOWN else 1

    def change(self, records: int) -> str:
        """Say why the format of these records seems to have changed, or give ""."""
        if self._nameless_calls > self.calls:
            return "its calls have no id or tool"
        if self._commands < 0:
            return "its commands' results have no exit code"
        if self.results:
            return ""
        if self._unknown_calls:
            return "its calls or their results are in records of an unknown kind"
        if self.calls >= _ENOUGH:
            return "none of its calls has a result"
        is_mostly_unknown = self._unknown_records >= max(_ENOUGH, records * 0.8)
        return "nearly all its records are of unknown kinds" if is_mostly_unknown else ""


@dataclass
class Status:
    """How a runtime's format stands, by the latest transcript that could tell."""

    written_at: float = 0.0
    path: str = ""
    change: str = ""
    unknown: dict[str, int] = field(default_factory=dict)  # in all that the same scan read

    @property
    def cause(self) -> str:
        return f"{self.path}: {self.change}."

    @classmethod
    def from_json(cls, saved: Record) -> "Status":
        unknown = {kind: int(count) for kind, count in saved["unknown"].items()}
        return cls(float(saved["written_at"]), str(saved["path"]), str(saved["change"]), unknown)


def add(counts: Counter[str], more: dict[str, int]) -> None:
    """Add counts, naming only so many kinds."""
    for kind, count in more.items():
        counts[kind if kind in counts or len(counts) < limits.UNKNOWN_KINDS else "other"] += count


def in_words(counts: dict[str, int]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in Counter(counts).most_common())


def note(found: dict[str, Status], runtime: str, read: Status, *, can_tell: bool) -> None:
    """Add what one transcript showed to its runtime's status."""
    status = found.setdefault(runtime, Status())
    add(unknown := Counter(status.unknown), read.unknown)
    is_latest = can_tell and read.written_at >= status.written_at
    found[runtime] = replace(read if is_latest else status, unknown=dict(unknown))


def statuses() -> dict[str, Status]:
    """Load what scans have noted. A damaged file only waits for the next scan."""
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
        saved = json.loads((home.location() / _FILE).read_bytes())
        return {runtime: Status.from_json(status) for runtime, status in saved.items()}
    return {}


def save(found: dict[str, Status]) -> None:
    """Keep these statuses for `doctor`, unless a later transcript has been read before."""
    old = statuses()
    new = old | {it: s for it, s in found.items() if s.written_at >= old.get(it, s).written_at}
    if new != old:
        home.write(home.folder() / _FILE, json.dumps({it: asdict(s) for it, s in new.items()}))


def _mentions_a_call(value: object, depth: int) -> bool:
    if not (depth and isinstance(value, dict | list)):
        return False
    if isinstance(value, dict) and any(map(_CALL_FIELD.search, value)):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return any(_mentions_a_call(it, depth - 1) for it in inner)
