"""Finding a fix. A source is a function from a learning to a Fix, or to None.

The model costs something and can be out, so it is asked apart, in `model`, once these have failed.
"""

from collections.abc import Callable
from dataclasses import replace

from learnings.models import Learning, Lesson
from reviews.fixes import catalogue, recorded, recoveries
from reviews.fixes.fix import Finding, Fix
from selfimprove.core import safety
from selfimprove.core.vocabulary import Trust

__all__ = ["Finding", "Fix", "find"]

# In the order in which they are asked, each with what to say when it has nothing.
SOURCES: list[tuple[Callable[[Learning], Fix | None], str]] = [
    (recorded.find, "No lesson or correction was recorded with it."),
    (catalogue.find, "It is not in the catalogue of runtimes' tool errors."),
    (recoveries.find, "No recovery showed what to do differently."),
]


def find(learning: Learning) -> Finding:
    """Return the first answer, and what each source that was asked had to say."""
    tried: list[str] = []
    for source, nothing in SOURCES:
        if fix := source(learning):
            return Finding(_checked(fix), [*tried, fix.basis])
        tried.append(nothing)
    return Finding(None, tried)


def _checked(fix: Fix) -> Fix:
    """Flag a fix that may do harm, unless it is approved or flagged already."""
    if fix.trust is Trust.APPROVED or fix.flag:
        return fix
    if fix.source == Lesson.Source.RECOVERY:  # its example may hold what the failed call did too
        return replace(fix, flag=safety.objection(fix.lesson))
    return replace(fix, flag=safety.objection(f"{fix.lesson}\n{fix.correct_version}"))
