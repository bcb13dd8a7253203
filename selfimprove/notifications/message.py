"""The text of a digest. What it quotes is tool output, which must stay text in every service."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from django.urls import reverse

from selfimprove.core import limits
from selfimprove.core.text import scrub, shorten
from selfimprove.notifications.models import Notification
from selfimprove.projects import links
from selfimprove.projects.models import Project

# Services escape in different ways, and a webhook may pass the text on to any of them. So the
# characters that make tags, mentions and Markdown are swapped for ones that only look like them.
_LOOKALIKES = str.maketrans("<>@*~|`[]", "\u2039\u203a\uff20\u2217\u223c\u00a6'()")
_EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_LINK = re.compile(r"://[^\s/]*|\bwww\.[^\s/]*", re.IGNORECASE)


@dataclass(frozen=True)
class Message:
    title: str
    items: list[str]
    inbox: str
    is_urgent: bool = False

    def body(self, room: int) -> str:
        """Write a message of as many whole items as fit, and at least one."""
        shown = min(len(self.items), limits.DIGEST_ITEMS)
        while shown > 1 and len(self._first(shown)) > min(room, limits.DIGEST_LENGTH):
            shown -= 1
        return self._first(shown)

    def _first(self, shown: int) -> str:
        """Join the first items, with a line that counts the rest."""
        left = len(self.items) - shown
        more = [f"and {left} more\n{self.inbox}"] if left else []
        return "\n\n".join(self.items[:shown] + more)


def digest(project: Project, notifications: Iterable[Notification]) -> Message:
    """Build the message for a digest, with its urgent items first."""
    ordered = sorted(notifications, key=lambda one: (not one.is_urgent, one.pk))
    is_urgent = ordered[0].is_urgent
    things = "1 thing needs" if len(ordered) == 1 else f"{len(ordered)} things need"
    return Message(
        title=f"{'Urgent: ' if is_urgent else ''}{things} a look in {defuse(project.name)}",
        items=[_item(one) for one in ordered],
        inbox=links.absolute(project.get_absolute_url()),
        is_urgent=is_urgent,
    )


def announcement(project: Project, notifications: Iterable[Notification]) -> Message:
    """Build the message for what a scheduled job has to say."""
    first, *others = sorted(notifications, key=lambda one: one.pk)
    return Message(
        title=f"From the schedule of {defuse(project.name)}",
        items=[_item(first, limits.ANNOUNCEMENT_LENGTH), *map(_item, others)],
        inbox=links.absolute(project.get_absolute_url()),
    )


def for_test(project: Project) -> Message:
    """Build the test message for a channel."""
    settings = links.absolute(reverse("settings-notifications", args=[project.slug]))
    return Message(
        title=f"A test from {defuse(project.name)}",
        items=[f"selfimprove can send its digests here.\n{settings}"],
        inbox=links.absolute(project.get_absolute_url()),
    )


def defuse(text: str, limit: int = limits.DIGEST_LINE_LENGTH) -> str:
    """Make text one line that mentions nobody, links nowhere and holds no markup."""
    visible = "".join(char for char in scrub(text) if unicodedata.category(char) != "Cf")
    line = _LINK.sub(_break_link, " ".join(visible.split()))
    line = _ENTITY.sub("\uff06", _EMPHASIS.sub("\u02cd", line))
    return shorten(line, limit).translate(_LOOKALIKES)


def _item(notification: Notification, limit: int = limits.DIGEST_LINE_LENGTH) -> str:
    return f"{defuse(notification.text, limit)}\n{links.absolute(notification.path)}"


def _break_link(link: re.Match[str]) -> str:
    return link[0].replace("://", "(:)//").replace(".", "(.)")
