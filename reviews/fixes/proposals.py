"""The lesson that an escalation's form starts with. It is served only if an owner accepts it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Subquery
from django.db.models.fields.json import KT

from learnings.models import Event, GroupKey, Learning, Lesson
from reviews.models import Attempt
from selfimprove.core import safety
from selfimprove.core.vocabulary import LearningType

# What usually helps with a well-known kind of failure, by its signature. One recovery from such a
# failure is often about just one path or file.
_ADVICE = {
    "path not found": "Paths here have often been guessed wrong. `pwd` and `ls`, or a search by "
    "name, show the real one. A folder has to be made before anything is put in it.",
    "cd: no such directory": "The shell keeps its working directory between commands, so a "
    "relative `cd` can fail the second time. An absolute path works from anywhere.",
    "merge conflict": "A merge or rebase stops at each conflict. `git status` lists the files: "
    "mend the marked lines in each, `git add` it, and only then continue.",
    "address already in use": "A server is often running on this port already. Use that one, or "
    "pick another port. Stop it only if you started it.",
    "shell: no matches found": "zsh stops at a pattern that matches nothing. Quotes keep `*`, `?` "
    "and `[…]` in an argument as they are.",
    "shell: unclosed quote": "Nested quotes in one command line break easily. A heredoc or a "
    "script file carries long text safely.",
}
_events = Event.objects.filter(learning=OuterRef("pk"))
_subjects = _events.filter(subject__gt="").values("subject")
_known_kinds = GroupKey.objects.filter(learning=OuterRef("pk"), signature__in=_ADVICE)
# What `best` has to know of a learning's events, as annotations.
CLUES = {
    "known_kind": Subquery(_known_kinds.values("signature")[:1]),
    "first_subject": Subquery(_subjects.order_by("subject")[:1]),
    "last_subject": Subquery(_subjects.order_by("-subject")[:1]),
    "passed_by_itself": Exists(
        _events.filter(recovery__isnull=False, recovery__steps=[], command=KT("recovery__command"))
    ),
}


def best(learning: Learning, attempt: Attempt, clues: Mapping[str, Any]) -> str:
    """It may be empty. It never holds an error's own words, which nobody has vouched for."""
    if learning.lesson:
        return learning.lesson.text
    is_doubtful = attempt.source == Lesson.Source.RECOVERY or attempt.flag
    if written := ("" if is_doubtful else attempt.lesson) or learning.correction:
        return written
    if learning.type == LearningType.CORRECTION:
        return learning.context
    if usual := _ADVICE.get(clues.get("known_kind", "")):
        return usual
    if attempt.lesson and not attempt.flag:
        return attempt.lesson
    if (missing := clues.get("first_subject")) and missing == clues["last_subject"]:
        return f"`{missing}` has to be installed before it is used."
    if danger := safety.danger(f"{attempt.lesson}\n{attempt.correct_version}"):
        return (
            f"`{danger}` gets past this failure without mending it, and may do harm. "
            "Mend what the error reports, or ask the user first."
        )
    if clues.get("passed_by_itself"):
        return "This failure can pass by itself. One retry is worth making before anything else."
    return ""


def advice(learning: Learning) -> str:
    signatures = learning.keys.values_list("signature", flat=True)
    return next((_ADVICE[signature] for signature in signatures if signature in _ADVICE), "")
