from django.db import models
from django.urls import reverse

from learnings.models import Learning, PendingCorrection
from selfimprove.core import limits
from selfimprove.core.vocabulary import Status
from selfimprove.crons.models import TempJob
from selfimprove.memory.models import Memory, MemoryChange
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Project, User


class Batch(models.Model):
    """One import, which is approved or undone as a whole."""

    class State(models.TextChoices):
        WAITING = "waiting", "Waits for approval"
        APPROVED = "approved"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    by_agent = models.BooleanField(default=False)
    at = models.DateTimeField()
    state = models.CharField(max_length=16, choices=State)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "import"

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.project.slug, self.pk])


class Origin(models.Model):
    """Where an imported entry stood. It outlives what it became, so a deletion holds."""

    class Kind(models.TextChoices):
        LEARNING = "learning"
        UPDATE = "update", "Update of a learning"
        MEMORY = "memory"
        JOB = "job"

    project = models.ForeignKey(Project, models.CASCADE, related_name="origins", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="origins")
    kind = models.CharField(max_length=16, choices=Kind)
    key = models.CharField(max_length=64, help_text="A digest of all that the entry says.")
    identity = models.CharField(max_length=64, help_text="One of what stays as an entry grows.")
    path = models.CharField(max_length=limits.PATH_LENGTH)
    line = models.PositiveIntegerField()
    source_id = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    status = models.CharField(
        max_length=16, choices=choices(Status), blank=True, help_text="What its file said."
    )
    pending = models.JSONField(null=True, help_text="An update or a job that waits for approval.")
    replaced = models.JSONField(null=True, help_text="What an update changed, for its undo.")

    learning = models.ForeignKey(Learning, models.SET_NULL, null=True, related_name="origins")
    correction = models.ForeignKey(PendingCorrection, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")
    memory_change = models.ForeignKey(MemoryChange, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(TempJob, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="imported_once")]
        indexes = [models.Index(fields=["project", "identity"])]

    def __str__(self) -> str:
        return f"Origin {self.pk}"

    @property
    def lesson(self) -> str:
        """The lesson that approving it would send to every agent."""
        if waiting := self.pending or (self.correction and self.correction.report):
            return str(waiting.get("lesson", ""))
        return self.learning.lesson.text if self.learning and self.learning.lesson else ""


class Extra(models.Model):
    """A field or section of an imported entry that the product has no place for."""

    learning = models.ForeignKey(Learning, models.CASCADE, related_name="extras")
    name = models.CharField(max_length=limits.TITLE_LENGTH)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
