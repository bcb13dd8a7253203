"""Find what worked instead: a later call that is the failed one but for the part at fault.

What merely ran between a failure and a success is not its fix, so each test here is a strict one.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from selfimprove.client.learner import templates
from selfimprove.client.learner.suspects import Suspect, is_outside
from selfimprove.core import parts
from selfimprove.core.guards import files, paths
from selfimprove.core.guards.calls import Call
from selfimprove.core.guards.fields import ELSEWHERE
from selfimprove.core.parts import Kind
from selfimprove.core.shell_syntax import Command

_MOST_WORDS = 6  # a longer change is another command, and says more about the task than the fix
_ALIKE = 0.6
_SAME_START = 4  # characters, for two names in one folder
_SAME = 1_000


class Fix(NamedTuple):
    template: str
    words: Sequence[str] = ()  # of the call that worked
    likeness: int = _SAME  # a closer one replaces it

    @property
    def sentence(self) -> str:
        return self.template.format(" ".join(self.words))


def find(suspect: Suspect, failed: Sequence[str], call: Call, top: str) -> Iterator[Fix]:
    """Yield the ways in which a call that worked stands in for the command that `failed`."""
    kind, text, owner, _ = suspect.part
    if kind is Kind.PATH:
        read = [*call.tool_reads, *(it for each in call.commands for it in _used(suspect, each))]
        yield from _other_paths(text, [paths.relative(path, top) or path for path in read])
    elif kind is Kind.SIZE:
        is_same = text in [paths.relative(path, top) or path for path in call.tool_reads]
        if is_same and type(lines := call.arguments.get("limit")) is int:
            yield Fix("A `limit` of {} worked.", [str(lines)])
    elif kind is Kind.ARGUMENT:
        name, has_value, old = text.partition("=")
        value = call.arguments.get(name)
        if has_value and call.tool == owner[0] and isinstance(value, str) and value != old:
            yield Fix("`{}` worked instead.", [f"{name}={value}"])
    else:
        for index, command in enumerate(call.commands):
            if kind in (Kind.PROGRAM, Kind.MODULE):
                yield from _other_starts(suspect, failed, command, call.commands[:index])
            else:
                yield from _other_folders(suspect, command, top)
                yield from _other_words(suspect, failed, command)


def _used(suspect: Suspect, command: Command) -> list[str]:
    """List the paths that a command uses, for comparing with a suspect's."""
    is_same = posixpath.basename(suspect.program) == command.program
    return files.named_by(command) if is_same else files.read_by(command)


def _other_paths(missing: str, found: list[str]) -> Iterator[Fix]:
    """Yield the paths that worked and may stand in for the missing one."""
    folder, name = posixpath.split(missing)
    for path in found:
        other_folder, other = posixpath.split(path)
        if "*" in path or is_outside(path) != is_outside(missing):
            continue
        if other == name:
            shared = set(folder.split("/")) & set(other_folder.split("/"))
            yield Fix("`{}` worked instead.", [path], _SAME_START + len(shared))
        elif other_folder == folder:
            start = len(posixpath.commonprefix([name, other]))
            # Another number makes it the next in a series, which the missing one may yet join.
            if start >= _SAME_START and re.findall(r"\d+", name) == re.findall(r"\d+", other):
                yield Fix("`{}` worked instead.", [path], start)


def _other_starts(
    suspect: Suspect, failed: Sequence[str], command: Command, before: Sequence[Command]
) -> Iterator[Fix]:
    """Find another way to start the same program: `python3`, `uv run python`, `python -m pip`."""
    _, name, owner, _ = suspect.part
    words = command.words
    start = len(words) - len(command.invocation)
    if owner[1:] == ("-c",):
        name = command.program if "-c" in words and name in " ".join(words) else ""
    end = start + (3 if words[start + 1 : start + 2] == ("-m",) and command.program != name else 1)
    if name and owner[1:] == ("-m",) and words[start + 1 : start + 3] == ("-m", name):
        end = start + 3
    last = posixpath.basename("".join(words[end - 1 : end]))
    if name and name in (last, last.rstrip("0123456789."), last.removeprefix("g")):
        scene = [it.words for it in before if it.words[0] in ("source", ".")][-1:]
        yield Fix("`{}` worked instead.", [*(w for it in scene for w in (*it, "&&")), *words[:end]])
    elif words[0] == f"g{name}" or (failed[1:] and list(words[1:]) == list(failed[1:])):
        yield Fix("`{}` worked instead.", words[:1], _SAME - 1)
    elif len(words) > 1 and list(words) in (list(failed[1:]), list(failed[2:])):
        yield Fix("The command worked without it.", (), _SAME - 2)


def _other_folders(suspect: Suspect, command: Command, top: str) -> Iterator[Fix]:
    """Yield a fix if the same command worked in another folder."""
    _, text, owner, folder = suspect.part
    wanted = tuple(filter(None, [*owner, text]))
    if not folder or not set(wanted) <= {command.program, *command.invocation}:
        return
    words = command.invocation
    for index, word in enumerate(words):
        if word in ELSEWHERE:
            yield Fix("It worked with `{}`.", words[index : index + 2])
            return
    if (other := paths.relative(command.folder or "", top)) and other != folder:
        yield Fix(
            f"It worked in {templates.folder_in_words('.' if other == '.' else '{}')}.", [other]
        )


def _other_words(suspect: Suspect, failed: Sequence[str], command: Command) -> Iterator[Fix]:
    """Yield a fix if the command worked with the blamed word replaced or left out."""
    kind, text, owner, _ = suspect.part
    if kind not in (Kind.OPTION, Kind.WORD, Kind.SCRIPT) or command.program != owner[0]:
        return
    old, new = _items(failed), _items(command.words)
    other, owner = parts.owner_of(command), tuple(word for word in owner if word != "--")
    if other[: len(owner)] != owner:
        if kind is Kind.WORD and suspect.is_certain and text in " ".join(new):
            yield Fix("It worked through `{}`.", other, _SAME - 1)
        return
    at = next((index for index, word in enumerate(old) if _holds(word, text)), None)
    if at and "--" in new and "--" not in old and old[at] in new[new.index("--") :]:
        yield Fix("It worked after `--`.")
    if at is None or any(_holds(word, text) for word in new):
        return
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        if start <= at < end and last - first <= _MOST_WORDS:
            put = [word for word in new[first:last] if word not in old]
            # With nothing else in common, only a like name makes it the same command.
            has_more = len(old) - (end - start) > len(owner) and matcher.ratio() >= _ALIKE
            is_like = bool(put) and SequenceMatcher(None, text, put[0]).ratio() >= _ALIKE
            is_in_kind = all(
                bool(re.match(r"--?\w", it)) == (kind is Kind.OPTION) for it in put[:1]
            )
            is_swap = (end - start, len(put)) == (1, 1) or kind is Kind.OPTION
            if put and is_in_kind and (is_like or (has_more and is_swap)):
                yield Fix("`{}` worked in its place.", [shlex.quote(word) for word in put])
            elif not put and kind is not Kind.SCRIPT and matcher.ratio() >= _ALIKE:
                yield Fix("The same command worked without it.")


def _items(words: Sequence[str]) -> list[str]:
    """Split the words that are comma-separated lists into their items."""
    return [item for word in words for item in ([word] if " " in word else word.split(","))]


def _holds(word: str, text: str) -> bool:
    """Tell whether a word is this one, with or without a value, or among short options."""
    is_short = len(text) == len("-x") and text[0] == "-" and word[:1] == "-" and word[1:].isalpha()
    return text in word.split("=", 1) or (is_short and text[1] in word)
