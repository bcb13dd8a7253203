"""pskoett's .learnings/ folder. People grep it, so its punctuation is kept exactly."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from string import ascii_uppercase, digits

from selfimprove.core.vocabulary import LearningType, Status
from selfimprove.formats.exports import File, markdown
from selfimprove.formats.exports.markdown import blocks, fields, section, sections
from selfimprove.formats.exports.records import Learned
from selfimprove.formats.notes.quoting import fence


@dataclass(frozen=True)
class Layout:
    """A file, and what it calls each text."""

    path: str
    heading: str
    prefix: str
    types: tuple[LearningType, ...]
    title: str = "Summary"
    context: str = "Details"
    issue: str = "Issue"
    lesson: str = "Lesson"
    correction: str = "Correction"


LAYOUTS = (
    Layout(
        "LEARNINGS.md",
        "Learnings",
        "LRN",
        (LearningType.CORRECTION, LearningType.SUCCESS, LearningType.INSIGHT),
        lesson="Suggested Action",
    ),
    Layout(
        "ERRORS.md",
        "Errors",
        "ERR",
        (LearningType.ERROR,),
        context="Context",
        issue="Error",
        lesson="Suggested Fix",
    ),
    Layout(
        "FEATURE_REQUESTS.md",
        "Feature Requests",
        "FEAT",
        (LearningType.REQUEST,),
        title="Requested Capability",
        context="User Context",
        correction="Suggested Implementation",
    ),
)
_LABELS = {
    LearningType.CORRECTION: "correction",
    LearningType.SUCCESS: "best_practice",
    LearningType.INSIGHT: "insight",
}
_STATUSES = {
    Status.FIX_ATTEMPTED: "in_progress",
    Status.FIXED: "resolved",
    Status.RESOLVED: "resolved",
    Status.DISMISSED: "wont_fix",
    Status.PROMOTED: "promoted",
}
# What an import kept of this layout goes back to where it stood.
_HEADER = {"Promoted", "Skill-Path"}
_METADATA = {
    "Source", "Related Files", "See Also", "Pattern-Key", "Reproducible", "Frequency",
    "Related Features",
}  # fmt: skip
_RESOLUTION = {"Resolved", "Commit/PR"}
_BASE_36 = digits + ascii_uppercase


def files(of_types: Callable[[Iterable[LearningType]], Iterable[Learned]]) -> Iterator[File]:
    """Yield the path and text of each file in `.learnings/`."""
    for layout in LAYOUTS:
        yield f".learnings/{layout.path}", _file(layout, of_types(layout.types))


def _file(layout: Layout, learnings: Iterable[Learned]) -> Iterator[str]:
    """Write one file: its heading, then an entry for each learning."""
    yield f"# {layout.heading}\n\nExported from selfimprove, oldest first.\n\n---\n"
    ids = _Ids(layout.prefix)
    for learning in learnings:
        yield f"\n{_entry(learning, layout, ids.of(learning))}\n\n---\n"


def _entry(learning: Learned, layout: Layout, entry_id: str) -> str:
    def kept(names: set[str]) -> list[tuple[str, str]]:
        """List the learning's imported extras with these names that fit on a line."""
        return [pair for pair in learning.extras if pair[0] in names and markdown.fits(pair[1])]

    header = [
        ("Logged", markdown.moment(learning.first_seen.replace(microsecond=0))),
        ("Priority", learning.severity),
        ("Status", _STATUSES.get(learning.status, "pending")),
        ("Area", learning.area),
        *kept(_HEADER),
    ]
    metadata = [*kept(_METADATA), *markdown.exact(learning).items()]
    placed = kept(_HEADER | _METADATA | _RESOLUTION)
    texts = [
        (layout.context, learning.context),
        ("Root Cause", learning.cause),
        (layout.correction, learning.correction),
        (layout.lesson, learning.lesson),
        *markdown.spilled(header + metadata),
    ]
    return blocks(
        f"## [{entry_id}] {_label(learning)}",
        fields("**{}**: {}", header),
        sections("###", [(layout.title, learning.title)]),
        section(f"### {layout.issue}", learning.issue and fence(learning.issue)),
        sections("###", texts),
        markdown.extras("###", [pair for pair in learning.extras if pair not in placed]),
        section("### Metadata", fields("- {}: {}", metadata)),
        section("### Resolution", fields("- **{}**: {}", kept(_RESOLUTION))),
    )


def _label(learning: Learned) -> str:
    """Word what follows the id: a kind of learning, the failed command, or the capability."""
    words = learning.area if learning.type == LearningType.ERROR else learning.title
    name = "_".join(re.findall(r"[^\W_]+(?:[-.][^\W_]+)*", words.lower())[:4])
    return _LABELS.get(learning.type) or name or learning.type


class _Ids:
    """An imported entry keeps its id, as others may refer to it. No id is given twice."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()

    def of(self, learning: Learned) -> str:
        """Return an unused id for a learning: its imported one if that fits, else a new one."""
        day = f"{self._prefix}-{learning.first_seen.astimezone(UTC):%Y%m%d}"
        chosen = learning.source_id
        while chosen in self._taken or not re.fullmatch(
            rf"{self._prefix}-\d{{8}}-[0-9A-Z]+", chosen
        ):
            self._counts[day] += 1
            chosen = f"{day}-{_counter(self._counts[day])}"
        self._taken.add(chosen)
        return chosen


def _counter(number: int) -> str:
    """Format a number in three characters: 001 to 999, then on from A00."""
    if number < 1000:
        return f"{number:03}"
    number, text = number - 1000 + int("A00", 36), ""
    while number:
        number, digit = divmod(number, 36)
        text = _BASE_36[digit] + text
    return text
