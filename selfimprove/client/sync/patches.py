"""Approved patches, each applied as one commit once its person has seen it and agreed."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from selfimprove.client.git import commits
from selfimprove.client.git.commits import Patch
from selfimprove.client.git.process import Git, GitError
from selfimprove.client.sync.workspace import Action, Workspace
from selfimprove.formats import patch as patch_format

# Shown a patch's name and the patch, and says whether to apply it.
Consent = Callable[[str, Patch], bool]


class Result(NamedTuple):
    name: str
    action: Action
    reason: str = ""
    commit: str = ""


def sync(workspace: Workspace, patches: dict[str, Patch], consent: Consent) -> list[Result]:
    """Offer the patches oldest first, as a later one may build on an earlier."""
    results = []
    for name, patch in patches.items():
        try:
            results.append(_offer(workspace.root, name, patch, consent, workspace.dry_run))
        except commits.Conflict as conflict:
            results.append(Result(name, Action.CONFLICT, str(conflict)))
        except patch_format.InvalidPatch as refusal:
            results.append(Result(name, Action.SKIPPED, str(refusal)))
        except GitError as error:
            results.append(Result(name, Action.FAILED, str(error)))
    return results


def _offer(folder: Path, name: str, patch: Patch, consent: Consent, dry_run: bool) -> Result:
    """Apply a patch if it is new here, fits, and its person agrees."""
    git = Git.holding(folder)
    if commits.is_recorded(git, patch):
        return Result(name, Action.UNCHANGED)
    patch_format.loads(patch.diff)  # what the person is shown must be all that git will do
    if commits.is_present(git, patch):
        return Result(name, Action.UNCHANGED)
    commits.require_fit(git, patch)
    if dry_run:
        return Result(name, Action.APPLIED)
    if not consent(name, patch):
        return Result(name, Action.SKIPPED, "it needs a yes at the terminal, or --yes.")
    return Result(name, Action.APPLIED, commit=commits.apply(git, patch))
