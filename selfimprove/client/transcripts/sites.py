"""Which repo a past call was made in, and where that repo's top was."""
# ruff: noqa: PTH110, PTH112, PTH118, PTH120

import os
import re
from functools import lru_cache
from typing import NamedTuple

from selfimprove.client.capture import folders
from selfimprove.client.git import repos
from selfimprove.client.transcripts.findings import Origin
from selfimprove.client.transcripts.steps import ToolCall
from selfimprove.core import shell
from selfimprove.core.guards import paths
from selfimprove.core.repos import normalise

_WORKTREE = re.compile(r"(.+?)/(?:\.\w+/|\.)worktrees/[^/]+")


class Site(NamedTuple):
    repo: str
    top: str  # of the worktree


def on_this_machine(call: ToolCall) -> Site:
    """Find a past call's repo and its top by looking at this machine's disk.

    For a folder that is gone, go by what the transcript records.
    """
    return _on_disk(folder_of(call), call.origin.cwd, call.origin.first_cwd, call.remote)


def folder_of(call: ToolCall) -> str:
    """Give the folder that a call works in, which need not be its session's."""
    line = call.command if shell.is_shell(call.tool) else ""
    return folders.named_by(line, folders.given(call.arguments), call.origin.cwd)


def of(origin: Origin) -> Site:
    """Find the repo and its top in which a message was typed."""
    return _on_disk(origin.cwd, origin.cwd, origin.first_cwd, origin.remote)


@lru_cache(maxsize=4096)
def _on_disk(named: str, cwd: str, first_cwd: str, remote: str) -> Site:
    """Find a folder's repo and its top on disk, also if the folder is gone."""
    cwd = folders.settle(named, cwd)
    if not os.path.isdir(cwd):
        if linked := _WORKTREE.match(cwd):
            return Site(repos.identify(linked[1], remote), linked[0])
        cwd = first_cwd if first_cwd and paths.relative(cwd, first_cwd) else cwd
    top = cwd
    while not os.path.exists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return Site(repos.identify(cwd, remote), cwd)
    return Site(repos.identify(cwd, remote), top)


class Recorded:
    """Tell sites from the calls so far, with no look at the disk.

    A repo's top is the outermost folder in which a session started on a branch.
    """

    def __init__(self) -> None:
        self._tops: set[str] = set()
        self._known: dict[tuple[str, str, str], Site] = {}

    def __call__(self, call: ToolCall) -> Site:
        cwd, first = call.origin.cwd, call.origin.first_cwd
        if call.branch not in ("", "HEAD") and cwd == first and first not in self._tops:
            self._tops.add(first)
            self._known.clear()
        if (key := (cwd, first, call.remote)) not in self._known:
            self._known[key] = self._find(*key)
        return self._known[key]

    def _find(self, cwd: str, first: str, remote: str) -> Site:
        """Infer a folder's repo and its top from what transcripts recorded."""
        if linked := _WORKTREE.match(cwd):
            return Site(normalise(remote) or linked[1], linked[0])
        above = [top for top in (*self._tops, first) if top and paths.relative(cwd, top)]
        top = min(above, key=len, default=cwd)
        return Site(normalise(remote) or top, top)
