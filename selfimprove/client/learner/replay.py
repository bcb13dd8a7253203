"""Play a history back in time order, learning guards and applying them as the hooks would.

A call is checked against what had ended before its agent chose it. Nothing is stored, and no file
is looked at: a path or program counts as missing until a call in the history may have made it.
"""

import gc
import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.learner import learner, mentions
from selfimprove.client.learner.backtest import has_failed
from selfimprove.client.learner.learner import Learner, Observation
from selfimprove.client.transcripts import sites
from selfimprove.client.transcripts.steps import Compaction, Message, Step, ToolCall
from selfimprove.core import limits
from selfimprove.core.fingerprint import fingerprint
from selfimprove.core.guards import matching, paths, policy, tools
from selfimprove.core.guards.calls import Call
from selfimprove.core.guards.files import Edit
from selfimprove.core.guards.policy import LiveGuard
from selfimprove.core.guards.world import Facts
from selfimprove.core.parts import Part
from selfimprove.core.text import clean

_DRIVE = re.compile(r"^([A-Za-z]):[\\/]")
_LONGEST_TURN = 120  # seconds; after a longer gap, the agent was waiting for its person


class Stop(NamedTuple):
    call_id: str
    guard: str  # its key
    lesson: str
    session: str
    failed: bool | None  # what the call went on to do, or None if it never ended


@dataclass
class Group:
    """Failures of one kind in one repo."""

    title: str
    is_refusal: bool  # the runtime's own, before any hook
    is_churn: bool
    count: int = 0
    sessions: set[str] = field(default_factory=set)


@dataclass
class Report:
    tool_calls: int = 0
    sessions: set[str] = field(default_factory=set)
    groups: dict[tuple[str, str], Group] = field(default_factory=dict)
    lost_seconds: float = 0.0  # from choosing a repeat to choosing the next call
    stops: list[Stop] = field(default_factory=list)
    guards: dict[str, str] = field(default_factory=dict)  # the lessons that are live at the end

    @property
    def failures(self) -> int:
        return sum(group.count for group in self.groups.values())

    @property
    def repeats(self) -> int:
        """Count the failures that were not the first of their kind."""
        return self.failures - len(self.groups)

    @property
    def refusals(self) -> int:
        """Count the repeats that no hook could stop."""
        return sum(group.count - 1 for group in self.groups.values() if group.is_refusal)

    def stops_by_guard(self) -> list[tuple[str, int]]:
        """List each guard's last lesson with its stops of failing calls, the most first."""
        lessons = {stop.guard: stop.lesson for stop in self.stops} | self.guards
        stopped = Counter(stop.guard for stop in self.stops if stop.failed)
        return [(lessons[key], number) for key, number in stopped.most_common()]


def run(steps: Iterable[Step]) -> Report:
    """Replay a history's steps, and return the report."""
    playback = _Playback()
    gc.disable()  # what it keeps has no cycles, and looking for them takes a third of the time
    try:
        for step in steps:
            playback.play(step)
    finally:
        gc.enable()
    return playback.finish()


def _from_windows(step: ToolCall) -> ToolCall:
    """Write the paths of a call that was made on Windows as its Git Bash does."""
    origin, arguments = step.origin, step.arguments
    if not _DRIVE.match(origin.cwd):
        return step

    def convert(path: str) -> str:
        return _DRIVE.sub(lambda it: f"/{it[1].lower()}/", path).replace("\\", "/")

    if isinstance(arguments, dict):
        named = {it: arguments[it] for it in tools.PATH if isinstance(arguments.get(it), str)}
        arguments = arguments | {name: convert(path) for name, path in named.items()}
    origin = replace(origin, cwd=convert(origin.cwd), first_cwd=convert(origin.first_cwd))
    return replace(step, origin=origin, arguments=arguments)


class _Successes:
    """Keeps the calls whole, and takes apart only those that a question is about."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str, str]] = set()
        self._calls: list[tuple[Call, str]] = []  # each with its repo's top
        self._texts: list[str] = []
        self._searched: dict[Part, int] = {}  # how many of the calls are known not to have it

    def add(self, call: Call, top: str) -> None:
        """Remember a call that worked, once."""
        ranged = "" if call.line else " ".join(call.arguments)
        if (key := (mentions.text_of(call), top, f"{call.tool} {ranged}")) not in self._seen:
            self._seen.add(key)
            if edits := tuple(Edit(edit.path) for edit in call.tool_edits):  # without their text
                call = Call(call.tool, call.cwd, tool_edits=edits)
            self._calls.append((call, top))
            self._texts.append(key[0])

    def have(self, part: Part, needle: str) -> bool:
        """Say whether any call that worked so far had this part."""
        start = self._searched.get(part, 0)
        for index in (at for at, text in enumerate(self._texts[start:], start) if needle in text):
            if learner.proves(*self._calls[index], part):
                self._searched[part] = index
                return True
        self._searched[part] = len(self._calls)
        return False


class _Repo:
    def __init__(self, name: str) -> None:
        self.learner = Learner(name, _Successes())
        self._needles: dict[str, str] = {}  # of the live guards, by key
        self._guards: dict[str, LiveGuard] = {}  # those that a call has come near
        self._changes = 0

    def matched(self, call: Call, top: str) -> list[LiveGuard]:
        """List the guards learned so far that match the call."""
        if self._changes != self.learner.changes:
            self._changes, self._guards = self.learner.changes, {}
            self._needles = {
                key: it.needle for key, it in self.learner.suspects.items() if it.is_live
            }
        text = mentions.text_of(call)
        if call.tool_edits or not any(map(text.__contains__, self._needles.values())):
            return []
        keys = [key for key, needle in self._needles.items() if needle in text]
        keys = [
            key for key in keys if mentions.may_have(call, top, self.learner.suspects[key].part)
        ]
        for key in set(keys) - self._guards.keys():
            self._guards[key] = LiveGuard.from_dict(self.learner.describe(key))
        near = [self._guards[key] for key in keys]
        return [live for live in near if matching.matches(live.guard, call, _Place(top))]


class _Place(Facts):
    def top(self, path: str) -> str | None:
        """Return the repo's top, or None for a path in a folder beside it.

        Leave a guard out of a neighbouring folder, which is most likely another repo.
        """
        parent = self.root.rpartition("/")[0]
        is_beside = parent and paths.relative(path, parent)
        return None if is_beside and not paths.relative(path, self.root) else self.root


class _Playback:
    def __init__(self) -> None:
        self._report = Report()
        self._locate = sites.Recorded()
        self._repos: dict[str, _Repo] = {}
        self._sessions: defaultdict[str, policy.Session] = defaultdict(policy.Session)
        self._running: list[tuple[float, int, _Repo, Observation]] = []
        self._order = count()
        self._repeated_at: dict[tuple[str, str], float] = {}  # by context, until its next call

    def play(self, step: Step) -> None:
        """Replay one step, after learning from the calls that had ended by then."""
        self._learn_until(step.time)
        if isinstance(step, ToolCall):
            self._play_call(step)
        elif isinstance(step, Compaction):
            self._sessions[step.origin.session].empty(step.context)
        elif isinstance(step, Message):
            self._repeated_at.pop((step.origin.session, ""), None)

    def finish(self) -> Report:
        """Learn from the remaining calls, and return the report with the proven guards."""
        self._learn_until(float("inf"))
        for repo in self._repos.values():
            self._report.guards |= {
                it["key"]: it["lesson"]
                for it in repo.learner.guards()
                if repo.learner.suspects[it["key"]].is_proven
            }
        return self._report

    def _learn_until(self, time: float) -> None:
        """Show the learners every call that ended before this time."""
        while self._running and self._running[0][0] < time:
            *_, repo, seen = heapq.heappop(self._running)
            repo.learner.observe(seen)

    def _play_call(self, step: ToolCall) -> None:
        """Check a past call against the guards learned so far, and count it."""
        site = self._locate(step := _from_windows(step))
        if site.repo not in self._repos:
            self._repos[site.repo] = _Repo(site.repo)
        repo, seen = self._repos[site.repo], Observation.of(step, site.top)
        if not step.is_invalid and (matched := repo.matched(seen.call, site.top)):
            session = self._sessions[seen.session]
            decision = session.decide(matched, step.context, chosen_at=step.time, now=step.time)
            if decision.refusing:
                self._stop(step, seen.call, decision.refusing)
        if step.ended:
            heapq.heappush(self._running, (step.ended, next(self._order), repo, seen))
        self._count(step, site.repo)

    def _stop(self, step: ToolCall, call: Call, guards: list[LiveGuard]) -> None:
        """Record that guards would have stopped a call, and whether it really failed."""
        has_ended = step.verdict.outcome in (Outcome.SUCCESS, Outcome.BENIGN, Outcome.FAILURE)
        lesson = " ".join(live.lesson for live in guards)
        failed = has_failed(step, call) if has_ended else None
        self._report.stops.append(
            Stop(step.id, guards[0].name, lesson, step.origin.session, failed)
        )

    def _count(self, step: ToolCall, repo: str) -> None:
        """Add a call to the report's counts of calls, failures and lost time."""
        report, context = self._report, (step.origin.session, step.context)
        report.tool_calls += 1
        report.sessions.add(step.origin.session)
        if self._repeated_at.get(context, step.time) < step.time:
            report.lost_seconds += min(step.time - self._repeated_at.pop(context), _LONGEST_TURN)
        if step.verdict.outcome is not Outcome.FAILURE:
            return
        output = step.verdict.output[-limits.HELD_LENGTH :]
        found = fingerprint(step.tool, step.command, output)
        if group := report.groups.get((repo, found.key)):
            self._repeated_at[context] = step.time
        else:
            title = clean(found.title, limits.COMMAND_LENGTH)
            group = report.groups[repo, found.key] = Group(title, step.is_invalid, found.churn)
        group.count += 1
        group.sessions.add(step.origin.session)
