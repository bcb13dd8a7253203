"""Which repo a past call was made in, and where that repo's top was."""
# ruff: noqa: PTH110, PTH112, PTH118, PTH120

import os
import re
from functools import lru_cache
from typing import NamedTuple

from selfimprove.client.git import repos
from selfimprove.client.transcripts.steps import ToolCall
from selfimprove.core.guards import paths
from selfimprove.core.repos import normalise

_WORKTREE = re.compile(r"(.+?)/(?:\.\w+/|\.)worktrees/[^/]+")


class Site(NamedTuple):
    repo: str
    top: str  # of the worktree


def on_this_machine(call: ToolCall) -> Site:
    """Ask the disk. For a folder that is gone, go by what the transcript records."""
    return _on_disk(call.origin.cwd, call.origin.first_cwd, call.remote)


@lru_cache(maxsize=1024)
def _on_disk(cwd: str, first_cwd: str, remote: str) -> Site:
    if not os.path.isdir(cwd):
        linked = _WORKTREE.match(cwd)
        top = linked[0] if linked else first_cwd if paths.relative(cwd, first_cwd or cwd) else cwd
        if linked or not os.path.isdir(top):
            return Site(normalise(remote) or repos.identify(linked[1] if linked else top), top)
        cwd = top
    top = cwd
    while not os.path.exists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return Site(repos.identify(cwd), cwd)
    return Site(repos.identify(cwd), top)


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
        if linked := _WORKTREE.match(cwd):
            return Site(normalise(remote) or linked[1], linked[0])
        above = [top for top in (*self._tops, first) if top and paths.relative(cwd, top)]
        top = min(above, key=len, default=cwd)
        return Site(normalise(remote) or top, top)
