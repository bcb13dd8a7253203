"""A failed command line, its error and what followed, read for comparing them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from selfimprove.core import refusals, safety, shell
from selfimprove.core.fingerprint import Fingerprint, culprit, fingerprint
from selfimprove.core.guards import calls as guard_calls
from selfimprove.core.mistakes import Mistake, blame

# Comparing is quadratic, and a longer script has no one change to learn from.
_MOST_CALLS = 24
MOST_WORDS = 200
_PLAIN_WORDS = re.compile(r"[\w@$%+=:,./*~ -]{1,80}")
_ONE_OFF = re.compile(
    r"~|(?:^|[ =])/(?:home|Users|root|tmp|var|private|mnt|workspaces?)\b|REDACTED"
    r"|\b(?=[a-f]*\d)[\da-f]{7,}\b|\d{4}-?\d\d-?\d\d"
)
_LOOKS = frozenset(
    """[ awk cat command cut date df diff du echo env false file find grep head jq less ls printenv
    printf ps pwd rg sed sleep sort stat tail test tr tree true type uname uniq wc whereis which
    whoami""".split()  # noqa: SIM905
)
_LOOKING_WORDS = frozenset(["--help", "--version", "diff", "list", "log", "show", "status", "view"])
_READING_TOOLS = frozenset(["glob", "grep", "ls", "read", "todowrite", "toolsearch", "update_plan"])


class Repair(NamedTuple):
    advice: str
    subject: str = ""  # the one missing module or command that it is about
    is_seen: bool = True  # a call that followed it worked
    is_borne_out: bool = True  # by the error. If not, it takes two sessions to say it at all
    is_one_off: bool = False  # it names a path or the like, which may never come up again
    general: str = ""  # what to say when failures that differ were all mended this way


@dataclass(frozen=True)
class Call:
    """One simple command of a command line."""

    prefix: tuple[str, ...]  # variables and wrappers, such as `uv run`
    program: str  # as typed
    arguments: tuple[str, ...]

    @property
    def name(self) -> str:
        return shell.program_name(self.program)

    @property
    def action(self) -> str:
        """The program with its subcommands, such as `gh pr view`."""
        subcommands = culprit.subcommands([self.name, *self.arguments])[1:]
        return " ".join([self.program.rpartition("/")[2], *subcommands])

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.prefix, self.program, *self.arguments)

    @property
    def only_looks(self) -> bool:
        """Say whether the call only reads, and changes nothing."""
        return self.name in _LOOKS or not _LOOKING_WORDS.isdisjoint(self.arguments[:2])


@dataclass
class Evidence:
    tool: str
    command: str
    output: str
    recovery: Mapping[str, Any] | None = None  # as an event holds it

    @cached_property
    def kind(self) -> Fingerprint:
        """Return the failure's fingerprint."""
        return fingerprint(self.tool, self.command, self.output)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """List the parts of the command that its output blames."""
        return blame(guard_calls.shell(self.command, "/"), self.output)

    @cached_property
    def calls(self) -> list[Call]:
        return read(self.command)

    @property
    def names_its_tool(self) -> bool:
        """Say whether the tool is named as the program that ran.

        Over the API, a program's name may stand for the shell that ran it.
        """
        return any(call.name == self.tool for call in self.calls)

    @cached_property
    def worked_command(self) -> str:
        """Return the command that worked, or "" if the failure was hidden rather than mended."""
        command = str(self.recovery["command"]) if self.recovery else ""
        return "" if command.count("||") > self.command.count("||") else command

    @cached_property
    def worked_calls(self) -> list[Call]:
        return read(self.worked_command)

    @cached_property
    def failed(self) -> Call | None:
        """The call that the error is about."""
        suspects = [call for call in self.calls if call.name == self.kind.subject]
        suspects = suspects or [call for call in self.calls if call.name == self.kind.program]
        named = [call for call in suspects if any(map(self.names, call.arguments))]
        return next(iter(named or suspects or self.calls[-1:]), None)

    @cached_property
    def worked(self) -> Call | None:
        """Return the call that worked in place of the failed one, if there is one."""
        return self.counterpart(self.failed) if self.failed else None

    def counterpart(self, failed: Call) -> Call | None:
        """Return the call that did what this one set out to do."""
        same = [call for call in self.worked_calls if call.name == failed.name]
        alike = [call for call in self.worked_calls if call.arguments[:1] == failed.arguments[:1]]
        rivals = [call for call in self.worked_calls if shell.are_rivals(call.name, failed.name)]
        return max(same or rivals or alike, key=lambda call: _likeness(failed, call), default=None)

    @cached_property
    def steps(self) -> list[Call]:
        """The commands that changed something between the failure and the call that worked."""
        lines = [step["command"] for step in self._steps if _runs_commands(step["tool"])]
        earlier = self.worked_calls[: self.worked_calls.index(self.worked)] if self.worked else []
        again = {self.failed.action} if self.failed else set()
        return [
            call
            for call in [*(call for line in lines for call in read(line)), *earlier]
            if not (call.only_looks or call in self.calls or call.action in again)
        ]

    @property
    def has_edits(self) -> bool:
        """Say whether a step of the recovery used a tool that may have changed files."""
        tools = (step["tool"] for step in self._steps)
        return any(not (_runs_commands(tool) or tool.lower() in _READING_TOOLS) for tool in tools)

    @cached_property
    def danger(self) -> str:
        """The lines that got past the failure by switching a check off or destroying something."""
        if not self.recovery or refusals.is_refusal(self.output):
            return ""
        had = safety.dangers(self.command)
        lines = [step["command"] for step in self._steps if _runs_commands(step["tool"])]
        lines = lines if self.worked == self.failed else []  # else they only ran in between
        lines.append(self.recovery["command"])
        return "\n".join(line for line in lines if safety.dangers(line) - had)

    def names(self, word: str) -> bool:
        """Tell whether the error line holds this word."""
        return holds(self.kind.headline, word)

    @property
    def _steps(self) -> Sequence[Mapping[str, str]]:
        return self.recovery["steps"] if self.recovery else []


def read(line: str) -> list[Call]:
    """Split a command line into its calls, each with its wrappers, program and arguments."""
    calls = []
    for segment in shell.segments(line)[:_MOST_CALLS]:
        start = shell.layers(segment)[-1]
        if segment[start + 1 : start + 2] == ["-m"] and segment[start + 2 :]:
            start += 2 * (shell.program_name(segment[start]) == "python")
        if words := segment[start : start + MOST_WORDS]:
            calls.append(Call(tuple(segment[:start]), words[0], tuple(words[1:])))
    return calls


def holds(text: str, word: str) -> bool:
    """Tell whether the word stands in the text by itself, and not as part of a longer one."""
    return bool(word) and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))


def is_quotable(*texts: str) -> bool:
    """Tell whether these are short plain words that will mean the same in another session."""
    return all(_PLAIN_WORDS.fullmatch(text) and not _ONE_OFF.search(text) for text in texts)


def _likeness(old: Call, new: Call) -> float:
    """Rate from 0 to 1 how alike two calls' arguments are."""
    return SequenceMatcher(None, old.arguments, new.arguments).ratio()


def _runs_commands(tool: str) -> bool:
    return not tool or shell.is_shell(tool)
