from typing import Any

from django import forms

from selfimprove.erasure.traces import Secret
from selfimprove.projects import terms
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project
from selfimprove.projects.staleness import StaleCheck

# A browser may keep what was typed, or send it to a spelling service.
_UNREMEMBERED = {"autocomplete": "off", "spellcheck": "false", "autocapitalize": "off"}


class RetentionForm(StaleCheck, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["retention_days"]


class TermsForm(StaleCheck, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["redaction_terms"]
        widgets = {"redaction_terms": forms.Textarea({"rows": 4, **_UNREMEMBERED})}

    def clean_redaction_terms(self) -> str:
        try:
            return terms.checked(self.cleaned_data["redaction_terms"])
        except Invalid as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


class _Unechoed(forms.Textarea):
    def format_value(self, value: Any) -> None:
        """Show nothing, so that what was typed is never sent back."""


class PurgeForm(forms.Form):
    secret = forms.CharField(
        widget=_Unechoed({"rows": 2, **_UNREMEMBERED}),
        help_text="Only the secret itself, without its name or quotes. It matches in any case.",
    )

    def clean_secret(self) -> str:
        typed: str = self.cleaned_data["secret"]
        try:
            Secret(typed)
        except Invalid as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return typed


class ConfirmationForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput(_UNREMEMBERED))

    def __init__(self, *args: Any, expected: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.expected = expected
        self.fields["confirmation"].label = f"Type {expected} to confirm"

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"] != self.expected:
            raise forms.ValidationError(f"That is not {self.expected}, so nothing was deleted.")
        return self.expected
