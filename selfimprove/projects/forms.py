from hashlib import sha256
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.text import slugify

from selfimprove.core import frame, limits
from selfimprove.core.vocabulary import Role
from selfimprove.projects.choices import choices
from selfimprove.projects.models import MEMBER_ROLES, Member, Project, User
from selfimprove.projects.staleness import StaleCheck
from selfimprove.projects.terms import clean


class ZoneForm(StaleCheck, forms.ModelForm[Project]):
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name) for name in sorted(available_timezones())]
    )

    class Meta:
        model = Project
        fields = ["time_zone"]


class NightlyForm(ZoneForm):
    class Meta(ZoneForm.Meta):
        fields = ["review_time", "time_zone"]
        widgets = {"review_time": forms.TimeInput({"type": "time"}, format="%H:%M")}


class ProjectForm(NightlyForm):
    class Meta(NightlyForm.Meta):
        fields = ["name", "review_time", "time_zone", "push_unreviewed", "frame"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["frame"] = self.instance.frame or frame.DEFAULT

    def clean_name(self) -> str:
        return clean(self.cleaned_data["name"], 100)

    def clean_frame(self) -> str:
        """Store an unedited frame as blank, so that it follows the product's default."""
        text = clean(self.cleaned_data["frame"], limits.TEXT_LENGTH)
        return "" if text == frame.DEFAULT.strip() else text


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100)
    time_zone = ZoneForm.base_fields["time_zone"]

    def clean_name(self) -> str:
        return clean(self.cleaned_data["name"], 100)

    @property
    def slug(self) -> str:
        """The name as it stands in addresses and commands. One in another script is hashed."""
        name = self.cleaned_data["name"]
        return slugify(name)[:50].strip("-") or f"project-{sha256(name.encode()).hexdigest()[:6]}"


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=choices(MEMBER_ROLES), coerce=Role)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)

    def __init__(self, *args: Any, member: Member, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["role"] = forms.TypedChoiceField(
            choices=choices(role for role in Role if member.may_grant(role)), coerce=Role
        )


class JoinForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
