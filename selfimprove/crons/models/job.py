from django.db import models
from django.urls import reverse
from django.utils import timezone

from learnings.models import Learning
from reviews.models import Review
from selfimprove.core import limits
from selfimprove.crons.models.cron import LATE
from selfimprove.notifications.models import Digest, Notification
from selfimprove.projects.models import Member, Project


class TempJob(models.Model):
    """A job that fires once. The row stays afterwards, as its history."""

    class Action(models.TextChoices):
        REMINDER = "reminder", "Remind me"
        TASK = "task", "Hand a task to my agent"
        REVIEW = "review", "Run a review"
        REPORT = "report", "Report the open escalations"

    class Status(models.TextChoices):
        ACTIVE = "active"
        COMPLETED = "completed"
        CANCELLED = "cancelled"

    class Outcome(models.TextChoices):
        RUNNING = "running"
        WAITING = "waiting", "Waiting for an agent"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs", db_index=False)
    slug = models.SlugField(max_length=120, db_index=False)
    owner = models.ForeignKey(
        Member, models.CASCADE, null=True, related_name="jobs", help_text="None: the product's own."
    )
    by_agent = models.BooleanField(default=False)
    created_at = models.DateTimeField()

    action = models.CharField(max_length=16, choices=Action)
    purpose = models.CharField(max_length=limits.TITLE_LENGTH)
    message = models.TextField(blank=True, help_text="Only its owner and their agents see it.")
    agent = models.CharField(max_length=limits.NAME_LENGTH, blank=True, help_text="Blank: any.")
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True, help_text="Blank: any.")
    due_at = models.DateTimeField()

    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)
    closed_at = models.DateTimeField(
        null=True, help_text="When it was cancelled, or got its result."
    )
    fired_at = models.DateTimeField(null=True)
    is_late = models.BooleanField(default=False)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    result = models.TextField(blank=True)
    review = models.ForeignKey(Review, models.SET_NULL, null=True, related_name="+")
    escalations = models.ManyToManyField(Learning, related_name="+")
    notification = models.ForeignKey(Notification, models.SET_NULL, null=True, related_name="+")
    awaits_agent = models.BooleanField(default=False)
    is_unread = models.BooleanField(default=False, help_text="The dashboard shows it to its owner.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "slug"], name="one_job_per_id"),
            models.UniqueConstraint(
                fields=["project"],
                condition=models.Q(owner=None, status="active"),
                name="one_morning_report",
            ),
        ]
        indexes = [
            models.Index(fields=["status", "outcome"]),
            # Every prompt asks, and nearly always finds nothing.
            models.Index(
                fields=["owner"], condition=models.Q(awaits_agent=True), name="jobs_to_hand_over"
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.project.slug, self.slug])

    @property
    def can_be_cancelled(self) -> bool:
        return self.status == self.Status.ACTIVE or self.outcome == self.Outcome.WAITING

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.ACTIVE and timezone.now() - self.due_at > LATE

    @property
    def digests(self) -> list[Digest]:
        return list(self.notification.digests.all()) if self.notification else []

    @property
    def is_unconfirmed(self) -> bool:
        """Whether a channel refused what it had to say, or never answered."""
        return any(digest.error for digest in self.digests)
