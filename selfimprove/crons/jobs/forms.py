from django import forms

from selfimprove.core import limits
from selfimprove.crons.jobs import times
from selfimprove.crons.jobs.jobs import NewJob
from selfimprove.crons.models import TempJob
from selfimprove.inputs.forms import validate_as


class JobForm(forms.Form):
    """Once it is valid, `job` holds what to set."""

    job: NewJob
    action = forms.ChoiceField(label="What to do", choices=TempJob.Action.choices)
    at = forms.CharField(label="When", help_text=f"Such as {times.EXAMPLES}.")
    purpose = forms.CharField(
        max_length=limits.TITLE_LENGTH, help_text="A few words. Every member can see them."
    )
    message = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="The reminder or the task, if the purpose does not say it all. "
        "Only you and your agents see it.",
    )
    agent = forms.CharField(
        required=False, help_text="The name of one of your agents. Leave it empty for any."
    )

    def clean(self) -> None:
        self.job = validate_as(self, NewJob, self.cleaned_data)
