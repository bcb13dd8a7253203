"""The repo that an evolver works for, its lock, and the commands that are run on its behalf."""

import fcntl
import os
import re
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from selfimprove.client.capture import privacy
from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError
from selfimprove.client.evolver import keeper
from selfimprove.client.git import repos
from selfimprove.client.git.process import Git, GitError, clean_environment
from selfimprove.client.run import process
from selfimprove.core import home, limits, own_text
from selfimprove.core.text import clean

_POLL_SECONDS = 0.1
_PIPE_BYTES = 1024 * 1024


class Run(NamedTuple):
    code: int
    output: str  # redacted, and cut to size
    timed_out: bool

    @property
    def trouble(self) -> str:
        """Say how the command failed, as the end of a sentence.

        Empty if it did not.
        """
        if self.timed_out:
            return "ran out of time"
        return f"exited with {self.code}" if self.code else ""


@dataclass(frozen=True)
class Workspace:
    git: Git
    repo: str
    name: str  # the main worktree's path, under which its settings are kept

    @classmethod
    def holding(cls, folder: Path) -> "Workspace":
        """Return the workspace of the git repo that holds this folder."""
        try:
            git = Git.holding(folder)
            git.head()
        except GitError as error:
            raise ClientError(
                f"The evolver works in a git repository that has a commit, and {folder} is in "
                f"none. Git says: {error}"
            ) from error
        return cls(git, repos.identify(str(git.folder)), repos.root(str(git.folder)))

    @property
    def root(self) -> Path:
        return self.git.folder

    def private(self, *names: str) -> Path:
        """A folder for what the evolver keeps of this workspace."""
        return home.folder("evolver", short_hash(self.name), *names)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace's lock, so that only one cycle runs in it.

        The lock is on the git directory itself, and the system frees it with its holder.
        """
        descriptor = os.open(self.git.shared_folder(), os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise ClientError(
                    f"An evolver is already running in {self.name}. Stop it, or wait for it."
                ) from error
            self._end_survivors()
            yield
        finally:
            os.close(descriptor)

    def can_run(self, command: str, folder: Path) -> bool:
        """Whether a shell there finds its program. Only a plain first word is looked up."""
        if not (program := re.match(r"[\w./-]+(?=\s|\Z)", command)):
            return True
        lookup = ["/bin/sh", "-c", 'command -v -- "$0"', program[0]]
        return subprocess.run(lookup, cwd=folder, capture_output=True).returncode == 0

    def run(self, command: str, folder: Path, seconds: float, *, stdin: str = "") -> Run:
        """Run a shell command from the settings. When this ends, so has all that it started."""
        started = time.monotonic()
        with self._kept(command, folder, seconds, stdin) as child:
            output = _read(child).replace(f"{folder.resolve()}/", "")  # a worktree's path is noise
        timed_out = child.returncode == keeper.STOPPED and time.monotonic() - started >= seconds
        code = process.Ending(child.returncode, output).exit_code
        return Run(code, clean(own_text.strip(output), limits.OUTPUT_LENGTH), timed_out)

    @contextmanager
    def _kept(
        self, command: str, folder: Path, seconds: float, stdin: str
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Start a command under a keeper process, and end whatever it leaves running."""
        roll = self.private("processes") / os.urandom(8).hex()
        environment = clean_environment() | {
            privacy.CYCLE_VARIABLE: "1",
            "SELFIMPROVE_WORKSPACE": str(self.root),
            "PWD": str(folder),
        }
        environment.pop("SELFIMPROVE_TOKEN", None)
        lifeline, held = os.pipe()
        arguments = map(str, (command, seconds, lifeline, roll))
        with tempfile.TemporaryFile() as source:
            source.write(stdin.encode(errors="replace"))
            source.seek(0)
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", keeper.MODULE, *arguments],  # -P: nothing from cwd
                cwd=folder,
                env=environment,
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[lifeline],
                start_new_session=True,
            )
        os.close(lifeline)
        with child:
            try:
                yield child
            finally:
                os.close(held)
                child.wait()
                self._end_survivors()

    def _end_survivors(self) -> None:
        """End the processes that this workspace's commands left running."""
        for roll in self.private("processes").iterdir():
            keeper.end_survivors(roll)


def require_no_evolver_above(folder: Path) -> None:
    if privacy.in_cycle() or privacy.is_worktree(str(folder)) or keeper.is_an_ancestor():
        raise ClientError("This runs inside an evolver's cycle, which cannot start another.")


def _read(child: subprocess.Popen[bytes]) -> str:
    """Read a command's output.

    Until the keeper ends: a process that it could not stop may hold the pipe open.
    """
    assert child.stdout
    excerpt, has_ended = process.Excerpt(), False
    while not has_ended:
        has_ended = child.poll() is not None
        if select.select([child.stdout], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
            if chunk := os.read(child.stdout.fileno(), _PIPE_BYTES):
                excerpt.add(chunk)
            else:
                child.wait()
    return excerpt.text()
