from typing import Any

from django import forms

from selfimprove.core import limits
from selfimprove.notifications import channels, services
from selfimprove.projects import areas
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Member, Project


class MemberField(forms.ModelChoiceField[Member]):
    def label_from_instance(self, obj: Member) -> str:
        return str(obj.user)


class AreaForm(forms.Form):
    area = forms.CharField(
        max_length=limits.NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"list": "seen-areas", "placeholder": "Everything else"}),
    )

    def __init__(self, *args: Any, project: Project) -> None:
        super().__init__(*args)
        self.fields["owner"] = MemberField(areas.candidates(project), empty_label=None)


class ChannelForm(forms.Form):
    name = forms.CharField(max_length=channels.NAME_LENGTH)
    address = forms.CharField(
        max_length=limits.TEXT_LENGTH,
        # It is left empty when the form is shown again, and browsers do not fill it in.
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="An Apprise URL. It holds a secret, so it is never shown again.",
    )

    def __init__(self, *args: Any, project: Project) -> None:
        super().__init__(*args)
        self.fields["member"] = MemberField(
            channels.recipients(project), required=False, label="For", empty_label="The whole team"
        )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if "://" in name:
            raise forms.ValidationError("The name is shown, so keep the address out of it.")
        return name

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        try:
            services.check(address)
        except Invalid as refusal:
            raise forms.ValidationError(str(refusal)) from refusal
        return address

    def clean(self) -> None:
        if "://" in self.data.get("name", ""):
            self.data = {**dict(self.data.items()), "name": ""}
