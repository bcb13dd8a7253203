"""One cycle: introspect, choose an intent, run the agent, run the check, persist."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from random import Random

from selfimprove.client.api import Server
from selfimprove.client.capture import privacy
from selfimprove.client.config import short_hash
from selfimprove.client.errors import ClientError, Refused
from selfimprove.client.evolver import evidence, intents, prompt, proposal, reporting, worktree
from selfimprove.client.evolver.intents import Choice
from selfimprove.client.evolver.record import INTERRUPTED, Cycle, Record, Result
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.evolver.workspace import Run, Workspace
from selfimprove.client.git.process import GitError
from selfimprove.core import limits
from selfimprove.core.evolution import Brief, CheckRepair, Intent, Outcome
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.text import clean

_CANNOT_START = (126, 127)  # as a shell reports it
_STUCK = {
    CheckRepair.WAITING: (
        "The check fails, and its repair is waiting. Approve it, then run `selfimprove sync`."
    ),
    CheckRepair.SPENT: (
        "The check still fails, and has had its one repair. It is yours to mend: no change can be "
        "verified until it passes in a fresh worktree, which has only committed files."
    ),
}


class Idle(Exception):
    """Why no cycle starts now."""


class Paused(Idle):
    """Somebody has asked for that, and may change their mind at any time."""


@dataclass(frozen=True)
class Plan:
    base: str
    choice: Choice
    prompt: str
    symptom: str = ""  # a hash of how the check fails on the base, if it does
    check_output: str = ""


@dataclass(frozen=True)
class Evolver:
    server: Server
    workspace: Workspace
    settings: Settings
    dice: Random
    tell: Callable[[str], None]
    strategy: str | None = None
    report_command: str = ""
    review: Callable[[Result], bool] | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold the workspace as its one evolver, and clear away what a killed one left."""
        if not self.settings.agent:
            raise ClientError(
                "No agent is set up for this workspace. Run, for example:\n"
                '  selfimprove evolve setup --agent claude-code --check "make test"'
            )
        with self.workspace.locked():
            worktree.remove(self.workspace)
            yield

    def run(self, now: datetime, *, budget: int | None = None) -> Cycle:
        if earlier := self._deliver():
            self.tell(f"Recovered {reporting.describe(earlier)}")
        self._require_leave(budget)
        evidence.send(self.server, evidence.find(self.workspace, now, self.tell))
        plan = self._plan()
        cycle = self._begin(plan)
        try:
            self._keep(cycle, INTERRUPTED)  # what the next run reports, if this one is killed
            self._keep(cycle, self._reviewed(self._checked(plan, self._attempt(plan))))
        except (ClientError, OSError) as error:
            why = clean(f"The evolver could not go on: {error}", limits.TEXT_LENGTH)
            self._keep(cycle, INTERRUPTED.ending(Outcome.FAILED, why))
        except KeyboardInterrupt:
            with suppress(ClientError):
                self._deliver()
            raise
        return self._deliver() or cycle

    def preview(self, now: datetime) -> Plan:
        """Plan a cycle as if the check had passed, without running or writing anything."""
        brief = self._require_leave(budget=None)
        brief = evidence.as_if_sent(brief, evidence.find(self.workspace, now, self.tell))
        return self._plan_from(brief, self.workspace.git.head())

    def _require_leave(self, budget: int | None) -> Brief:
        """Refuse to start a cycle that an exclusion, a pause or the daily budget forbids."""
        rules = privacy.Rules()
        if rules.excludes(str(self.workspace.root)):
            raise ClientError(
                "This repo is excluded from capture, and a cycle sends its diff and its logs to "
                "the server. `selfimprove include` lifts that."
            )
        if rules.paused:
            raise Paused("Capture is paused on this machine. `selfimprove resume` ends that.")
        brief = evidence.ask(self.server, self.workspace.repo)
        if brief.paused:
            raise Paused("The evolver is paused. An owner can resume it on the Reviews page.")
        if budget is not None and brief.cycles_today >= budget:
            raise Idle(f"The daily budget of {budget} is spent.")
        return brief

    def _plan(self) -> Plan:
        """Run the check on HEAD, and plan to repair it if it fails, else plan from evidence."""
        base = self.workspace.git.head()
        with worktree.of(self.workspace, base) as tree:
            # A mistake in the settings must not use up a learning's one repair.
            if not self.workspace.can_run(self.settings.agent_command, tree.folder):
                raise _not_found("agent", "")
            before = self._check(tree, "as it is") if self.settings.check else None
        if before is None or not before.trouble:
            return self._plan_from(evidence.ask(self.server, self.workspace.repo), base)
        if before.code in _CANNOT_START:
            raise _not_found("check", before.output)
        output = before.output or f"The check {before.trouble}."
        symptom = short_hash(fingerprint("shell", self.settings.check, output).headline)
        brief = evidence.ask(self.server, self.workspace.repo, base, symptom)
        if brief.check_repair in _STUCK:
            raise Idle(_STUCK[brief.check_repair])
        text = prompt.write(intents.FAILING_CHECK, brief, self.settings, output)
        return Plan(base, intents.FAILING_CHECK, text, symptom, output)

    def _plan_from(self, brief: Brief, base: str) -> Plan:
        """Choose an intent from the evidence, and write the agent's prompt."""
        choice = intents.choose(brief, self.dice, self.strategy, self.settings.mutation)
        return Plan(base, choice, prompt.write(choice, brief, self.settings))

    def _begin(self, plan: Plan) -> Cycle:
        """Have the server start a cycle, or raise `Idle` if it will not."""
        check = clean(self.settings.check, limits.COMMAND_LENGTH)
        start = {
            "repo": self.workspace.repo,
            "base": plan.base,
            "symptom": plan.symptom,
            "intent": plan.choice.intent,
            "reason": plan.choice.reason,
            "learning": plan.choice.problem.learning if plan.choice.problem else None,
            "check": {"command": check, "output": plan.check_output} if plan.symptom else None,
        }
        try:
            return dict(self.server.post("/cycles", start))
        except Refused as error:
            if error.status == 409:  # paused just now, or another machine took this repair
                raise Idle(str(error)) from error
            raise

    def _attempt(self, plan: Plan) -> Result:
        """Run the agent in a fresh worktree, and collect what it made."""
        self.tell(f"Intent: {plan.choice.intent}. {plan.choice.reason} Running the agent…")
        with worktree.of(self.workspace, plan.base) as tree:
            (tree.folder / worktree.ANSWERS).mkdir(exist_ok=True)
            command, seconds = self.settings.agent_command, self.settings.agent_seconds
            agent = self.workspace.run(command, tree.folder, seconds, stdin=plan.prompt)
            result = Result(Outcome.PROPOSED, log=agent.output)
            if agent.trouble:
                return result.ending(Outcome.FAILED, f"The agent {agent.trouble}.")
            try:
                made = proposal.collect(tree, self.settings)
            except proposal.Unfit as unfit:
                return result.ending(Outcome.FAILED, clean(str(unfit), limits.TEXT_LENGTH))
        if plan.symptom and not made.patch:
            result = replace(result, check_output=plan.check_output)
            return result.ending(Outcome.FAILED, "The agent made no patch for the check.")
        if made.is_empty:
            is_repair = plan.choice.intent is Intent.REPAIR
            outcome = Outcome.FAILED if is_repair else Outcome.EMPTY
            return result.ending(outcome, "The agent changed nothing.")
        return replace(result, proposal=made)

    def _checked(self, plan: Plan, result: Result) -> Result:
        """Run the check on the agent's patch.

        In a new worktree, so that what passes is the patch and nothing else the agent left.
        """
        if not (result.proposal.patch and self.settings.check):
            return result
        with worktree.of(self.workspace, plan.base) as tree:
            try:
                tree.apply(result.proposal.patch)
            except GitError as error:
                return result.ending(Outcome.FAILED, f"The patch does not apply: {error}")
            after = self._check(tree, "with the patch")
        result = replace(result, check_output=after.output, verified=True)
        if after.trouble:
            return result.ending(Outcome.FAILED, f"With the patch, the check {after.trouble}.")
        return result

    def _check(self, tree: worktree.Worktree, state: str) -> Run:
        """Run the workspace's check command in a worktree."""
        self.tell(f"Running the check on {tree.base[:10]} {state}…")
        return self.workspace.run(self.settings.check, tree.folder, self.settings.check_seconds)

    def _reviewed(self, result: Result) -> Result:
        """Have the person review a proposal, if that is on, and decline it on a no."""
        if result.outcome is not Outcome.PROPOSED or not self.review or self.review(result):
            return result
        return result.ending(Outcome.DECLINED, result.proposal.summary)

    @property
    def _record(self) -> Record:
        return Record(self.server, self.workspace, self.settings, self.tell)

    def _keep(self, cycle: Cycle, result: Result) -> None:
        """Save a cycle's result on disk until the server has it."""
        self._record.keep(cycle["id"], result, notify=not self.report_command)

    def _deliver(self) -> Cycle | None:
        """Send the saved result to the server, and run the report command."""
        if (cycle := self._record.deliver()) and self.report_command:
            reporting.send(self.report_command, cycle, self.workspace, self.tell)
        return cycle


def _not_found(command: str, output: str) -> ClientError:
    """Build the error for an agent or check command that cannot start."""
    advice = (
        f"The {command} command cannot start. It runs in a fresh worktree, which has only "
        f"committed files. Install it, or change it with `selfimprove evolve setup --{command}`."
    )
    return ClientError(f"{advice}\n{output}".strip())
