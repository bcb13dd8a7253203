"""Keep a form that was opened before a colleague's change from overwriting it unseen."""

import hashlib
import json
from copy import copy
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString

_TICKS = {"true": "on", "false": "off"}


class StaleCheck(forms.BaseForm):
    """A mixin. The template renders `form.what_was_read`, which parts/fields.html does.

    A field that only the colleague changed keeps their value. One that both changed is refused,
    with their text beside the typed one, and sending the form again then replaces theirs.
    """

    # Saving vouches for the whole form, so no value that the person has not seen may go into it.
    approves = False

    def stored(self) -> dict[str, Any]:
        """Give what each field would hold if nobody typed anything."""
        return {name: self[name].initial for name in self.fields}

    def what_was_read(self) -> SafeString:
        """Render the hidden input that holds a hash of each field as it was shown."""
        read = json.dumps({name: _hash(text) for name, text in self._stored_texts().items()})
        return format_html('<input type="hidden" name="read" value="{}">', read)

    def full_clean(self) -> None:
        """Validate the form, and add an error for each field that somebody else also changed."""
        self._read_before = self._stored_texts()  # cleaning a model form changes its instance
        conflicts = self._take_their_changes() if self.is_bound else {}
        super().full_clean()
        for name, theirs in conflicts.items():
            self.add_error(
                name,
                f"Not saved: since you opened this, somebody changed it to {theirs}. "
                "Send it again to replace that with yours.",
            )

    def _stored_texts(self) -> dict[str, str]:
        stored = self.stored()
        return getattr(self, "_read_before", None) or {
            name: _as_text(self.fields[name], value) for name, value in stored.items()
        }

    def _take_their_changes(self) -> dict[str, str]:
        """Put in what only they changed, and give their text of the fields that conflict."""
        try:
            read = dict(json.loads(self.data.get("read", "{}")))
        except (ValueError, TypeError):
            read = dict.fromkeys(self.fields, "")
        data: Any
        data, conflicts = copy(self.data), {}
        for name, theirs in self._stored_texts().items():
            ours = _as_text(self.fields[name], self[name].data)
            if read.get(name, _hash(theirs)) == _hash(theirs) or ours == theirs:
                continue
            if _hash(ours) == read[name] and not self.approves:
                data[name] = theirs
            else:
                is_tick = isinstance(self.fields[name], forms.BooleanField)
                conflicts[name] = _TICKS[theirs] if is_tick else f"“{theirs}”"
        self.data = data
        return conflicts


def _as_text(field: forms.Field, value: Any) -> str:
    """Spell a stored value and a sent one alike."""
    if isinstance(field, forms.BooleanField):
        return "true" if value else "false"
    shown = field.widget.format_value(field.prepare_value(value)) or ""
    return "\n".join("".join(shown).strip().splitlines())


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
