"""These tables belong to the app `reviews`, which holds their migrations."""

from enum import StrEnum

from django.db import models

from learnings.models import Learning
from selfimprove.core import limits
from selfimprove.projects.models import Member, Project


class Topic(StrEnum):
    """What kind of thing a notification is about. Its key is this, then what tells it apart."""

    ESCALATION = "escalation"
    PATTERN = "pattern"
    DRAFT = "draft"
    CYCLE = "cycle"
    FAILED_REVIEW = "failure"
    MODEL_TROUBLE = "model"
    ANNOUNCEMENT = "once"

    def key(self, *parts: object) -> str:
        """Build a notification's key from the topic and these parts."""
        return ":".join(map(str, [self, *parts]))

    def matching(self, *first_parts: object, through: str = "") -> models.Q:
        """Match the notifications of this topic, or only those about the thing with that id."""
        return models.Q(**{f"{through}key__startswith": self.key(*first_parts, "")})


class Channel(models.Model):
    """Where digests are sent."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="channels")
    name = models.CharField(max_length=100)
    address = models.TextField(editable=False, help_text="An Apprise URL. It is never shown.")
    member = models.ForeignKey(
        Member, models.CASCADE, null=True, related_name="+", help_text="None: the whole team's."
    )
    created_at = models.DateTimeField()

    class Meta:
        app_label = "reviews"

    def __str__(self) -> str:
        return self.name


class Notification(models.Model):
    """One thing that an owner should hear of. It is stored before anything is sent."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notifications")
    key = models.CharField(max_length=100, help_text="What it is about, so that it is told once.")
    learning = models.ForeignKey(Learning, models.CASCADE, null=True, related_name="+")
    member = models.ForeignKey(
        Member, models.SET_NULL, null=True, related_name="+", help_text="None: every owner."
    )
    text = models.TextField()
    path = models.CharField(max_length=limits.PATH_LENGTH)
    is_private = models.BooleanField(default=False, help_text="Only for the member's own channels.")
    is_urgent = models.BooleanField(default=False)
    created_at = models.DateTimeField()
    batched_at = models.DateTimeField(null=True)

    class Meta:
        app_label = "reviews"
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="told_once")]

    def __str__(self) -> str:
        return self.text


class Digest(models.Model):
    """One message to one channel."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="digests")
    notifications = models.ManyToManyField(Notification, related_name="digests")
    created_at = models.DateTimeField()
    tries = models.PositiveIntegerField(default=0)
    next_try_at = models.DateTimeField(null=True, help_text="None: sent, or given up.")
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        app_label = "reviews"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Digest {self.pk}"
