"""Run git, with no hook, no prompt and no conversion of line ends."""

import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from selfimprove.client.errors import ClientError
from selfimprove.core.text import scrub

_SETTINGS = ("core.hooksPath=/dev/null", "core.quotePath=false", "diff.suppressBlankEmpty=false")
# Git sets these for its own hooks. They would send every command to the repo that they name.
_LOCATORS = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")


class GitError(ClientError):
    """Its message is git's own."""


def clean_environment() -> dict[str, str]:
    """Return the environment without the variables that point git at another repo."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATORS}


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)

    @classmethod
    def holding(cls, folder: Path) -> "Git":
        """Make a runner at the top of the working tree that the folder is in."""
        return cls(Path(cls(folder).line("rev-parse", "--show-toplevel")))

    def using(self, **variables: object) -> "Git":
        """Return a copy of this runner with more environment variables."""
        named = {name: str(value) for name, value in variables.items()}
        return replace(self, variables=self.variables | named)

    def run(self, *arguments: str | Path, stdin: str = "") -> str:
        options = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *options, *arguments],
                cwd=self.folder,
                env=clean_environment() | self.variables,
                input=stdin.encode(errors="surrogateescape"),
                capture_output=True,
            )
        except OSError as error:
            raise GitError(f"Cannot run git in {self.folder}: {error.strerror}.") from error
        if done.returncode:
            raise GitError(" ".join(scrub(done.stderr.decode(errors="replace")).split()))
        return done.stdout.decode(errors="surrogateescape")

    def line(self, *arguments: str | Path, stdin: str = "") -> str:
        """Run git, and return its output without the last line break."""
        return self.run(*arguments, stdin=stdin).removesuffix("\n")

    def succeeds(self, *arguments: str | Path, stdin: str = "") -> bool:
        try:
            self.run(*arguments, stdin=stdin)
        except GitError:
            return False
        return True

    def head(self) -> str:
        return self.line("rev-parse", "--verify", "HEAD^{commit}")

    def shared_folder(self) -> Path:
        """The git directory that all of the repo's worktrees have in common."""
        return (self.folder / self.line("rev-parse", "--git-common-dir")).resolve()
