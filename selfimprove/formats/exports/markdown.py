"""The parts of an entry that both Markdown layouts share. Empty ones are left out."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from selfimprove.formats.exports.records import Learned
from selfimprove.formats.notes.quoting import protect

Pairs = Iterable[tuple[str, str]]


def blocks(*parts: str) -> str:
    """Join the non-empty parts with blank lines."""
    return "\n\n".join(part for part in parts if part)


def section(heading: str, body: str) -> str:
    return body and f"{heading}\n{body}"


def sections(mark: str, texts: Pairs) -> str:
    """Write a section for each named text that is not empty."""
    return blocks(*(section(f"{mark} {name}", protect(text)) for name, text in texts))


def fields(template: str, values: Pairs) -> str:
    """Write the values that fit on a line. `spilled` gives the others, for sections."""
    return "\n".join(template.format(name, text) for name, text in values if fits(text))


def spilled(values: Pairs) -> Pairs:
    """List the values that do not fit on a line, and so need a section."""
    return [(name, text) for name, text in values if text and not fits(text)]


def fits(text: str) -> bool:
    """Check whether a text is one line that no reader takes for a rule or a quotation."""
    is_line = text.isprintable() and text == text.strip()
    return is_line and re.match(r"(?!>).*?[^\W_]", text) is not None


def extras(mark: str, pairs: Pairs) -> str:
    """Write an "Extra" section for each name and text."""
    return blocks(*(f"{mark} Extra: {one_line(name)}\n{protect(text)}" for name, text in pairs))


def one_line(text: str) -> str:
    return " ".join(text.split())


def moment(at: datetime) -> str:
    """Format a time as ISO 8601 in UTC."""
    return at.astimezone(UTC).isoformat().replace("+00:00", "Z")


def exact(learning: Learned) -> Mapping[str, str]:
    """Collect what a layout's own fields say roughly or not at all, for a lossless import."""
    tags = learning.tags
    is_plain = all(tag.replace("-", "").replace("_", "").isalnum() for tag in tags)
    return {
        "Tags": ", ".join(tags) if is_plain else json.dumps(tags, ensure_ascii=False),
        "Recurrence-Count": str(learning.count),
        "First-Seen": moment(learning.first_seen),
        "Last-Seen": moment(learning.last_seen),
        "Task-Slug": learning.task_slug,
        "Repo": learning.repo,
        "Slug": learning.slug,
        "Learning-Type": learning.type,
        "Error-Type": learning.error_type or "none",
        "Selfimprove-Status": learning.status,
    }
