from django.db import models
from django.urls import reverse

from learnings.models import Guard, Learning
from selfimprove.core import limits
from selfimprove.core.vocabulary import Trigger
from selfimprove.projects.choices import choices
from selfimprove.projects.models import Project, User


class Rule(models.Model):
    """One sentence that a person's agents are told in every session."""

    class State(models.TextChoices):
        ACTIVE = "active"
        WAITING = "waiting"  # for its person to keep it
        SHARED = "shared"
        DROPPED = "dropped"
        SUPERSEDED = "superseded"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    kind = models.CharField(
        max_length=16,
        choices=choices(Trigger),
        default=Trigger.RULE.value,
        help_text="Any other than a rule is a fact, which is here only while it waits.",
    )
    text = models.TextField()
    repo = models.CharField(max_length=limits.PATH_LENGTH, blank=True, help_text="Blank: all.")
    is_stated = models.BooleanField(help_text="The person said so. Otherwise it was inferred.")
    objection = models.TextField(blank=True, help_text="Why only its person can make it active.")
    state = models.CharField(max_length=16, choices=State)
    revision = models.PositiveIntegerField(default=1)
    guard = models.OneToOneField(Guard, models.SET_NULL, null=True, related_name="rule")
    supersedes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="successors")
    learning = models.ForeignKey(
        Learning,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What it became when it was shared. Before that, the one that it would change.",
    )
    created_at = models.DateTimeField()
    active_since = models.DateTimeField(null=True)
    dropped_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.CheckConstraint(condition=~models.Q(text=""), name="rule_has_text")]

    def __str__(self) -> str:
        return f"Rule {self.pk}"  # not its text, which is private

    def get_absolute_url(self) -> str:
        return f"{reverse('rules', args=[self.project.slug])}#rule-{self.pk}"

    @property
    def is_fact(self) -> bool:
        return self.kind != Trigger.RULE

    @property
    def why_waiting(self) -> str:
        if self.state != self.State.WAITING:
            return ""
        return self.objection or "You asked for this in one session, and not as a rule."


class Quotation(models.Model):
    """Words that the person typed, on which a rule rests."""

    rule = models.ForeignKey(Rule, models.CASCADE, related_name="quotations")
    uid = models.CharField(max_length=limits.NAME_LENGTH, help_text="The sender's message id.")
    words = models.TextField()
    runtime = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    session = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    said_at = models.DateTimeField()

    class Meta:
        ordering = ["-said_at", "-pk"]
        constraints = [models.UniqueConstraint(fields=["rule", "uid"], name="quoted_once")]

    def __str__(self) -> str:
        return f"Quotation {self.pk}"
