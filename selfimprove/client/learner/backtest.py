"""Test guards on a person's history: which of its calls would each have stopped?"""

import platform
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.config import short_hash
from selfimprove.client.transcripts import sites
from selfimprove.client.transcripts.steps import Message, Step, ToolCall
from selfimprove.core import limits, mistakes
from selfimprove.core.guards import calls, git, matching
from selfimprove.core.guards.fields import Guard
from selfimprove.core.guards.world import Changes, Facts
from selfimprove.core.text import clean

Name = TypeVar("Name")

_EXAMPLE_LENGTH = 160


class Example(NamedTuple):
    """A call that a guard matched. It is redacted, and stays on this machine."""

    call_id: str
    session: str
    time: float
    tool: str
    command: str
    failed: bool


@dataclass
class Result:
    calls: int = 0  # all that were made where the guard holds, and came to an end
    all_good: int = 0  # those of them that did not fail
    failures: int = 0  # those that the guard matched
    good: int = 0  # for a rule, its breaches
    examples: list[Example] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        """Return the test's counts, which are all that may leave the machine."""
        return {"calls": self.calls, "failures": self.failures, "good": self.good}

    def report(self) -> dict[str, object]:
        """Give the counts as the server takes them, under a name for this machine."""
        return {**self.counts(), "machine": short_hash(platform.node())}

    def sentence(self, *, is_rule: bool = False) -> str:
        """Say in a sentence what the guard would have stopped."""
        if not self.calls:
            return "There are no past calls to test it on."
        if is_rule:
            breaches = _count(self.failures + self.good, "past breach", "past breaches")
            return f"Would have stopped {breaches} in {_count(self.calls, 'call', 'calls')}."
        failures = _count(self.failures, "failure", "failures")
        good = _count(self.all_good, "good call", "good calls")
        return f"Would have stopped {failures} and {self.good or 'none'} of {good}."

    def add(self, step: ToolCall, *, failed: bool) -> None:
        """Count a call that the guard matches, and keep it as an example if there is room."""
        self.failures += failed
        self.good += not failed
        if (self.failures if failed else self.good) <= limits.GUARD_EXAMPLES:
            command = " ".join(clean(step.command, _EXAMPLE_LENGTH).split())
            self.examples.append(
                Example(step.id, step.origin.session, step.time, step.tool, command, failed)
            )


def run(
    guards: Mapping[Name, Guard],
    steps: Iterable[Step],
    repo: str = "",
    *,
    scopes: Mapping[Name, Collection[str]] | None = None,
    locate: Callable[[ToolCall], sites.Site] = sites.on_this_machine,
) -> dict[Name, Result]:
    """Count each guard's matches in one pass.

    A guard holds in its `scopes`, else in `repo`, else everywhere. One that is checked at the end
    of a turn counts the turns that ended with something owed.
    """
    wanted = {name: (scopes or {}).get(name) or ([repo] if repo else []) for name in guards}
    trial = _Trial(guards, wanted, locate)
    for step in steps:
        if isinstance(step, Message):
            trial.end_turn(step.origin.session)
        elif isinstance(step, ToolCall) and step.verdict.outcome in _ENDED:
            trial.check(step)
    for session in trial.sessions:
        trial.end_turn(session)
    return trial.results


def has_failed(step: ToolCall, call: calls.Call) -> bool:
    """Tell whether a call failed, even if a pipe or a later command hid its exit code."""
    verdict = step.verdict
    return verdict.outcome is Outcome.FAILURE or bool(mistakes.hidden(call, verdict.output))


_ENDED = (Outcome.SUCCESS, Outcome.BENIGN, Outcome.FAILURE)


@dataclass
class _Session:
    facts: Facts = field(default_factory=Facts)
    last_edit: ToolCall | None = None  # in the turn that is under way

    def move_past(self, step: ToolCall, call: calls.Call) -> None:
        """Take the files that the session edited since its last commit for the uncommitted ones."""
        self.facts.succeeded(call)
        if call.edits:
            self.last_edit = step
        modified = {*self.facts.uncommitted.modified, *(edit.path for edit in call.edits)}
        if any(git.subcommand(command)[:1] == ("commit",) for command in call.commands):
            modified.clear()
        self.facts.uncommitted = Changes(modified=modified)


class _Trial(Generic[Name]):
    def __init__(
        self,
        guards: Mapping[Name, Guard],
        scopes: Mapping[Name, Collection[str]],
        locate: Callable[[ToolCall], sites.Site],
    ) -> None:
        self.results = {name: Result() for name in guards}
        self.sessions: dict[str, _Session] = {}
        self._guards, self._scopes, self._locate = guards, scopes, locate
        self._follows = any(it.unless_ran or it.companion or it.staged for it in guards.values())

    def check(self, step: ToolCall) -> None:
        """Try each guard against one past call."""
        if not (names := self._holding(site := self._locate(step))):
            return
        session = self.sessions.setdefault(step.origin.session, _Session())
        session.facts.root, session.facts.checked_out = site.top, step.branch
        call = calls.read(step.tool, step.arguments, step.origin.cwd)
        failed = has_failed(step, call)
        for name in names:
            result = self.results[name]
            result.calls += 1
            result.all_good += not failed
            if matching.matches(self._guards[name], call, session.facts):
                result.add(step, failed=failed)
        if self._follows and not failed:
            session.move_past(step, call)

    def end_turn(self, session_id: str) -> None:
        """Count the guards that a session's edits leave owed at the end of its turn."""
        if (session := self.sessions.get(session_id)) and (last := session.last_edit):
            session.last_edit = None
            for name in self._holding(self._locate(last)):
                if matching.is_owed(self._guards[name], session.facts):
                    self.results[name].add(last, failed=False)

    def _holding(self, site: sites.Site) -> list[Name]:
        """List the guards that hold in this repo."""
        return [name for name, scope in self._scopes.items() if not scope or site.repo in scope]


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
