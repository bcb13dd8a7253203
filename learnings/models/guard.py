import re

from django.db import models
from django.urls import reverse

from learnings.models.learning import Learning
from learnings.models.lesson import Lesson
from selfimprove.core import limits
from selfimprove.core.guards import fields as guard_fields
from selfimprove.core.guards import wording
from selfimprove.core.guards.fields import Action
from selfimprove.core.vocabulary import Status, Trust
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Project, User


class Guard(models.Model):
    """A lesson's check, made on the agent's machine before a tool call.

    One with no learning is a person's own rule, and only that person sees it.
    """

    class Source(models.TextChoices):
        PERSON = "person", "a person"
        AGENT = "agent", "an agent"
        LEARNED = "learned", "repeated failures"
        RULE = "rule", "a rule that was stated"

    class State(models.TextChoices):
        ON = "on"
        PROPOSED = "proposed"
        OFF = "off"
        QUIET = "quiet"  # overridden before anybody approved it
        RETIRED = "retired"  # the call that it warned about has worked

    project = models.ForeignKey(Project, models.CASCADE, related_name="guards")
    learning = models.ForeignKey(Learning, models.CASCADE, null=True, related_name="guards")
    key = models.CharField(
        max_length=limits.NAME_LENGTH, blank=True, help_text="A machine's id for a learned guard."
    )
    fields = models.JSONField(help_text="What it matches.")
    action = models.CharField(max_length=16, choices=choices(Action), default=Action.REMIND.value)
    text = models.TextField(help_text="The reason that it gives, unless it follows its lesson.")
    follows_lesson = models.BooleanField(default=False)
    repo = models.CharField(
        max_length=limits.PATH_LENGTH,
        blank=True,
        help_text="Where it holds, until it takes its lesson's scope.",
    )
    revision = models.PositiveIntegerField(default=1)

    trust = models.CharField(max_length=16, choices=choices(Trust))
    source = models.CharField(max_length=16, choices=Source)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField()

    state = models.CharField(max_length=16, choices=State)
    note = models.TextField(
        blank=True, help_text="Why it is in that state, or asks for a decision."
    )
    asks = models.BooleanField(default=False, help_text="It waits in the inbox.")
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    before_decision = models.JSONField(null=True, help_text="What undo restores.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "author", "key"],
                condition=~models.Q(key=""),
                name="learned_once",
            ),
            models.CheckConstraint(
                condition=models.Q(action=Action.REMIND.value)
                | models.Q(trust=Trust.APPROVED.value)
                | ~models.Q(state="on"),
                name="only_an_approved_guard_blocks",
            ),
        ]

    def __str__(self) -> str:
        return f"Guard {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("guard", args=[self.project.slug, self.pk])

    @property
    def matcher(self) -> guard_fields.Guard:
        """Return the guard in the form that the agent's machine checks."""
        return guard_fields.Guard.from_dict(self.fields | {"action": self.action})

    @property
    def words(self) -> str:
        """Describe in words what the guard matches."""
        return wording.describe(self.matcher)

    @property
    def is_approved(self) -> bool:
        return self.trust == Trust.APPROVED

    @property
    def approved_lesson(self) -> Lesson | None:
        """Return the lesson that the guard was approved with, or under."""
        lesson = self.learning.lesson if self.learning and self.is_approved else None
        return lesson if lesson and lesson.trust == Trust.APPROVED else None

    @property
    def reason(self) -> str:
        """Return what the agent is told when the guard stops it."""
        lesson = self.approved_lesson
        return lesson.text if lesson and self.follows_lesson else self.text

    @property
    def repos(self) -> list[str]:
        """List the repos in which the guard holds.

        None means everywhere.
        """
        if self.repo:
            return [self.repo]
        return lesson.repos if (lesson := self.approved_lesson) else []

    def is_said_by(self, lesson: str) -> bool:
        """Say whether a lesson can stand in for the guard's own words.

        For a learned guard that is so if the lesson names the very thing that it matches.
        """
        matched = self.matcher
        named = (
            matched.reads or matched.edits or matched.unquoted or matched.command.rpartition(" ")[2]
        )
        thing = re.escape(named.strip("'*"))
        is_named = thing and re.search(rf"(?<![\w/-]){thing}(?![\w-])", lesson)
        return lesson == self.reason or bool(self.source == self.Source.LEARNED and is_named)

    def covers(self, other: "Guard") -> bool:
        """Say whether this guard matches the same calls as another, wherever that holds."""
        is_there = not self.repos or set() < set(other.repos) <= set(self.repos)
        return is_there and self.fields == other.fields

    @property
    def lapse(self) -> str:
        """Say why its learning keeps the guard from agents, or return ""."""
        if self.learning is None:
            return ""
        if self.learning.status == Status.DISMISSED:
            return "Its learning is dismissed."
        if self.learning.status == Status.RESOLVED:
            return "Its mistake was fixed at the source."
        if self.learning.archived_at:
            return "Its lesson is archived."
        return "Its lesson is gone." if self.is_approved and not self.approved_lesson else ""

    @property
    def effective_state(self) -> str:
        """Return the guard's state, or "off" if its learning keeps it from agents."""
        return self.State.OFF if self.lapse else self.state


class GuardTest(models.Model):
    """What a guard would have matched in the transcripts on one machine. Only counts are sent."""

    guard = models.ForeignKey(Guard, models.CASCADE, related_name="tests")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    machine = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    calls = models.PositiveIntegerField()
    failures = models.PositiveIntegerField(help_text="Matched, and failed.")
    good = models.PositiveIntegerField(help_text="Matched, and worked. For a rule, its breaches.")
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["guard", "user", "machine"], name="one_test_per_machine"
            )
        ]

    def __str__(self) -> str:
        return f"Test of guard {self.guard_id}"


class GuardRecord(models.Model):
    """A guard stopped a call, an agent made the call anyway, or a person allowed it."""

    class Kind(models.TextChoices):
        STOP = "stop"
        OVERRIDE = "override"
        ALLOW = "allow"

    class Outcome(models.TextChoices):
        WORKED = "worked"
        FAILED = "failed"

    guard = models.ForeignKey(Guard, models.CASCADE, related_name="records")
    uid = models.CharField(max_length=limits.NAME_LENGTH, help_text="The sender's id for it.")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    outcome = models.CharField(
        max_length=16,
        choices=Outcome,
        blank=True,
        help_text="After a stop, of what the agent did instead. Of an override, of that call.",
    )
    session = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    call_id = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    occurred_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["guard", "user", "uid"], name="recorded_once")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of guard {self.guard_id}"

    @property
    def in_words(self) -> str:
        if self.kind == self.Kind.ALLOW:
            return "Its person allowed the call."
        if self.kind == self.Kind.STOP:
            return "Stopped." + (self.outcome and f" What the agent did instead {self.outcome}.")
        return "The agent made the call anyway" + (
            f", and it {self.outcome}." if self.outcome else "."
        )
