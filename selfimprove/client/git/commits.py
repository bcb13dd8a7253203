"""Make a commit of a cycle's patch, without going near anybody's uncommitted work."""

import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError
from selfimprove.client.git.process import Git, GitError
from selfimprove.core.text import scrub

_NAME, _ADDRESS = "selfimprove evolver", "evolver@selfimprove.invalid"
_SUBJECT_LENGTH = 72
# Whatever the user's own settings are, the lines are applied exactly as they were read.
APPLY = ("apply", "--whitespace=nowarn", "--no-ignore-whitespace")


class Conflict(ClientError):
    """The patch does not go in, and nothing was changed."""


@dataclass(frozen=True)
class Patch:
    cycle: int
    summary: str
    diff: str
    verified: bool

    @property
    def trailer(self) -> str:
        """Return the commit trailer by which this patch is recognised later."""
        return f"Selfimprove-Patch: {self.cycle}-{short_hash(self.diff)}"

    @property
    def message(self) -> str:
        """Write the patch's commit message."""
        summary = " ".join(scrub(self.summary).split())
        subject = textwrap.shorten(summary, _SUBJECT_LENGTH, placeholder="…")
        body = "" if subject == summary else textwrap.fill(summary, _SUBJECT_LENGTH)
        check = "The check passed." if self.verified else "Unverified: no check was run."
        parts = [subject or "Apply a patch", body, check, self.trailer]
        return "\n\n".join(filter(None, parts)) + "\n"


def is_recorded(git: Git, patch: Patch) -> bool:
    """Say whether HEAD's history has the patch's commit.

    One that was reverted since is not wanted again.
    """
    return bool(git.line("rev-list", "-1", "--fixed-strings", f"--grep={patch.trailer}", "HEAD"))


def is_present(git: Git, patch: Patch) -> bool:
    """Say whether the patch's changes came in some other way, such as a squashed merge."""
    with _staging(git, "HEAD") as stage:
        check = (*APPLY, "--cached", "--check")
        return not stage.succeeds(*check, stdin=patch.diff) and stage.succeeds(
            *check, "--reverse", stdin=patch.diff
        )


def require_fit(git: Git, patch: Patch) -> None:
    """Raise `Conflict` unless a branch is checked out and the patch applies to it."""
    if not git.succeeds("symbolic-ref", "--quiet", "HEAD"):
        raise Conflict("no branch is checked out. Switch to one, or finish the rebase.")
    with _staging(git, "HEAD") as stage:
        try:
            stage.run(*APPLY, "--cached", "--check", stdin=patch.diff)
        except GitError as error:
            raise Conflict(
                f"it does not fit this branch. Merge it by hand, or withdraw it. Git says: {error}"
            ) from error


def create(git: Git, patch: Patch, parent: str, *options: str) -> str:
    """Commit a patch on top of a base, on no branch."""
    with _staging(git, parent) as stage:
        stage.run(*APPLY, "--cached", stdin=patch.diff)
        tree = stage.line("write-tree")
    git = git.using(GIT_AUTHOR_NAME=_NAME, GIT_AUTHOR_EMAIL=_ADDRESS)
    if not git.succeeds("var", "GIT_COMMITTER_IDENT"):
        git = git.using(GIT_COMMITTER_NAME=_NAME, GIT_COMMITTER_EMAIL=_ADDRESS)
    return git.line("commit-tree", *options, "-p", parent, tree, stdin=patch.message)


def apply(git: Git, patch: Patch) -> str:
    """Move the current branch on by one commit. Git refuses if a file in the way has changes."""
    require_fit(git, patch)
    signs = git.line("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    commit = create(git, patch, git.head(), *(["--gpg-sign"] if signs else []))
    try:
        git.run(
            "merge", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit
        )
    except GitError as error:
        raise Conflict(f"work in progress is in its way. Git says: {error}") from error
    return commit


@contextmanager
def _staging(git: Git, commit: str) -> Iterator[Git]:
    """Yield a git with a temporary index that holds that commit."""
    with tempfile.TemporaryDirectory() as folder:
        stage = git.using(GIT_INDEX_FILE=Path(folder, "index"))
        stage.run("read-tree", commit)
        yield stage
