"""keenlycat's learnings.jsonl: its nine keys, in its order."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC

from selfimprove.formats.exports import File, TagStyle
from selfimprove.formats.exports.records import Learned

# Valid inside a JSON string, but many tools end a line there.
_LINE_ENDS = {ord(character): f"\\u{ord(character):04x}" for character in "\u2028\u2029"}


def files(learnings: Iterable[Learned], tags: TagStyle) -> Iterator[File]:
    """Yield the path and lines of `learnings.jsonl`."""
    yield "learnings.jsonl", (_line(learning, tags) for learning in learnings)


def _line(learning: Learned, tags: TagStyle) -> str:
    record = {
        "timestamp": f"{learning.first_seen.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "type": learning.type,
        "severity": learning.severity,
        "context": learning.context or learning.title,
        "issue": learning.issue,
        "correction": learning.correction,
        "lesson": learning.lesson,
        "tags": ",".join(learning.tags) if tags is TagStyle.STRING else learning.tags,
        "taskSlug": learning.task_slug,
    }
    return (
        json.dumps(record, ensure_ascii=False, separators=(",", ":")).translate(_LINE_ENDS) + "\n"
    )
