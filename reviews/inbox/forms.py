"""The one form in which a lesson, its guards and its drafts are approved."""

import re
from typing import Any

from learnings.forms import ScopedLessonForm
from learnings.lessons.scope import Scope
from reviews.inbox.answers import Answer, Choice
from reviews.inbox.mistakes import Kind, Offer

_READ = re.compile(r"([0-9]{1,17}):([0-9]{1,9})")


class AnswerForm(ScopedLessonForm):
    """Each part is sent as `ID:REVISION`: as `shown_guard`, and as `guard` too if it is ticked."""

    def __init__(self, data: Any = None, *, offer: Offer) -> None:
        super().__init__(data, learning=offer.learning, text=offer.proposal)
        self.offer, self.sent = offer, data
        if offer.kind != Kind.REGRESSION and "everywhere" in self.fields:
            self.repos = offer.repos or self.repos
            self.fields["everywhere"].initial = not offer.repos

    @property
    def answer(self) -> Answer:
        """Return the form's lesson, scope and ticks as one decision."""
        text, scope = self.cleaned_data["lesson"], self.scope
        if self.cleaned_data.get("subject", self.USUAL) == self.USUAL:
            scope = Scope(self.offer.scope(text).subjects, scope.repos)
        return Answer(text, scope, self._choices("guard"), self._choices("draft"))

    @property
    def guards(self) -> list[tuple[Any, str, bool]]:
        """List the checkboxes of the offered guards."""
        return [self._box("guard", one, one.guard) for one in self.offer.guards]

    @property
    def drafts(self) -> list[tuple[Any, str, bool]]:
        """List the checkboxes of the offered drafts."""
        return [self._box("draft", one, one.draft) for one in self.offer.drafts]

    def _box(self, name: str, offered: Any, row: Any) -> tuple[Any, str, bool]:
        """Give the part, its checkbox's value, and whether it is ticked. A changed one is not."""
        value = f"{row.pk}:{row.revision}"
        is_ticked = value in self.sent.getlist(name) if self.is_bound else offered.is_ticked
        return offered, value, is_ticked

    def _choices(self, name: str) -> dict[int, Choice]:
        """Read which guards or drafts were shown, at what revision, and which were ticked."""
        ticked = self.sent.getlist(name)
        shown = filter(None, map(_READ.fullmatch, [*self.sent.getlist(f"shown_{name}"), *ticked]))
        return {int(read[1]): Choice(int(read[2]), read[0] in ticked) for read in shown}
