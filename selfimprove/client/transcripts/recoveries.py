"""Telling when a later call achieves what a failed one set out to do.

A wrong recovery becomes a wrong lesson, while a missed one only leaves a question for a person.
So the later call must have the same goal, not merely be the tool's next success.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from selfimprove.client import runtimes
from selfimprove.client.transcripts.findings import Call, Failure, Recovery
from selfimprove.core import complaints, limits, shell

_EDITORS = frozenset({"apply_patch", "edit", "multiedit", "notebookedit", "write"})
_READERS = frozenset({"glob", "grep", "ls", "read", "todowrite", "update_plan"})
# Programs that prepare for the real work or trim its output.
_ASIDES = frozenset({
    "awk", "cat", "cd", "cut", "echo", "export", "grep", "head", "jq", "ls", "printf", "pwd", "sed",
    "sleep", "sort", "source", "tail", "tee", "tr", "true", "uniq", "wc",
})  # fmt: skip
_ENQUIRIES = frozenset({"--dry-run", "--help", "--version"})
# Package managers word one request differently: `npm install x`, `pnpm add x`, `uv pip install x`.
_VERBS = frozenset({"add", "ci", "i", "install", "pip", "run", "sync"})
_SIMILAR = 0.6
# A command may need long work before it passes. Any other call is retried soon, or given up.
_RETRY_WINDOW = 10

_HIDES_EXIT_CODE = re.compile(r"[|;]")
_FAILURE_TEXT = re.compile(
    r"\berror(?: TS\d+|\[\w+\])?:|Error:|\b(?:ERROR|ERR!|FAIL|FAILED|fatal:|panic:|Traceback)(?!\w)"
    r"|\b[1-9]\d* (?:errors?|failed|failing)\b|command not found|No such file"
)


@dataclass(frozen=True)
class _Goal:
    """What one program in a command line was asked to do, leaving aside how."""

    program: str
    operands: frozenset[str]
    enquiry: bool

    def is_met_by(self, other: "_Goal", *, by_any_program: bool) -> bool:
        """Say whether another command sets out to do the same as this one."""
        if other.enquiry and not self.enquiry:
            return False
        mine, theirs = self.operands, other.operands
        if shell.are_rivals(self.program, other.program):
            return mine - _VERBS == theirs - _VERBS
        if other.program != self.program:
            stands_in = bool(mine) and other.program not in _ASIDES
            return by_any_program and mine == theirs and stands_in
        if not (mine and theirs):
            return mine == theirs
        return mine <= theirs or _are_similar(mine, theirs)

    def has_one_word_replaced_in(self, other: "_Goal", refused: set[str]) -> bool:
        """Tell whether the other differs only in a word that the program has refused.

        Two words must stay: after `npm run check`, `npm run build` is another job.
        """
        mine, theirs = self.operands, other.operands
        is_swap = len(mine - theirs) == len(theirs - mine) == 1 and len(mine & theirs) > 1
        is_same_job = other.program == self.program and not other.enquiry
        return is_same_job and is_swap and mine - theirs <= refused


@dataclass(eq=False)
class Watch:
    """A failure that is waiting for its recovery."""

    failure: Failure
    tick: int
    later: list[Call] = field(default_factory=list)

    def is_ended_by(self, call: Call, output: str) -> bool:
        """Tell whether this call, which succeeded with this output, is the recovery."""
        failed = self.failure.call
        # A call made before the failure was seen is no answer to it, nor is a replayed record.
        if call.tick <= self.tick or "" < call.time < failed.time:
            return False
        if call.place.origin.agent != failed.place.origin.agent:
            return False
        if not _runs_shell(failed):
            return call.tick - self.tick <= _RETRY_WINDOW and _has_same_target(failed, call)
        if not (_runs_shell(call) and self._has_same_goal(call.command)):
            return False
        return not (_HIDES_EXIT_CODE.search(call.command) and _FAILURE_TEXT.search(output))

    def recovered(self, call: Call, line: int) -> Failure:
        """Attach the recovery and its steps to the watched failure, and return that."""
        steps = [step for step in self.later if step.tick < call.tick]
        self.failure.recovery = Recovery(call, _most_relevant(steps), line)
        return self.failure

    @cached_property
    def _goal(self) -> _Goal | None:
        """Return what the failed command line mainly set out to do."""
        goals = _goals(self.failure.call.command)
        work = [goal for goal in goals if goal.program not in _ASIDES]
        looks = [goal for goal in goals if goal.program not in ("cd", "echo", "pwd")]
        return next(iter(work[-1:] or looks), None)

    @cached_property
    def _program_is_missing(self) -> bool:
        return self.failure.exit_code in (126, 127) or "command not found" in self.failure.output

    @cached_property
    def _refused_words(self) -> set[str]:
        """Return the words that the failure's output complains of as bad syntax."""
        found = complaints.find(self.failure.output)
        return {name for it in found if it.about is complaints.About.SYNTAX for name in it.names}

    def _has_same_goal(self, command: str) -> bool:
        if command == self.failure.call.command:
            return True
        goal, missing = self._goal, self._program_is_missing
        may_differ = goal and (missing or shell.has_rivals(goal.program))
        if not goal or not (may_differ or goal.program in command):  # spares parsing most commands
            return False
        return any(
            goal.is_met_by(other, by_any_program=missing)
            or goal.has_one_word_replaced_in(other, self._refused_words)
            for other in _goals(command)
        )


def _runs_shell(call: Call) -> bool:
    return runtimes.is_shell(call.place.origin.runtime, call.tool)


def _has_same_target(failed: Call, call: Call) -> bool:
    """Say whether a tool call aims at the same file or subject as the failed one."""
    if failed.tool.lower() in _EDITORS and failed.command:
        return call.tool.lower() in _EDITORS and call.command == failed.command
    if call.tool != failed.tool:
        return False
    if not failed.command:  # the arguments were the mistake
        return True
    if failed.tool.lower() == "read":
        return _last_part(call.command) == _last_part(failed.command)
    return _are_similar(_words(failed.command), _words(call.command))


@lru_cache(maxsize=8)  # every open watch asks about the same call
def _goals(command: str) -> list[_Goal]:
    """List what each program in a command line sets out to do."""
    _, _, script = command.partition("<<")
    return [
        _Goal(program, _operands(arguments, script), not _ENQUIRIES.isdisjoint(arguments))
        for program, *arguments in shell.invocations(command)
    ]


def _operands(arguments: list[str], script: str) -> frozenset[str]:
    """Return the arguments that survive a fix: no options, commit message or folders."""
    operands: set[str] = set()
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-") or (before in ("-am", "-m") and " " in argument):
            continue
        operands |= _words(argument) if " " in argument else {_last_part(argument)}
    return frozenset(operands) if operands else _words(script)


def _last_part(path: str) -> str:
    """Return a path's last component."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _are_similar(some: frozenset[str], others: frozenset[str]) -> bool:
    return len(some & others) >= _SIMILAR * len(some | others)


def _most_relevant(steps: list[Call]) -> list[Call]:
    """Keep the steps that changed something before those that looked, and late before early."""
    ranked = sorted(steps, key=lambda step: (step.tool.lower() not in _READERS, step.tick))
    return sorted(ranked[-limits.RECOVERY_STEPS :], key=lambda step: step.tick)
