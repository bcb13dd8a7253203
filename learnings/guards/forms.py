"""A guard's form, in words, and the box that tries a call against guards."""

from typing import Any

from django import forms

from learnings.guards import trial
from learnings.guards.schemas import CONDITIONS, GuardIn, InvalidField
from learnings.models import Guard
from learnings.templatetags.dashboard import prose
from selfimprove.core import limits
from selfimprove.core.guards import fields as guard_fields
from selfimprove.core.guards.fields import Action
from selfimprove.inputs.forms import validate_as

# The rest are folded away until one of them is used.
_COMMON = ("command", "edits", "branch", "unless_ran")


class GuardForm(forms.Form):
    """Once it is valid, `sent` holds the guard."""

    sent: GuardIn
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput, max_value=2**31)
    lesson = forms.CharField(
        label="Tell the agent",
        widget=forms.Textarea({"rows": 2, "placeholder": "What to do instead, and why"}),
        error_messages={"required": "Write what the agent should be told."},
    )
    action = forms.ChoiceField(
        label="How firmly",
        choices=[
            (Action.REMIND.value, "Remind it once, then let the call through"),
            (Action.BLOCK.value, "Block it every time, unless its person allows it"),
        ],
    )
    repo = forms.CharField(
        label="In the repo", required=False, help_text="A git remote. Empty means everywhere."
    )

    def __init__(self, data: Any = None, *, initial: dict[str, Any], has_scope: bool) -> None:
        super().__init__(data, initial=initial)
        if has_scope:
            del self.fields["repo"]
        for name in CONDITIONS:
            self.fields[name] = _condition_field(name)

    @classmethod
    def of(cls, guard: Guard, data: Any = None) -> "GuardForm":
        """Build the form for editing an existing guard."""
        shown = {"lesson": guard.reason, "action": guard.action, "revision": guard.revision}
        return cls(data, initial=guard.fields | shown, has_scope=True)

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if name != "revision"}
        self.sent = validate_as(self, GuardIn, given)
        try:
            self.conditions = self.sent.fields if self.sent else {}
        except InvalidField as error:
            self.conditions = {}
            self.add_error(error.field if error.field in self.fields else None, str(error))

    @property
    def common(self) -> list[forms.BoundField]:
        """List the condition fields that most guards use."""
        return [self[name] for name in _COMMON]

    @property
    def further(self) -> list[forms.BoundField]:
        """List the less common condition fields."""
        return [self[name] for name in CONDITIONS if name not in _COMMON]

    @property
    def uses_further(self) -> bool:
        """Say whether a less common condition has a value or an error."""
        return any(field.value() or field.errors for field in self.further)


class TrialForm(forms.Form):
    kind = forms.ChoiceField(label="Suppose the agent", required=False, choices=trial.Kind)
    call = forms.CharField(
        label="Command, file or tool",
        required=False,
        max_length=limits.COMMAND_LENGTH,
        widget=forms.TextInput({"class": "source", "placeholder": "git push origin main"}),
    )
    content = forms.CharField(
        label="With",
        required=False,
        max_length=limits.COMMAND_LENGTH,
        widget=forms.TextInput(
            {
                "placeholder": "text or files",
                "title": "The text written, the files staged, or name=value arguments",
            }
        ),
    )
    on_branch = forms.CharField(
        label="On branch", required=False, max_length=limits.NAME_LENGTH, initial="main"
    )

    def tried(self) -> trial.Trial | None:
        """Return the call that was typed in to try, or None if there is no valid one."""
        if not (self.is_valid() and self.cleaned_data["call"]):
            return None
        kind = trial.Kind(self.cleaned_data["kind"] or trial.Kind.COMMAND)
        return trial.of(
            kind, *(self.cleaned_data[name] for name in ("call", "content", "on_branch"))
        )


def _condition_field(name: str) -> forms.Field:
    label, help_text = guard_fields.LABELS[name]
    if name == "when":
        moments = [
            ("", "Before the call"),
            (guard_fields.TURN_END, "At the end of the agent's turn"),
        ]
        return forms.ChoiceField(label=label, choices=moments, required=False)
    widget = forms.Textarea({"rows": 1, "class": "source", "spellcheck": "false"})
    return forms.CharField(label=label, help_text=prose(help_text), required=False, widget=widget)
