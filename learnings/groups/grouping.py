"""Which learning an event belongs to."""

import hashlib
from collections.abc import Iterable

from learnings import capture_sql
from learnings.models import Event, GroupKey
from selfimprove.core import fingerprint, limits
from selfimprove.core.fingerprint import Fingerprint
from selfimprove.core.text import shorten, truncate
from selfimprove.core.vocabulary import ErrorType, LearningType
from selfimprove.projects.models import Project

_QUOTED_LINES = 50


def fingerprint_of(event: Event) -> Fingerprint:
    if event.type == LearningType.ERROR:
        return fingerprint.fingerprint(event.tool, event.command, event.output or event.text)
    # Anything else is somebody's words, and only the same words are the same thing.
    words = " ".join((event.text or event.output or event.command).split())
    signature = words.casefold().rstrip(".!? ")
    title = title_of(words) or f"Untitled {event.type}"
    return Fingerprint(
        key=hashlib.sha256(f"{event.type}\n{signature or event.uid}".encode()).hexdigest()[:32],
        program=fingerprint.fingerprint(event.tool, event.command, "").program,
        signature=shorten(signature, limits.TITLE_LENGTH),
        headline=title,
        subject="",
        error_type=ErrorType.USER_CORRECTION if event.type == LearningType.CORRECTION else None,
        churn=False,
        title=title,
    )


def subject_in(text: str) -> str:
    """Name the missing module or command, if the text quotes such an error."""
    kinds = (
        fingerprint.fingerprint("Bash", "", line) for line in text.splitlines()[:_QUOTED_LINES]
    )
    subject = next((kind.subject for kind in kinds if kind.subject), "")
    return subject.rstrip(".,;)")[: limits.NAME_LENGTH]


def title_of(text: str) -> str:
    """Return the text's first line, shortened to a title's length."""
    line = text.strip().partition("\n")[0]
    return truncate(line, limits.TITLE_LENGTH)


class Keys:
    """A project's keys for some kinds of event, fetched in one query."""

    def __init__(self, project: Project, kinds: Iterable[Fingerprint]) -> None:
        stored = capture_sql.keys(project.pk, fingerprint.VERSION, {kind.key for kind in kinds})
        self._project = project
        self._keys = {(key.key_hash, key.variant): key for key in stored}

    def find(self, kind: Fingerprint) -> GroupKey | None:
        """Give the key of this variant, if it was split off, else the key of its whole kind."""
        variant = kind.subject or kind.headline
        return self._keys.get((kind.key, variant)) or self._keys.get((kind.key, ""))

    def create(self, kind: Fingerprint, learning_id: int, variant: str = "") -> GroupKey:
        self._keys[kind.key, variant] = key = GroupKey.objects.create(
            project=self._project,
            learning_id=learning_id,
            version=fingerprint.VERSION,
            key_hash=kind.key,
            variant=variant,
            signature=kind.signature,
        )
        return key

    def has(self, kind: Fingerprint, variant: str) -> bool:
        """Say whether a grouping key exists for this kind and variant."""
        return (kind.key, variant) in self._keys
