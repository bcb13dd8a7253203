from datetime import datetime

from django.db import models

from learnings.models.learning import Learning
from selfimprove.core import limits
from selfimprove.core.corrections import instruction_in
from selfimprove.core.vocabulary import LearningType
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Member, Project, User


class GroupKey(models.Model):
    """Says which learning gets the events of one kind. Merges and splits move these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    learning = models.ForeignKey(Learning, models.CASCADE, related_name="keys")
    version = models.PositiveSmallIntegerField(help_text="Of the grouping algorithm.")
    key_hash = models.CharField(max_length=64)
    variant = models.CharField(
        max_length=limits.NAME_LENGTH,
        blank=True,
        help_text="A subject or error line that was split from the rest of its kind.",
    )
    signature = models.TextField(help_text="The masked text that the hash is made from.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key_hash", "version", "variant"], name="one_learning_per_key"
            )
        ]

    def __str__(self) -> str:
        return self.signature


class Event(models.Model):
    """One redacted occurrence."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events", db_index=False)
    uid = models.CharField(max_length=limits.NAME_LENGTH, help_text="The sender's id for it.")
    learning = models.ForeignKey(Learning, models.CASCADE, related_name="events", db_index=False)
    key = models.ForeignKey(GroupKey, models.SET_NULL, null=True, related_name="events")
    type = models.CharField(max_length=16, choices=choices(LearningType))
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)

    tool = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    command = models.TextField(blank=True)
    output = models.TextField(blank=True)
    exit_code = models.BigIntegerField(null=True)
    text = models.TextField(blank=True)
    headline = models.CharField(max_length=limits.TITLE_LENGTH, blank=True)
    subject = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    recovery = models.JSONField(null=True)

    runtime = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    agent = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    session = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    context = models.CharField(
        max_length=limits.NAME_LENGTH,
        blank=True,
        help_text="A subagent's id. Blank: the main agent.",
    )
    call_id = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True)
    source_path = models.CharField(max_length=limits.PATH_LENGTH, blank=True)
    source_line = models.BigIntegerField(null=True)
    chosen_at = models.DateTimeField(
        null=True, help_text="When the agent chose the call. None until a scan has told."
    )
    occurred_at = models.DateTimeField()
    received_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "uid"], name="stored_once")]
        indexes = [
            models.Index(fields=["learning", "-occurred_at"]),
            models.Index(fields=["session", "chosen_at"]),
            models.Index(fields=["learning", "session"]),
            models.Index(fields=["learning", "subject"]),
            models.Index(fields=["learning", "repo"]),
            models.Index(fields=["user", "project", "runtime", "received_at"]),
            models.Index(
                fields=["learning", "-occurred_at"],
                condition=models.Q(recovery__isnull=False),
                name="recovered_events",
            ),
        ]

    def __str__(self) -> str:
        return self.uid

    @property
    def variant(self) -> str:
        """Return what tells this event from others of its kind, for a split."""
        return self.subject or self.headline


class PendingCorrection(models.Model):
    """A person's words, sent by their agent, that wait for that person's consent."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="corrections")
    uid = models.CharField(max_length=limits.NAME_LENGTH)
    # Exactly one of these is set until the person decides. Then both are erased, and the row
    # stays only so that a later scan does not ask again.
    event = models.JSONField(null=True)
    report = models.JSONField(null=True)
    imported = models.BooleanField(default=False, help_text="It is decided with its import.")
    sealed = models.BinaryField(null=True, help_text="What undo restores, encrypted.")
    decided_at = models.DateTimeField(null=True, help_text="Set while it can be undone.")
    received_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "uid"], name="asked_once")]

    def __str__(self) -> str:
        return f"Correction {self.pk}"

    @property
    def words(self) -> str:
        """Return what the person said."""
        return str(self.event["text"] if self.event else self.report["context"])

    @property
    def said_at(self) -> datetime:
        said = self.event and self.event.get("occurred_at")
        return min(datetime.fromisoformat(said), self.received_at) if said else self.received_at

    @property
    def suggested_lesson(self) -> str:
        if self.report:
            return str(self.report["lesson"] or self.report["correction"])
        return instruction_in(self.event.get("fact", "")) if self.event else ""
