"""The one folder that a sync may touch, and the record of what it did there."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError
from selfimprove.client.install import files
from selfimprove.client.install.files import File, Unusable
from selfimprove.client.runtimes.instructions import reader


class Action(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    REMOVED = "removed"
    APPLIED = "applied"
    CONFLICT = "conflict"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"
    FAILED = "failed"


class Result(NamedTuple):
    path: str  # from the workspace
    action: Action
    reason: str = ""


class Clash(ClientError):
    """Something that is not ours to change is in the way."""


class Unwritten(ClientError):
    """The system refused a write."""


def checksum(text: str) -> str:
    """Hash a text alike with either kind of line end, as git may convert them in a clone."""
    return short_hash(text.replace("\r\n", "\n"))


class Workspace:
    def __init__(self, root: Path, *, dry_run: bool) -> None:
        self.root = root.resolve()
        self.dry_run = dry_run
        self.results: list[Result] = []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold a lock on the workspace's folder during a block.

        Two syncs at once would each take the other's files for a person's.
        """
        descriptor = os.open(self.root, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    @contextmanager
    def attempt(self, path: Path) -> Iterator[None]:
        """Work on one file. Whatever stops that is reported, and stops no other."""
        try:
            yield
        except Clash as clash:
            self.note(path, Action.SKIPPED, str(clash))
        except Unwritten as error:
            self.note(path, Action.FAILED, str(error))

    def note(self, path: Path, action: Action, reason: str = "") -> None:
        """Add what was done to a path to the results."""
        self.results.append(Result(str(path), action, reason))

    def peek(self, path: Path) -> str:
        """Return what can be read of a file, without claiming it."""
        return reader(str(self.root))(str(path)) or ""

    def read(self, path: Path, *, within: Path | None = None) -> File:
        """Read a file to change it. Links may lead within the workspace, but not below `within`."""
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root) or ".git" in real.relative_to(self.root).parts:
            raise Clash("a link leads out of the workspace's own files. Replace the link.")
        if within and real != Path(os.path.realpath(self.root / within), path.relative_to(within)):
            raise Clash("it is a link, which sync did not make. Move it to get the approved text.")
        try:
            if real.exists() and not real.is_file():
                raise Clash("it is not a regular file. Move it to get the approved text.")
            # Any of these folders goes with the last file in it.
            file = File.read(real, made={str(self.root / folder) for folder in path.parents[:-1]})
        except (OSError, Unusable) as error:
            raise Clash(f"{_reason(error)}. Mend that and sync again.") from error
        if "\0" in (file.text or ""):  # UTF-16 can pass for UTF-8
            raise Clash("it holds NUL bytes. Save it as plain UTF-8 text and sync again.")
        file.private = False
        return file

    def write(self, file: File, text: str | None) -> Action:
        """Give a file this text in one step, or delete it."""
        file.text = text
        if not file.changed:
            return Action.UNCHANGED
        if file.before is not None and not files.is_writable(file.path):
            raise Clash("it is read-only. Make it writable and sync again.")
        if not self.dry_run:
            try:
                files.save([file])
            except (OSError, Unusable) as error:
                raise Unwritten(f"{_reason(error)}. Mend that and sync again.") from error
        before, file.before = file.before, text
        if before is None:
            return Action.CREATED
        return Action.REMOVED if text is None else Action.UPDATED


def _reason(error: OSError | Unusable) -> str:
    return error.reason if isinstance(error, Unusable) else str(error.strerror).lower()
