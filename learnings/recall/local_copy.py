"""What a client keeps, so that it can answer a known failure while the server does not."""

from dataclasses import dataclass

from learnings.models import GroupKey
from learnings.recall import answer, trust
from selfimprove.core import limits
from selfimprove.core.fingerprint import VERSION
from selfimprove.projects.access import Actor


@dataclass(frozen=True)
class CopiedLesson:
    id: int
    learning: int
    line: str  # as an agent gets it
    repos: list[str]
    subjects: list[str]
    written: str  # of a report, which is matched by its words
    is_widened: bool  # a report about one missing thing, whose lesson is for any


@dataclass(frozen=True)
class CopiedKey:
    key_hash: str
    variant: str
    learning: int


@dataclass(frozen=True)
class LocalCopy:
    heading: str
    lessons: list[CopiedLesson]
    keys: list[CopiedKey]


def of(actor: Actor) -> LocalCopy:
    """List the lessons that this person's agents get on a failure, the most recently seen first."""
    latest = trust.pushed_on_failure(actor).order_by("-last_seen").select_related("lesson")
    learnings = latest.prefetch_related("lesson__scopes", "lesson__subject_set")
    lessons = [
        CopiedLesson(
            lesson.pk,
            learning.pk,
            answer.line(lesson, []),
            lesson.repos,
            lesson.subjects,
            learning.written if learning.reported else "",
            learning.is_widened,
        )
        for learning in learnings[: limits.COPIED_LESSONS]
        if (lesson := learning.lesson)
    ]
    keys = GroupKey.objects.filter(project=actor.project, version=VERSION)
    theirs = keys.filter(learning__in=[lesson.learning for lesson in lessons]).values("key_hash")
    # With what was split from them, which must not get their lessons.
    rows = keys.filter(key_hash__in=theirs).values_list("key_hash", "variant", "learning")
    heading = answer.HEADINGS[trust.Moment.FAILURE]
    return LocalCopy(heading, lessons, [CopiedKey(*row) for row in rows])
