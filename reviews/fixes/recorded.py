"""The lesson or correction that was written down with a learning."""

from learnings import authorship
from learnings.lessons import regressions
from learnings.lessons.scope import Scope
from learnings.models import Learning, Lesson
from reviews.fixes.fix import EVIDENCE, Fix
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trust


def find(learning: Learning) -> Fix | None:
    """Return the lesson or correction that was recorded with the learning, as a fix."""
    if lesson := learning.lesson:
        text, scope = lesson.text, Scope.of(lesson)
        source, trust = Lesson.Source(lesson.source), Trust(lesson.trust)
        basis = f"A lesson from {source.label} was recorded with it."
        repeats = regressions.sessions_repeated(learning, lesson.created_at)
        if not (confident := repeats < limits.DUE_SESSIONS):
            basis += f" It was shown in {repeats} sessions that repeated the failure anyway."
    elif text := learning.correction:
        scope, source, trust = Scope.usual(learning, text), Lesson.Source.PERSON, Trust.APPROVED
        if not authorship.is_by_people(learning, "correction"):
            source, trust = Lesson.Source.AGENT, Trust.UNREVIEWED
        basis = f"A correction from {source.label} was recorded with it."
        confident = len(text) <= limits.LESSON_LENGTH
    else:
        return None
    return Fix(
        source=source,
        trust=trust,
        basis=basis,
        lesson=text,
        correct_version=learning.correction,
        behaviour_change=text,
        scope=scope,
        evidence=list(learning.events.order_by("-occurred_at")[:EVIDENCE]),
        witnesses=frozenset([learning.author_id] if learning.author_id else []),
        confident=confident,
    )
