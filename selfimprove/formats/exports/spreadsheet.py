"""Learnings as CSV, in which a spreadsheet takes no cell for a formula."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from selfimprove.formats.exports import File
from selfimprove.formats.exports.records import Learned

COLUMNS = (
    "slug", "title", "type", "severity", "status", "count", "first_seen", "last_seen", "lesson",
    "trust", "context", "issue", "cause", "correction", "error_type", "area", "tags", "task_slug",
    "repo", "guards", "stops", "heeded", "overrides", "allowances",
)  # fmt: skip
# Where the semicolon is the separator, a spreadsheet ignores our quotes and starts a cell at each.
_LATER_PART = re.compile(r"(?<=[;\t\n])[^;\t\n]+")


def files(learnings: Iterable[Learned]) -> Iterator[File]:
    """Yield the path and lines of `learnings.csv`."""
    yield "learnings.csv", _lines(learnings)


def _lines(learnings: Iterable[Learned]) -> Iterator[str]:
    yield "\ufeff" + _line(COLUMNS)  # without the mark, Excel does not read it as UTF-8
    for learning in learnings:
        yield _line(_cell(getattr(learning, column)) for column in COLUMNS)


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> str:
    """Format a value as a cell that no spreadsheet runs as a formula."""
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    text = _LATER_PART.sub(_without_call, text)
    return f"'{text}" if _starts_formula(text) or text[:1].isspace() else text


def _without_call(part: re.Match[str]) -> str:
    """Defuse a cell's part that calls a function or a program. A list's dash stays."""
    can_call = bool({"(", "|"} & set(part[0]))
    return f"'{part[0]}" if can_call and _starts_formula(part[0].lstrip(' "')) else part[0]


def _starts_formula(text: str) -> bool:
    return unicodedata.normalize("NFKC", text[:1]) in ("=", "+", "-", "@")  # full-width ones too
