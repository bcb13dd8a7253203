"""Push a cycle's branch, for a workspace that has opted in."""

import shlex

from selfimprove.client.evolver.workspace import Workspace
from selfimprove.core import limits
from selfimprove.formats import patch

_EVERYTHING = ("--patch", "--root", "-m", "--text", "--unified=0", "--format=%B")


class NotPushed(Exception):
    pass


def push(workspace: Workspace, branch: str, remote: str) -> None:
    """Push a branch, once no commit that it would publish holds a secret."""
    git, ref = workspace.git, f"refs/heads/{branch}"
    if remote not in git.run("remote").split():
        raise NotPushed(f"this repo has no remote called {remote}.")
    room = limits.EVOLVER_READ_BYTES
    for commit in git.run("rev-list", ref, "--not", f"--remotes={remote}").split():
        text = git.run("diff-tree", *_EVERYTHING, "--always", commit)
        if (room := room - len(text)) < 0:
            raise NotPushed(f"{remote} lacks too much to scan. Push your own commits first.")
        if patch.holds_secret(text):
            raise NotPushed(f"commit {commit[:10]} holds what looks like a secret.")
    only_it = ["--no-follow-tags", "--recurse-submodules=no", remote, f"{ref}:{ref}"]
    command = shlex.join(["git", "push", *only_it])
    done = workspace.run(command, workspace.root, limits.EVOLVER_ERRAND_SECONDS)
    if done.trouble:
        raise NotPushed(f"git {done.trouble}. {done.output}")
