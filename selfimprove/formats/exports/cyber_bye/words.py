"""This product's words in cyber-bye's, which has fewer in places and insists on more in others."""

from datetime import datetime
from zoneinfo import ZoneInfo

from selfimprove.core.vocabulary import ErrorType, LearningType, Status
from selfimprove.formats.exports.records import Figures, Learned

IST = ZoneInfo("Asia/Kolkata")
# It has no word for a mistake of unknown type. Most of those are failed tool calls.
UNTYPED = ErrorType.TOOL_MISUSE
# A change of less than this between the halves of the trend's days counts as none.
_STABLE = 0.2
_TREND_EVENTS = 10
_CATEGORIES: dict[ErrorType | None, str] = {
    ErrorType.HALLUCINATION: "factual",
    ErrorType.MEMORY_GAP: "factual",
    ErrorType.CODE_BUG: "code",
    ErrorType.LOGIC_ERROR: "code",
    ErrorType.USER_CORRECTION: "behavioral",
    ErrorType.BEHAVIOR_DRIFT: "behavioral",
    ErrorType.JUDGMENT_ERROR: "judgment",
}


def ist(moment: datetime) -> str:
    """Format a time in Indian Standard Time, as cyber-bye's files do."""
    return f"{moment.astimezone(IST):%Y-%m-%d %H:%M} IST"


def is_error(learning: Learned) -> bool:
    return learning.type in (LearningType.ERROR, LearningType.CORRECTION)


def is_fixed(learning: Learned) -> bool:
    is_settled = learning.status in (Status.FIXED, Status.RESOLVED, Status.PROMOTED)
    return is_error(learning) and is_settled and bool(learning.lesson or learning.correction)


def is_improvement(learning: Learned) -> bool:
    """Check whether a learning is filed as an improvement: it is promoted, or is no error."""
    return learning.status == Status.PROMOTED or not is_error(learning)


def error_type(learning: Learned) -> str:
    is_correction = learning.type == LearningType.CORRECTION
    return learning.error_type or (ErrorType.USER_CORRECTION if is_correction else UNTYPED)


def status(learning: Learned) -> str:
    """Return a learning's status in cyber-bye's words, which have no "dismissed"."""
    return Status.RESOLVED if learning.status == Status.DISMISSED else learning.status


def category(learning: Learned) -> str:
    """Return cyber-bye's improvement category for a learning's error type."""
    return _CATEGORIES.get(learning.error_type, "process")


def fix_type(learning: Learned) -> str:
    """Say whether the agent or an owner fixed it, in cyber-bye's words."""
    return "self-fix" if learning.is_self_fixed else "owner-fix"


def fix_path(learning: Learned) -> str:
    return f"fixes/{learning.slug}/entry.md"


def improvement_path(learning: Learned) -> str:
    return f"{learning.shelf or 'improvements'}/{learning.slug}/entry.md"


def trend(figures: Figures) -> str:
    """Say whether events are improving, stable or worsening, by comparing two half periods."""
    counts = [count for _, count in figures.daily_events]
    half = len(counts) // 2
    earlier, later = sum(counts[:half]), sum(counts[half:])
    if not earlier or earlier + later < _TREND_EVENTS:
        return "insufficient-data"
    if abs(later - earlier) < _STABLE * earlier:
        return "stable"
    return "improving" if later < earlier else "worsening"
