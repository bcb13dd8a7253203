"""Persisting a cycle. Its result is on disk until the server has it, so a crash loses nothing."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from selfimprove.client.api import Server
from selfimprove.client.config import short_hash
from selfimprove.client.errors import Refused
from selfimprove.client.evolver import publishing
from selfimprove.client.evolver.proposal import Proposal
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.evolver.workspace import Workspace
from selfimprove.client.git import commits
from selfimprove.client.git.process import GitError
from selfimprove.core import home
from selfimprove.core.evolution import Outcome

Cycle = dict[str, Any]  # as the API gives it
_FINAL = (403, 404, 409, 422)


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    proposal: Proposal = field(default_factory=Proposal)
    log: str = ""
    check_output: str = ""
    verified: bool = False

    def ending(self, outcome: Outcome, why: str) -> "Result":
        """End a result with another outcome, keeping its patch only if it failed."""
        patch = self.proposal.patch if outcome is Outcome.FAILED else ""
        kept = Proposal(patch=patch, summary=why)
        return replace(self, outcome=outcome, proposal=kept, verified=False)


INTERRUPTED = Result(Outcome.INTERRUPTED, Proposal(summary="The evolver was stopped."))


@dataclass(frozen=True)
class Record:
    server: Server
    workspace: Workspace
    settings: Settings
    tell: Callable[[str], None]

    def keep(self, cycle: int, result: Result, *, notify: bool) -> None:
        """Save a cycle's result on disk until the server has it."""
        body = asdict(result)
        body |= body.pop("proposal") | {"notify": notify}
        home.write(self._path, json.dumps({"cycle": cycle, "result": body}))

    def deliver(self) -> Cycle | None:
        """Send the saved result to the server, then commit its patch.

        Every step can be done twice.
        """
        if not self._path.exists():
            return None
        kept = json.loads(self._path.read_bytes())
        try:
            cycle = self._finish(kept["cycle"], kept["result"])
            if cycle["outcome"] == Outcome.PROPOSED and kept["result"]["patch"]:
                cycle = cycle if cycle["branch"] else self._land(cycle, kept["result"])
        except (Refused, GitError) as error:
            if not isinstance(error, Refused) or error.status in _FINAL:  # it would block every run
                self._path.unlink()
            raise
        self._path.unlink()
        return cycle

    @property
    def _path(self) -> Path:
        return self.workspace.private() / "result.json"

    def _finish(self, pk: int, result: dict[str, Any]) -> Cycle:
        """Send a cycle's result, or fetch the cycle if it has ended already."""
        try:
            return dict(self.server.post(f"/cycles/{pk}/finish", result))
        except Refused as error:
            if error.status != 409:
                raise
            return dict(self.server.get(f"/cycles/{pk}"))

    def _land(self, cycle: Cycle, result: dict[str, Any]) -> Cycle:
        """Put a patch that the server has accepted on a branch; apply and push it if so set."""
        git = self.workspace.git
        patch = commits.Patch(cycle["id"], cycle["summary"], result["patch"], result["verified"])
        branch = f"evolver/cycle-{int(cycle['number']):04}-{short_hash(patch.trailer)[:6]}"
        if not git.succeeds("show-ref", "--verify", f"refs/heads/{branch}"):
            git.run("branch", "--no-track", branch, commits.create(git, patch, cycle["base"]))
        landing = {"branch": branch, "pushed": False, "applied": self._apply(patch, cycle["base"])}
        if remote := self.settings.push_to:
            try:
                publishing.push(self.workspace, branch, remote)
                landing["pushed"] = True
            except (publishing.NotPushed, GitError) as error:
                self.tell(f"Did not push: {error}")
        return dict(self.server.post(f"/cycles/{cycle['id']}/land", landing))

    def _apply(self, patch: commits.Patch, base: str) -> bool:
        """Apply a verified patch if `auto_apply` is on, and say whether it is applied."""
        git = self.workspace.git
        if not (self.settings.auto_apply and patch.verified):
            return False
        if commits.is_recorded(git, patch):  # by a run that died before it could say so
            return True
        try:
            if git.head() != base:
                raise commits.Conflict("the branch has moved since the check ran.")
            commits.apply(git, patch)
        except (commits.Conflict, GitError) as conflict:
            self.tell(f"Did not apply it: {conflict}")
            return False
        return True
