"""Work out what release 0.1.0 did not record: who wrote what, and what is imported.

A migration and the loader of a version 1 export both call this, so it takes its models from the
registry that it is given.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from learnings.authorship import FIELDS, paragraphs

_ADDITIONS = ("Recorded this.", "Recorded the same lesson again", "Imported from")
_IMPORT_LINES = "^(Imported from|Approved its import|Brought up to date from|Undid the update from)"
_Author = tuple[int | None, bool]  # a user, and whether it was their agent


def fill_authorship(apps: Any, learnings: QuerySet[Any]) -> None:
    passage, lesson, activity = (
        apps.get_model("learnings", name) for name in ("Passage", "Lesson", "Activity")
    )
    rewritten = activity.objects.filter(
        learning=OuterRef("learning"), note="Wrote version 1 of the lesson."
    )
    firsts = lesson.objects.filter(learning__in=learnings.filter(imported=True), version=1)
    firsts.exclude(author=None).exclude(Exists(rewritten)).update(imported=True)
    for learning in learnings.prefetch_related("timeline").iterator(500):
        authors = dict(_authors(learning))
        passage.objects.bulk_create(
            passage(learning=learning, field=field, text=text, author_id=user, by_agent=by_agent)
            for field, (user, by_agent) in authors.items()
            for text in dict.fromkeys(paragraphs(getattr(learning, field)))
        )
        if learning.by_agent and authors.get("correction", (None, False))[1]:
            # The review took such a correction for a person's, and approved it.
            unread = learning.lessons.filter(source="person", author=None, text=learning.correction)
            unread.update(source="agent", trust="unreviewed")


def mark_imported(apps: Any, learnings: QuerySet[Any]) -> None:
    """Mark the timeline entries that an import wrote."""
    lines = apps.get_model("learnings", "Activity").objects.filter(learning__in=learnings)
    lines.filter(is_comment=False, note__regex=_IMPORT_LINES).update(of_import=True)


def _authors(learning: Any) -> Iterator[tuple[str, _Author]]:
    """Give each field's last editor, else whoever recorded the learning."""
    lines = [line for line in learning.timeline.all() if not line.is_comment]
    lines.sort(key=lambda line: -line.pk)
    merged_at = next((line.pk for line in lines if line.note.startswith("Merged in ")), 0)
    # A merge joins texts, and an agent may have written either.
    has_agent = learning.by_agent or any(
        line.by_agent and line.pk < merged_at
        for line in lines
        if line.note.startswith((*_ADDITIONS, "Edited the "))
    )
    is_updated = any(line.note.startswith("Brought up to date") for line in lines)
    for field in FIELDS:
        edits = (line for line in lines if line.note.startswith("Edited the "))
        if edit := next((line for line in edits if field in line.note), None):
            yield field, (edit.by_id, edit.by_agent or (has_agent and edit.pk < merged_at))
        elif learning.author_id:
            yield field, (learning.author_id, has_agent or is_updated)
