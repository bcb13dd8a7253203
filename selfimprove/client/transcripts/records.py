"""JSON records in formats that are internal to others: any field may be missing or of any type."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from selfimprove.core.limits import LINE_BYTES

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Unreadable:
    reason: str


TOO_LONG = Unreadable(f"longer than {LINE_BYTES // 1024**2} MiB")


def parse(line: bytes | str) -> Record | Unreadable:
    """A line's record, which is empty for a blank line."""
    try:
        value = from_json(line, cache_strings="keys")  # twice as fast as the standard library
    except (TypeError, ValueError):
        # It refuses the half of an emoji that JavaScript leaves when it cuts a string short.
        text = line if isinstance(line, str) else line.decode("utf-8-sig", errors="replace")
        try:
            value = json.loads(text.strip() or "{}", strict=False)
        except (RecursionError, ValueError):
            return Unreadable("not valid JSON")
    return value if isinstance(value, dict) else Unreadable("not a JSON object")


def string(value: object) -> str:
    """Return the value if it is a string, else ""."""
    return value if isinstance(value, str) else ""


def mapping(value: object) -> Record:
    """Return the value if it is a dict, else an empty one."""
    return value if isinstance(value, dict) else {}


def blocks(content: object) -> list[Record]:
    """A message's content as blocks, a bare string being one block of text."""
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return [{"type": "text", "text": content}] if isinstance(content, str) else []
