"""Forms check their text with the same intake as the API, so it is redacted and limited alike."""

from typing import Any

from django import forms

from learnings.ingest.schemas import Details, Report
from learnings.lessons.scope import Scope
from learnings.models import Learning
from selfimprove.core.vocabulary import ErrorType, Trust
from selfimprove.inputs.forms import validate_as
from selfimprove.projects.choices import choices
from selfimprove.projects.staleness import StaleCheck

_PROSE = forms.Textarea({"rows": 3})


class EditForm(StaleCheck, forms.ModelForm[Learning]):
    """Once it is valid, `details` holds the fields that were changed."""

    details: Details
    tags = forms.CharField(required=False, help_text="Separated by commas.")
    error_type = forms.ChoiceField(choices=[("", "Not known"), *choices(ErrorType)], required=False)
    repo = forms.CharField(
        required=False, help_text="A git remote. Leave it empty for a lesson that holds everywhere."
    )

    class Meta:
        model = Learning
        fields = [
            "title", "context", "issue", "cause", "correction",
            "type", "severity", "error_type", "area", "task_slug",
        ]  # fmt: skip
        labels = {"context": "What happened", "issue": "What went wrong", "task_slug": "Task"}
        help_texts = {
            "issue": "Quote the error, and the lesson is pushed when that error comes up.",
            "correction": "What would have been right.",
            "area": "The program, tool or topic.",
        }
        widgets = dict.fromkeys(["context", "issue", "cause", "correction"], _PROSE)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["tags"] = ", ".join(tag.name for tag in self.instance.tags.all())
            self._offer_repo(self.instance)

    def _offer_repo(self, learning: Learning) -> None:
        """Show the repo field only if somebody typed the repo, and it was not captured."""
        repos = learning.lesson.repos if learning.lesson else sorted(Scope.seen(learning).repos)
        if learning.keys.exists() or len(repos) > 1:
            del self.fields["repo"]
        else:
            self.initial["repo"] = "".join(repos)

    def clean(self) -> None:
        self.details = validate_as(self, Details, self._changes())
        if self.details and "context" in self.changed_data and not self.details.context:
            self.errors.setdefault("context", self.error_class(["Say what happened."]))

    def _changes(self) -> dict[str, Any]:
        """Return the values of the fields that were changed."""
        return {name: self.cleaned_data.get(name) for name in self.changed_data}


class AddForm(EditForm):
    details: Report
    title = forms.CharField(required=False, help_text="By default, what happened.")
    lesson = forms.CharField(
        required=False, widget=_PROSE, help_text="What an agent should know next time."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["context"].required = True
        self.initial.setdefault("type", "error")

    def clean(self) -> None:
        self.details = validate_as(self, Report, self.cleaned_data)


class LessonForm(forms.Form):
    lesson = forms.CharField(
        widget=forms.Textarea({"rows": 3, "placeholder": "What an agent should know next time"}),
        error_messages={"required": "Write the lesson first."},
    )

    def clean_lesson(self) -> str:
        details = validate_as(self, Details, {"lesson": self.cleaned_data["lesson"]})
        if details and self.fields["lesson"].required and not details.lesson:
            raise forms.ValidationError("Write the lesson first.")
        return details.lesson if details else ""


class ScopedLessonForm(StaleCheck, LessonForm):
    """A lesson, and how far it reaches. Offers only the choices that the evidence leaves open."""

    USUAL, ANY = "", "*"
    approves = True

    def __init__(self, data: Any = None, *, learning: Learning, text: str = "") -> None:
        super().__init__(data, initial={"lesson": text})
        self.learning = learning
        usual, seen = Scope.usual(learning, text), Scope.seen(learning)
        self.repos = sorted(usual.repos | seen.repos)
        if self.repos:
            self.fields["everywhere"] = forms.BooleanField(
                label="Apply it in every repo", required=False, initial=not usual.repos
            )
        if seen.subjects:
            options = [(name, f"only {name}") for name in sorted(seen.subjects)]
            if len(options) > 1 or not usual.subjects:
                is_settled = learning.lesson and learning.lesson.trust == Trust.APPROVED
                as_before = ", ".join(sorted(usual.subjects)) or "anything missing"
                label = f"{as_before}, as before" if is_settled else "those that it names, else any"
                options.insert(0, (self.USUAL, label))
            self.fields["subject"] = forms.ChoiceField(
                label="It is about",
                choices=[*options, (self.ANY, "anything missing")],
                required=False,
            )

    def stored(self) -> dict[str, Any]:
        """Return the form's values as the learning has them now."""
        lesson = self.learning.lesson
        stored: dict[str, Any] = {"lesson": lesson.text if lesson else ""}
        if "everywhere" in self.fields:
            stored["everywhere"] = self.fields["everywhere"].initial
        return stored

    @property
    def scope(self) -> Scope:
        """Return the subjects and repos that were chosen for the lesson."""
        chosen = self.cleaned_data.get("subject", self.USUAL)
        subjects = frozenset([chosen]) - {self.ANY}
        if chosen == self.USUAL:
            subjects = Scope.usual(self.learning, self.cleaned_data["lesson"]).subjects
        return Scope(subjects, frozenset([] if self.cleaned_data.get("everywhere") else self.repos))


class ConsentForm(LessonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["lesson"].required = False
