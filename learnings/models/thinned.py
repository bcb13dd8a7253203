from django.db import models

from learnings.models.event import Event
from learnings.models.lesson import Lesson


class ThinnedEvent(models.Model):
    """What retention leaves of an event: enough to count it, and to know it if it is sent again."""

    example = models.ForeignKey(
        Event,
        models.CASCADE,
        related_name="thinned",
        help_text="A kept event like it, whose learning, repo and runtime it shares.",
    )
    uid_hash = models.BigIntegerField(db_index=True, help_text="Of the sender's id for it.")
    occurred_at = models.DateTimeField()
    seconds = models.PositiveIntegerField(default=0, help_text="Until the call that worked.")
    # Its session's name is gone, so each session is counted through one of its events.
    counts_session = models.BooleanField(default=False)
    missed = models.ForeignKey(
        Lesson,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="A lesson that its session needed and was not shown.",
    )

    def __str__(self) -> str:
        return f"Thinned event {self.pk}"
