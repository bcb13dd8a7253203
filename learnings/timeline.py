"""Who did what to a learning."""

from datetime import datetime

from learnings.models import Activity, Learning
from selfimprove.projects.access import Actor
from selfimprove.projects.errors import Conflict


def entry(learning_id: int, note: str, *, by: Actor | None, now: datetime) -> Activity:
    """Build an unsaved line. With no actor, it is the product's own."""
    return Activity(
        learning_id=learning_id,
        at=now,
        by=by.user if by else None,
        by_agent=bool(by and by.is_agent),
        note=note,
    )


def import_entry(learning_id: int, note: str, *, by: Actor, now: datetime) -> Activity:
    """Build an unsaved line about an import, which does not count as work on the learning."""
    line = entry(learning_id, note, by=by, now=now)
    line.of_import = True
    return line


def hand_over(source: Learning, into: Learning) -> None:
    """Move a timeline to another learning, turning its changes of status into plain notes."""
    lines = list(source.timeline.all())
    for line in lines:
        if line.to_status:
            line.note = f"{source.slug} became {line.to_status}. {line.note}".strip()
        line.learning, line.from_status, line.to_status = into, "", ""
    Activity.objects.bulk_update(lines, ["learning", "note", "from_status", "to_status"])


def latest_line() -> int:
    """Give a mark of the present, for a form or an undo to name when it comes back."""
    return Activity.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def require_unchanged(learning: Learning, mark: int | None) -> None:
    """Refuse if a person has worked on the learning since `latest_line` gave that mark."""
    by_people = learning.timeline.filter(is_comment=False, by_agent=False).exclude(by=None)
    if mark is not None and (line := by_people.filter(pk__gt=mark).first()):
        what = line.note or f"{line.get_to_status_display()} it."
        raise Conflict(f"Nothing was undone, as {line.by} has changed it since. {what}")


def add(learning: Learning, note: str, *, by: Actor | None, now: datetime) -> None:
    entry(learning.pk, note, by=by, now=now).save()
