"""The throwaway checkout in which a command runs, and what was changed there."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from selfimprove.client.capture import privacy
from selfimprove.client.evolver.workspace import Workspace
from selfimprove.client.git import commits
from selfimprove.client.git.process import Git

# Where the agent leaves its words. It is inside, as a sandboxed agent can write nowhere else.
ANSWERS = ".evolver"
# What running the tests leaves behind, in a repo that does not ignore it.
_LITTER = ("__pycache__/**", "node_modules/**", ".DS_Store", ".coverage")
# Git takes a larger file for binary, and does not load it to compare it.
_DIFFING = ("-c", "core.bigFileThreshold=8m", "diff-index", "--cached", "--no-renames")


@dataclass(frozen=True)
class Worktree:
    git: Git  # with an index and an object store of its own, which the agent does not use
    base: str

    @property
    def folder(self) -> Path:
        return self.git.folder

    def changes(self) -> str:
        """The diff from the base, whether or not the agent has committed."""
        left_out = [f":(exclude,glob)**/{pattern}" for pattern in _LITTER]
        self.git.run("add", "--all", "--", ".", *left_out)
        return self.git.run(*_DIFFING, "--patch", self.base, "--", ".", f":(exclude){ANSWERS}")

    def apply(self, diff: str) -> None:
        self.git.run(*commits.APPLY, "--index", stdin=diff)


@contextmanager
def of(workspace: Workspace, base: str) -> Iterator[Worktree]:
    """Check out a commit in a temporary worktree, and remove that afterwards."""
    scratch = workspace.private("scratch")
    folder = scratch / privacy.WORKTREE_NAME
    try:
        workspace.git.run("worktree", "add", "--quiet", "--detach", folder, base)
        own = Path(Git(folder).line("rev-parse", "--absolute-git-dir"))
        shutil.copy2(own / "index", scratch / "index")
        alternates = scratch / "objects/info/alternates"
        alternates.parent.mkdir(parents=True)
        alternates.write_bytes(bytes(workspace.git.shared_folder() / "objects"))
        git = Git(folder).using(
            GIT_DIR=own,
            GIT_WORK_TREE=folder,
            GIT_INDEX_FILE=scratch / "index",
            GIT_OBJECT_DIRECTORY=scratch / "objects",
        )
        yield Worktree(git, base)
    finally:
        remove(workspace)


def remove(workspace: Workspace) -> None:
    """Remove the evolver's worktree.

    Only ours: `git worktree prune` would also forget a person's, on a disk that is unplugged.
    """
    scratch = workspace.private("scratch")
    for parent, folders, _ in os.walk(scratch):  # some tools make their caches read-only
        for folder in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
    shutil.rmtree(scratch)
    folder = workspace.private("scratch") / privacy.WORKTREE_NAME
    workspace.git.succeeds("worktree", "remove", "--force", "--force", folder)
