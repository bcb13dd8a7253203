"""Answer the matcher's questions from this machine's files and the session's journal."""

import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from selfimprove.client.capture import privacy
from selfimprove.client.git import repos
from selfimprove.client.guards import journal
from selfimprove.core.guards import paths
from selfimprove.core.guards.policy import LiveGuard
from selfimprove.core.guards.world import Changes
from selfimprove.core.repos import normalise


@dataclass
class Machine:
    """What all guards see alike in one check."""

    cwd: str
    session: str = ""
    transcript: Path | None = None
    rules: privacy.Rules = field(default_factory=privacy.Rules)
    _repos: dict[str, str | None] = field(default_factory=dict)
    _changes: dict[str, Changes] = field(default_factory=dict)

    @cached_property
    def own_top(self) -> str:
        """Return the top of the session's worktree, or its folder outside one."""
        return worktree(self.cwd) or self.cwd

    @cached_property
    def entries(self) -> list[journal.Entry]:
        """Return the journal's entries, without edits of scratch files and notes outside a repo."""
        return [
            (kind, call_id, detail)
            for kind, call_id, detail in journal.read(self.session)
            if kind != journal.EDIT or worktree(detail) or paths.relative(detail, self.own_top)
        ]

    def repo(self, top: str) -> str | None:
        """Name the repo of a worktree, or give None if it is excluded."""
        if top not in self._repos:
            self._repos[top] = None if self.rules.excludes(top) else repos.identify(top)
        return self._repos[top]

    def changes(self, top: str) -> Changes:
        """Return a worktree's uncommitted changes, asking git only once."""
        if top not in self._changes:
            self._changes[top] = _status(top)
        return self._changes[top]


@dataclass
class GuardsView:
    """The machine as one guard sees it: only the repos in its scope. Follows `World`."""

    machine: Machine
    live: LiveGuard
    first_entry: int = 0  # `edited` leaves out the journal's entries before this

    @property
    def home(self) -> str:
        return str(Path.home())

    def top(self, path: str) -> str | None:
        """Return the top of the worktree for a path, or None where the guard does not hold."""
        guard, own = self.live.guard, self.machine.own_top
        tops = [found] if (found := worktree(path)) else []
        names_outside = "//" in guard.reads + guard.edits or "~/" in guard.reads + guard.edits
        # A person's rule for one repo says nothing about a scratch folder. A missing program does.
        covers_scratch = self.live.is_learned or not self.live.repos or paths.relative(path, own)
        if names_outside or (covers_scratch and not found):
            tops.append(own)
        return next(filter(self._is_in_scope, tops), None)

    def branch(self, folder: str) -> str:
        """Return the branch that is checked out in a folder, or "" if there is none."""
        if not (top := worktree(folder)):
            return ""
        git = Path(top, ".git")
        if git.is_file():  # a linked worktree or a submodule
            git = Path(top, git.read_text(errors="replace").removeprefix("gitdir: ").strip())
        head = (git / "HEAD").read_text(errors="replace") if (git / "HEAD").is_file() else ""
        return head.strip().partition("ref: refs/heads/")[2]

    def changes(self, folder: str) -> Changes:
        """Return the uncommitted changes in the folder's worktree."""
        return self.machine.changes(top) if (top := worktree(folder)) else Changes()

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_installed(self, program: str) -> bool:
        return shutil.which(program) is not None

    def edited(self) -> Collection[str]:
        """Return the paths that the session has edited, from `first_entry` of its journal on."""
        entries = self.machine.entries[self.first_entry :]
        return {detail for kind, _, detail in entries if kind == journal.EDIT}

    def has_run(self, patterns: str) -> bool:
        """Say whether such a command has succeeded since the session's last edit."""
        for kind, call_id, detail in reversed(self.machine.entries):
            if kind == journal.EDIT and self.top(detail):
                return False
            if detail == patterns and (kind == journal.PASSED or not self._failed(call_id)):
                return True
        return False

    def _failed(self, call_id: str) -> bool:
        """Say whether Codex's transcript shows that the call failed."""
        from selfimprove.client.runtimes.codex import results

        transcript = self.machine.transcript
        return transcript is not None and results.has_failed(transcript, call_id)

    def _is_in_scope(self, top: str) -> bool:
        repo, scope = self.machine.repo(top), self.live.repos
        return repo is not None and (not scope or repo in map(normalise, scope))


@cache
def worktree(path: str) -> str:
    """Find the top of the worktree that holds a path, which need not exist, or give ""."""
    if not path.startswith("/"):
        return ""
    folders = map(str, [Path(path), *Path(path).parents])
    return next((folder for folder in folders if os.path.lexists(f"{folder}/.git")), "")


def _status(top: str) -> Changes:
    """List a worktree's staged, modified and untracked files, from `git status`."""
    from selfimprove.client.git.process import Git

    git = Git(Path(top)).using(GIT_OPTIONAL_LOCKS=0)
    rows = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    files = [(row[0], row[1], f"{top}/{row[3:]}") for row in rows.split("\0") if row]
    return Changes(
        staged=[path for index, _, path in files if index in "AMT"],
        modified=[path for _, tree, path in files if tree in "AMT"],
        untracked=[path for index, _, path in files if index == "?"],
    )
