"""Take a call apart into what an error could blame, and what its success shows to work."""

import itertools
import posixpath
import re
from collections.abc import Container, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from selfimprove.core import shell
from selfimprove.core.guards import commands, files, git, paths
from selfimprove.core.guards.calls import Call
from selfimprove.core.guards.fields import ELSEWHERE
from selfimprove.core.shell_syntax import Command


class Kind(StrEnum):
    PROGRAM = "program"
    MODULE = "module"  # one that an interpreter was told to run or to import
    OPTION = "option"
    WORD = "word"  # a subcommand, a field or a value
    SCRIPT = "script"  # a task that the project in a folder defines
    FRAGMENT = "fragment"  # a name inside a query
    ARGUMENT = "argument"  # a tool's, as `name` or `name=value`
    QUOTING = "quoting"  # a character that the shell takes for its own
    ESCAPE = "escape"  # a `!` that reaches the program as `\!`
    PATH = "path"
    DIRECTORY = "directory"
    IGNORED = "ignored"
    SIZE = "size"  # a file read whole
    FOLDER = "folder"  # where the command ran


class Part(NamedTuple):
    kind: Kind
    text: str  # a path is absolute
    owner: tuple[str, ...] = ()  # the program with its subcommands, or the tool
    folder: str = ""  # where the command ran, if that decides whether it works


Owned = list[tuple[Command | None, list[Part]]]


RANGES = ("limit", "offset", "pages", "view_range")  # a reading tool's arguments for a part
_TASK_RUNNERS = frozenset({
    "bun", "composer", "gradle", "gradlew", "grunt", "gulp", "just", "make", "mise", "npm", "pnpm",
    "rake", "task", "yarn",
})  # fmt: skip
_INTERPRETER = re.compile(r"(?:python|node|ruby|perl|php|bash|sh|zsh|tsx)[\d.]*")
_NAME = re.compile(r"[A-Za-z][\w.:+@/-]{0,79}")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
_IMPORT = re.compile(r"(?m)(?:^|;)\s*(?:from (\w+)|import ([\w, ]+))")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{5,}")
_SETS_THE_SCENE = ("source", ".", "eval", "export", "nvm", "conda", "pyenv")
IN_WORDS = (Kind.OPTION, Kind.WORD, Kind.SCRIPT, Kind.FRAGMENT, Kind.ESCAPE)
_CONTAINERS = ("docker", "docker-compose", "kubectl", "nerdctl", "oc", "podman")
_ASKED_AFTER = (Kind.PROGRAM, Kind.MODULE, Kind.PATH)  # as in `cat x || echo none`
# What a shell makes its own in an unquoted word. `^` is the word's start.
SPECIAL = ("^==", "=*", "[", "(", "?", ":*", "@*")


def proven(call: Call, known: Container[Part] = ()) -> Iterator[Part]:
    """List the parts that a call's success shows to work, with the folders above its paths.

    The `known` parts, which it has listed for earlier calls, are left out.
    """
    for part in _needed(call, with_words=True):
        if part in known:
            continue
        if part.kind is Kind.PATH:
            above = (Part(Kind.PATH, path) for path in _with_parents(part.text))
            yield from itertools.takewhile(lambda it: it not in known, above)
        else:
            yield part


def proves(call: Call, part: Part) -> bool:
    """Tell whether a part is among those that `proven` lists, without listing them all."""
    found = _needed(call, with_words=part.kind in IN_WORDS)
    if part.kind is Kind.PATH:
        return any(it.kind is Kind.PATH and paths.relative(it.text, part.text) for it in found)
    return part in found


def _needed(call: Call, *, with_words: bool) -> Iterator[Part]:
    """List a call's parts, except those whose failure its line provides for."""
    for command, found in by_command(call, with_words=with_words):
        spared: tuple[Kind, ...] = _ASKED_AFTER if command and command.may_fail else ()
        spared += IN_WORDS if command and command.has_fallback else ()
        yield from (part for part in found if part.kind not in spared)


def owner_of(command: Command) -> tuple[str, ...]:
    """Name what a command runs: `gh pr view`, `git show`, `python3 -m pytest`, `node cli.js`."""
    if not (words := command.invocation):
        return ()
    name = command.program
    if name == "git":
        return ("git", *git.subcommand(command)[:1])
    if name in shell.UTILITIES:
        return (name,)
    if _INTERPRETER.fullmatch(name):
        is_module = words[1:2] == ("-m",)
        is_script = words[1:] and not words[1].startswith("-")
        return (name, *words[1 : 3 if is_module else 2 if is_script else 1])
    owner = [name]
    for word in words[1:3]:
        if not _SUBCOMMAND.fullmatch(word):
            break
        owner.append(word)
    return tuple(owner)


def by_command(call: Call, *, with_words: bool = True) -> Owned:
    """List each command of a call with the parts of it that an error could blame."""
    owned: Owned = []
    is_plain = True  # nothing has changed where the shell finds programs
    for command in call.commands:
        looked_up = _looked_up(command) if is_plain else ()
        words = _argument_parts(command) if with_words else ()
        owned.append((command, [*looked_up, *_command_parts(command), *words]))
        is_plain &= command.words[0] not in _SETS_THE_SCENE
    return owned or [(None, list(_tool_parts(call)))]


def _tool_parts(call: Call) -> Iterator[Part]:
    """Yield the paths and arguments of a tool call that an error could blame."""
    if call.line or call.tool_edits:
        yield from (Part(Kind.PATH, edit.path) for edit in call.tool_edits)
        return
    owner = (call.tool,)
    for path in call.tool_reads:
        yield Part(Kind.PATH, path)
        yield Part(Kind.DIRECTORY, path, owner)
        if not any(call.arguments.get(name) is not None for name in RANGES):
            yield Part(Kind.SIZE, path, owner)
    if not call.tool_reads:
        for name, value in call.arguments.items():
            yield Part(Kind.ARGUMENT, str(name), owner)
            if isinstance(value, str) and _NAME.fullmatch(value):
                yield Part(Kind.ARGUMENT, f"{name}={value}", owner)


def _command_parts(command: Command) -> Iterator[Part]:
    """Yield the parts of a command, such as paths and quoting, that an error could blame."""
    owner = owner_of(command)
    if not owner:
        return
    bare = "".join([f"\0^{word}" for word in command.bare if "$" not in word])
    yield from (Part(Kind.QUOTING, text) for text in SPECIAL if text in bare)
    if not _runs_elsewhere(command):
        yield from (Part(Kind.PATH, path) for path in files.named_by(command) if "*" not in path)
    if folder := _own_folder(command):
        yield Part(Kind.FOLDER, "", owner[:2], folder)
    if owner == ("git", "add") and not commands.has_any("--force", command):
        for path in files.named_by(command):
            yield from (Part(Kind.IGNORED, it, owner) for it in _with_parents(path))


def _runs_elsewhere(command: Command) -> bool:
    """Tell whether a command's words are for another machine or a container, with its own files."""
    is_contained = command.program in _CONTAINERS and {"exec", "run"} & set(command.invocation)
    return bool(is_contained) or command.program in ("adb", "ssh", "wsl")


def option_before(word: str, command: Command) -> str:
    """Give the option whose value a word, or a list with that word, may be."""
    for before, value in itertools.pairwise(command.invocation):
        option, is_joined, joined = value.partition("=")
        if is_joined and option.startswith("-") and word in joined.split(","):
            return option
        if word in value.split(","):
            return before if re.fullmatch(r"--?[A-Za-z][\w-]*", before) else ""
    return ""


def _own_folder(command: Command) -> str:
    """Give the folder whose project a command works on, or "" if an option names another."""
    is_elsewhere = any(word.partition("=")[0] in ELSEWHERE for word in command.invocation)
    return "" if is_elsewhere else command.folder or ""


def _argument_parts(command: Command) -> Iterator[Part]:
    """Yield the options and words of a command that an error could blame."""
    owner, folder = owner_of(command), _own_folder(command)
    for index, word in enumerate(command.invocation[1:], 1):
        if word.startswith("-") and "--" in command.invocation[:index]:  # another program's option
            yield from _word_parts(word, (*owner, "--"), folder)
            continue
        # What comes before a subcommand owns it, and each shorter name owns what follows too.
        is_early = word in owner[1:] and index <= len(owner) + (2 if owner[0] == "git" else 0)
        full = owner[: owner.index(word, 1)] if is_early else owner
        yield from _owned_word_parts(word, full, folder)


@lru_cache(maxsize=4096)  # most words come again and again
def _owned_word_parts(word: str, owner: tuple[str, ...], folder: str) -> tuple[Part, ...]:
    owners = (owner[:length] for length in range(len(owner), 0, -1))
    return tuple(part for it in owners for part in _word_parts(word, it, folder))


def _looked_up(command: Command) -> Iterator[Part]:
    """List the programs that the shell finds on its PATH, and the modules that those load."""
    for start in shell.layers(command.words):
        name = next(iter(command.words[start:]), "")
        if _NAME.fullmatch(name) and "/" not in name and commands.is_looked_up(name, command):
            yield Part(Kind.PROGRAM, name)
            match command.python_run if name == command.program else ():
                case ["-m", module, *_]:
                    yield Part(Kind.MODULE, module, (name, "-m"))
                case ["-c", code, *_]:
                    for source, names in _IMPORT.findall(code):
                        for module in re.findall(r"(?:^|,) *(\w+)", source or names):
                            yield Part(Kind.MODULE, module, (name, "-c"))


def _word_parts(word: str, owner: tuple[str, ...], folder: str) -> Iterator[Part]:
    """Yield the parts of one argument that an error could blame."""
    if re.search(r"\s", word):
        if "!=" in word:
            yield Part(Kind.ESCAPE, "!=", owner[:1])
        if _takes_queries(owner):
            yield from (Part(Kind.FRAGMENT, it, owner) for it in set(_IDENTIFIER.findall(word)))
        return
    if re.match(r"--?[A-Za-z]", word):
        option, _, word = word.partition("=")
        yield Part(Kind.OPTION, option, owner)
        if re.fullmatch(r"-[A-Za-z]{2,5}", option):
            yield from (Part(Kind.OPTION, f"-{letter}", owner) for letter in option[1:])
    for item in filter(_NAME.fullmatch, word.split(",")):
        if owner[0] not in _TASK_RUNNERS:
            yield Part(Kind.WORD, item, owner)
        elif folder:
            yield Part(Kind.SCRIPT, item, owner, folder)


def _takes_queries(owner: tuple[str, ...]) -> bool:
    """Tell whether a command's longer arguments are queries, rather than prose or programs."""
    return owner[:2] == ("gh", "api") or bool(re.search("sql|duckdb", owner[0]))


def _with_parents(path: str) -> Iterator[str]:
    """Yield a path, then each folder above it."""
    while path != (parent := posixpath.dirname(path)):
        yield path
        path = parent
