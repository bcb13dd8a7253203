from django.db import models

from selfimprove.core import limits
from selfimprove.projects.models import Project, User


class CallCount(models.Model):
    """How many tool calls one agent made in half an hour, failed or not."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="call_counts", db_index=False)
    uid = models.CharField(max_length=limits.NAME_LENGTH, help_text="The sender's id for it.")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    runtime = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    session = models.CharField(max_length=limits.NAME_LENGTH, blank=True, db_index=True)
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True)
    occurred_at = models.DateTimeField()
    day = models.DateField(help_text="In the project's time zone.")
    calls = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "uid"], name="counted_once")]
        indexes = [models.Index(fields=["project", "day", "runtime", "calls"])]

    def __str__(self) -> str:
        return f"{self.calls} calls on {self.day}"
