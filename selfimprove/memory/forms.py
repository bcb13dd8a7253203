from typing import Any

from django import forms

from selfimprove.core import limits
from selfimprove.core.vocabulary import Category
from selfimprove.inputs.forms import validate_as
from selfimprove.memory.models import Memory
from selfimprove.memory.schemas import Fact


class FactForm(forms.ModelForm[Memory]):
    """Once it is valid, `fact` holds it, redacted. Its length is checked when it is saved."""

    fact: Fact
    limit = limits.MEMORY_LENGTH

    class Meta:
        model = Memory
        fields = ["text", "category", "tag", "repo"]
        labels = {"text": "Fact"}
        help_texts = {"repo": ""}
        error_messages = {"text": {"required": "Write the fact first."}}
        widgets = {
            # Not `maxlength`, with which a browser would silently cut what is pasted.
            "text": forms.Textarea({"rows": 3, "data-limit": limits.MEMORY_LENGTH}),
            "repo": forms.TextInput({"placeholder": "Every repo"}),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        tag, category = self.fields["tag"], self.fields["category"]
        assert isinstance(tag, forms.ChoiceField)
        assert isinstance(category, forms.ChoiceField)
        tag.required = category.required = False
        tag.choices = [("", "As the category"), *list(tag.choices)[1:]]  # type: ignore[arg-type]
        category.choices = [("", "As the tag, else rules"), *list(category.choices)[1:]]  # type: ignore[arg-type]

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if "tag" not in given:
            given.setdefault("category", Category.RULES)
        elif (
            self.instance.pk and "tag" in self.changed_data and "category" not in self.changed_data
        ):
            given.pop("category", None)  # the entry moves with its tag
        self.fact = validate_as(self, Fact, given)

    def _post_clean(self) -> None:
        """Leave the instance as it is: only `history` writes an entry."""


class NewFactForm(FactForm):
    private = forms.BooleanField(required=False, label="Only for me and my agents")


class EditFactForm(FactForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["revision"] = self.instance.revision
