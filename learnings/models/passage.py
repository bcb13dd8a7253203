from django.db import models

from learnings.models.learning import Learning
from selfimprove.projects.models import User


class Passage(models.Model):
    """One paragraph of a learning's own text, and who wrote it. See `learnings.authorship`."""

    class Field(models.TextChoices):
        TITLE = "title"
        CONTEXT = "context"
        ISSUE = "issue"
        CAUSE = "cause"
        CORRECTION = "correction"

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="passages")
    field = models.CharField(max_length=16, choices=Field)
    text = models.TextField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    by_agent = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Passage {self.pk}"
