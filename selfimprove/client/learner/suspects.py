"""A part of a call that errors have blamed, with the evidence for and against it."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, Self

from selfimprove.core import limits
from selfimprove.core.guards import paths
from selfimprove.core.parts import Kind, Part

PATHS = (Kind.PATH, Kind.DIRECTORY, Kind.IGNORED, Kind.SIZE)


@dataclass
class Watch:
    """The calls after a failure, in the same agent's context, among which its fix may be."""

    context: str
    after: float
    words: list[str]  # of the command that failed, redacted
    seen: list[str] = field(default_factory=list)


@dataclass
class Suspect:
    part: Part  # as `portable` gives it
    needle: str  # text that any call with this part holds
    is_certain: bool  # one failure is enough
    program: str = ""  # the one that was given a path, unless it only reads files
    missing: str = ""  # the file that the folder lacks
    wrong_folder: str = ""  # where a path was typed as if from the repo's top
    option: str = ""  # the one that a word came after
    has_dashes: bool = False  # the command had a `--`
    failures: int = 0
    call_ids: list[str] = field(default_factory=list)  # of the latest failures
    turns: int = 0  # calls that were chosen together are one try
    sessions: list[str] = field(default_factory=list)
    last_failed: float = 0.0
    doubted: float = 0.0  # when a call last did something that may have mended it
    is_retired: bool = False
    instead: str = ""  # a sentence on what worked
    likeness: int = 0  # how closely that resembled the failed call
    watch: Watch | None = None
    event: dict[str, Any] = field(default_factory=dict)  # a failure, until the server has it
    reported: str = ""  # a hash of what the server last heard

    @property
    def is_proven(self) -> bool:
        """Say whether the part has failed often enough to be a guard.

        A value that one session keeps missing is often one that it is waiting for.
        """
        tries = self.turns if self.part.kind is Kind.PATH else len(self.sessions)
        return self.is_certain or tries >= limits.UNCERTAIN_FAILURES

    @property
    def is_live(self) -> bool:
        """Say whether the suspect's guard gives reminders now.

        A file's wrong name does so at once, if the right one is known.
        """
        is_misnamed = self.part.kind is Kind.PATH and bool(self.instead)
        is_current = not self.is_retired and self.doubted <= self.last_failed
        return is_current and (self.is_proven or is_misnamed)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        kind, text, owner, folder = data["part"]
        watch = Watch(**data["watch"]) if data["watch"] else None
        return replace(cls(**data), part=Part(Kind(kind), text, tuple(owner), folder), watch=watch)


def portable(part: Part, top: str) -> Part:
    """Give a part's paths from the repo's top, so that it is the same in every worktree."""
    if part.kind in PATHS:
        return part._replace(text=paths.relative(part.text, top) or part.text)
    if part.folder:
        return part._replace(folder=paths.relative(part.folder, top) or part.folder)
    return part


def key(repo: str, part: Part) -> str:
    """Name a part in a repo, alike on every machine."""
    text = "\0".join([repo, part.kind, part.text, part.folder, *part.owner])
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=10).hexdigest()


def is_outside(path: str) -> bool:
    """Tell whether a portable path is outside its repo."""
    return path.startswith(("/", "~"))
