from datetime import time, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.core.vocabulary import Role
from selfimprove.projects.choices import choices

MEMBER_ROLES = (Role.VIEWER, Role.OWNER, Role.ADMIN)  # each may do all that the one before may
DEFAULT_ZONE = "Asia/Kolkata"
SHORTEST_RETENTION_DAYS = 30
LONGEST_RETENTION_DAYS = 3_650


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError("Use a time zone's name, such as Europe/Berlin.")


def validate_retention(days: int) -> None:
    if days and not SHORTEST_RETENTION_DAYS <= days <= LONGEST_RETENTION_DAYS:
        raise ValidationError(
            f"Use {SHORTEST_RETENTION_DAYS} to {LONGEST_RETENTION_DAYS:,} days, "
            "or 0 to keep every event whole."
        )


class User(AbstractUser):
    """A person. Superusers run the installation and may use Django admin."""

    _password: str | None  # Django's own: a new password that is not saved yet

    def save(self, **options: Any) -> None:
        """Save the person. A new password ends their unused sign-in links, wherever it is set."""
        if self.pk and self._password is not None:
            SignInLink.objects.filter(user=self, used_at=None).delete()
        super().save(**options)


class Project(models.Model):
    """The unit of privacy: nothing is shared between projects."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    time_zone = models.CharField(
        max_length=64, default=DEFAULT_ZONE, validators=[validate_time_zone]
    )
    review_time = models.TimeField("nightly review at", default=time(23))
    push_unreviewed = models.BooleanField(
        "push unreviewed lessons",
        default=False,
        help_text="A lesson that an agent wrote is pushed to that person's own agents, "
        "before anyone has approved it.",
    )
    frame = models.TextField(
        "working frame",
        blank=True,
        max_length=limits.TEXT_LENGTH,
        help_text="The working habits that the installed skill teaches. "
        "A machine gets a change when its agents are next installed.",
    )
    model_calls = models.PositiveIntegerField("model calls a night", default=50)
    model_tokens = models.PositiveIntegerField("model tokens a night", default=200_000)
    retention_days = models.PositiveIntegerField(
        "thin events after, in days",
        default=180,
        validators=[validate_retention],
        help_text="0 keeps every event whole.",
    )
    thinned_at = models.DateTimeField(null=True, editable=False)
    # The zone whose days its running totals go by. Blank until they have been counted.
    totals_zone = models.CharField(max_length=64, blank=True, editable=False)
    redaction_terms = models.TextField(
        blank=True, help_text="One to a line. Each is literal text, and matches in any case."
    )
    is_demo = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("inbox", args=[self.slug])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def install_option(self) -> str:
        """Return the option that makes `selfimprove install` feed this project.

        The example is soon deleted.
        """
        return "" if self.is_demo else f" --project {self.slug}"

    @property
    def admins(self) -> list[str]:
        """The names of the admins who can sign in."""
        found = self.members.filter(role=Role.ADMIN, user__is_active=True).order_by("pk")
        return list(found.values_list("user__username", flat=True))

    @property
    def may_want_a_zone(self) -> bool:
        """Whether to offer another time zone. After a few days the default counts as chosen."""
        is_new = timezone.now() - self.created_at < timedelta(days=3)
        return is_new and self.time_zone == DEFAULT_ZONE and not self.is_demo


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=choices(MEMBER_ROLES))
    keeps_corrections = models.BooleanField(
        default=False, help_text="Keep this person's corrections without asking each time."
    )
    joined_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_membership"),
            models.CheckConstraint(
                condition=models.Q(role__in=[role.value for role in MEMBER_ROLES]),
                name="member_has_a_role",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"

    def may_grant(self, role: str) -> bool:
        """Whether a token of this member's can have that role."""
        rank = MEMBER_ROLES.index
        return role == Role.AGENT or rank(Role(role)) <= rank(Role(self.role))


class Area(models.Model):
    """Who answers for the escalations of one context area."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="areas")
    name = models.CharField(
        max_length=limits.NAME_LENGTH, blank=True, help_text="Blank: all that have no owner."
    )
    owner = models.ForeignKey(Member, models.CASCADE, related_name="areas")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("project", Lower("name"), name="one_owner_per_area")]

    def __str__(self) -> str:
        return self.name or "Everything else"


class Token(models.Model):
    """A key to the API. It goes when its person leaves the project."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    role = models.CharField(max_length=16, choices=choices(Role))
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=16, editable=False)
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class HookContact(models.Model):
    """When a runtime's hooks last used a token."""

    token = models.ForeignKey(Token, models.CASCADE, related_name="contacts", db_index=False)
    runtime = models.SlugField(max_length=32, db_index=False)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "runtime"], name="one_contact")]

    def __str__(self) -> str:
        return f"{self.runtime} with {self.token}"


class OneTimeLink(models.Model):
    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True


class Invitation(OneTimeLink):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=choices(MEMBER_ROLES))
    invited_by = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Invitation to {self.project} as {self.role}"


class SignInLink(OneTimeLink):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Sign-in link for {self.user}"


class Submission(models.Model):
    """A form that was sent, so that it is carried out once. See `submissions`."""

    key_hash = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(db_index=True)
    is_done = models.BooleanField(default=False)
    answer = models.BinaryField(null=True, help_text="Encrypted with the form's own fields.")

    def __str__(self) -> str:
        return f"Submission {self.pk}"
