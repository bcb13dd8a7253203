from django.db import models

from learnings.models.learning import Activity, Learning
from selfimprove.projects.models import User


class Merge(models.Model):
    """A learning that was merged into another. Links to it lead on, and it can be brought back."""

    into = models.ForeignKey(Learning, models.CASCADE, related_name="merges")
    source_id = models.PositiveBigIntegerField(db_index=True, help_text="The id that it had.")
    slug = models.SlugField(max_length=120, db_index=False)
    title = models.TextField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    line = models.ForeignKey(Activity, models.SET_NULL, null=True, related_name="+")
    changes = models.JSONField(null=True, help_text="What undo reverses. None after an erasure.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Merge of learning {self.source_id}"

    @property
    def can_undo(self) -> bool:
        """Say whether it can be undone now. If its target was merged too, that is undone first."""
        return self.changes is not None and self.changes["into"] == self.into_id
