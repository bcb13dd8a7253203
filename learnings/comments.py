"""What members say to each other about a learning. No agent is ever given it."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from learnings import timeline
from learnings.locks import lock_learning
from learnings.models import Activity, Learning
from selfimprove.core import limits
from selfimprove.inputs import redaction
from selfimprove.projects import write_log
from selfimprove.projects.access import Actor, Permission
from selfimprove.projects.errors import Invalid


def of(learning: Learning) -> QuerySet[Activity]:
    """List a learning's comments, oldest first."""
    return learning.timeline.filter(is_comment=True).select_related("by").order_by("pk")


def add(learning: Learning, text: str, *, by: Actor, now: datetime) -> None:
    if (length := len(text.replace("\r\n", "\n").strip())) > limits.COMMENT_LENGTH:
        raise Invalid(
            f"A comment holds {limits.COMMENT_LENGTH:,} characters at most, "
            f"and this has {length:,}."
        )
    if not (note := redaction.clean(text, 2 * limits.COMMENT_LENGTH).strip()):
        raise Invalid("Write the comment first.")
    comment = timeline.entry(learning.pk, note, by=by, now=now)
    comment.is_comment = True
    with transaction.atomic():
        lock_learning(learning)
        if of(learning).count() >= limits.COMMENTS:
            raise Invalid(f"A learning holds {limits.COMMENTS} comments. Delete an old one first.")
        comment.save()


def delete(comment: Activity, *, by: Actor) -> None:
    if comment.by_id != by.user.pk:
        by.require(Permission.ADMINISTER)
    comment.delete()
    write_log.empty_on_commit()
