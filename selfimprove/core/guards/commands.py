"""Command patterns: a program, its subcommand, and further words in any order."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from selfimprove.core import shell
from selfimprove.core.guards import git, paths
from selfimprove.core.guards.fields import lines
from selfimprove.core.shell_syntax import Command, resolve

PACKAGE_MANAGERS = ("bun", "npm", "pnpm", "yarn")
# The options that take a value and may come before the subcommand. For any other program, the
# word after an option may be either.
_GLOBAL_OPTIONS = {
    "git": " ".join(git.GLOBAL_OPTIONS),
    "npm": "-C -w --prefix --workspace --registry --loglevel",
    "pnpm": "-C -F --dir --filter --reporter",
    "yarn": "--cwd",
}
# Their first operand is no subcommand.
_NO_SUBCOMMANDS = shell.UTILITIES | {"kill", "killall", "make", "pkill", "pytest", "rmdir"}
_LONG_WITH_ONE_DASH = frozenset({"ffmpeg", "find", "go", "java", "terraform", "xcodebuild"})
# Other spellings, by program and subcommand.
SYNONYMS = {
    "docker compose": {"-v": "--volumes"},
    "git add": {"-A": "--all", "-f": "--force"},
    "git clean": {"-f": "--force"},
    "git commit": {"-a": "--all", "-n": "--no-verify"},
    "git push": {"-d": "--delete", "-f": "--force", "-n": "--dry-run", "-u": "--set-upstream"},
    "rm": {"-f": "--force", "-r": "--recursive", "-R": "--recursive"},
}
_BUILT_IN = ("add", "ci", "install", "update")
SHORT_SUBCOMMANDS = {"i": "install", "t": "test"}


class Pattern(NamedTuple):
    program: str
    subcommand: str
    words: tuple[str, ...]


@lru_cache(maxsize=4096)
def parse(text: str) -> Pattern:
    """Read one line of a field. Raises ValueError for an open quote."""
    program, *words = shlex.split(text)
    if posixpath.basename(program) in PACKAGE_MANAGERS and words[1:] and words[0] == "run":
        return Pattern(program, "run", tuple(words[1:]))
    is_name = words and re.fullmatch(r"[A-Za-z][\w:*-]*", words[0])
    if is_name and program not in _NO_SUBCOMMANDS:
        return Pattern(program, words[0], tuple(words[1:]))
    return Pattern(program, "", tuple(words))


def matches(patterns: str, command: Command, branch: str = "", top: str = "") -> bool:
    """Tell whether a command, or a wrapper of it, is one of a field's.

    `branch` is checked out, and a pattern's paths may be from `top`.
    """
    return any(
        _fits(parse(pattern), words, command, branch, top)
        for words in _readings(command)
        for pattern in lines(patterns)
    )


def has_program(patterns: str, command: Command) -> bool:
    """Tell whether a command runs one of a field's programs, whatever its arguments."""
    programs = [parse(pattern).program for pattern in lines(patterns)]
    return any(_is_program(words[0], it) for words in _readings(command) for it in programs)


def has_any(alternatives: str, command: Command) -> bool:
    """Tell whether a command has all the words of one line, wrappers and variables included."""
    name = " ".join(git.subcommand(command)[:1])
    key = f"git {name}" if name else command.program
    present = _spellings([*command.variables, *command.words], key)
    if command.has_fallback:
        present.add("||")
    return any(_has_all(line.split(), present, key) for line in lines(alternatives))


def is_looked_up(program: str, command: Command) -> bool:
    """Tell whether the shell itself looks for a program on its PATH: `x`, but not `uv run x`.

    For a module, written `python3 -m x`, that program is its interpreter.
    """
    program = program.partition(" ")[0]
    if any(word.startswith("PATH=") for word in (*command.variables, *command.words)):
        return False
    for start in shell.layers(command.words):
        word = next(iter(command.words[start:]), "")
        if word == program or word not in ("env", "nice", "nohup", "time", "timeout", "xargs"):
            return word == program
    return False


def _readings(command: Command) -> Iterator[tuple[str, ...]]:
    """List the commands that one amounts to: `sudo python -m pip` is also `python` and `pip`."""
    for start in shell.layers(command.words):
        if words := command.words[start:]:
            yield words
    match command.python_run:
        case ["-m", *module]:
            yield tuple(module)
        case ["-c", code]:
            yield command.program, "-c", code
    match command.invocation:
        case ["command", name, *arguments] if not name.startswith("-"):
            yield (name, *arguments)
        case [_, *arguments] if command.program in shell.SHELLS:  # `bash deploy.sh`
            script = tuple(itertools.dropwhile(re.compile(r"-[eux]+").fullmatch, arguments))
            if script and not script[0].startswith("-"):
                yield script
        case [_, *arguments] if command.program in ("pnpm", "yarn") and "exec" in arguments[:-1]:
            yield tuple(arguments[arguments.index("exec") + 1 :])


def _fits(
    pattern: Pattern, words: tuple[str, ...], command: Command, branch: str, top: str
) -> bool:
    """Say whether a command's words fit one pattern."""
    if not _is_program(words[0], pattern.program):
        return False
    name = posixpath.basename(_without_suffix(words[0]))

    def has_words(arguments: Sequence[str], key: str) -> bool:
        """Say whether the arguments hold all of the pattern's further words."""
        from_top = _from_top(arguments, command, top)
        named = [it for it in pattern.words if "/" in it and any(_is(to, it) for to in from_top)]
        others = [it for it in pattern.words if it not in named]
        return _has_all(others, _spellings(arguments, key), key)

    if not pattern.subcommand:
        return has_words(words[1:], name)
    wanted = pattern.subcommand
    if name in PACKAGE_MANAGERS:
        wanted = SHORT_SUBCOMMANDS.get(wanted, wanted)
    for subcommand, others in _subcommands(name, words[1:]):
        if _is(subcommand, wanted):
            key = f"{name} {subcommand}"
            if key == "git push":
                others = git.push_words(others, branch)
            elif name == "git":
                others = git.without_message(subcommand, others)
            if has_words(others, key):
                return True
    return False


def _is_program(word: str, wanted: str) -> bool:
    """Say whether a word calls the wanted program, by its name or its path."""
    called = posixpath.normpath(word) if "/" in wanted else posixpath.basename(word)
    return any(_is(it, posixpath.normpath(wanted)) for it in (called, _without_suffix(called)))


def _without_suffix(program: str) -> str:
    """Drop Windows' ending, or the version in `npx prisma@5`."""
    return re.sub(r"(?<=\w)(?:\.exe|\.cmd|@[\w.^~-]+)$", "", program)


def _from_top(arguments: Sequence[str], command: Command, top: str) -> list[str]:
    """Write each argument as a path from the repo's top, both as a file and as a folder."""
    folder = git.folder(command)
    places = (resolve(folder, word) for word in arguments if top and word[:1] not in ("", "-"))
    names = (paths.relative(place, top) for place in places if place)
    return [spelling for name in names if name for spelling in (name, f"{name}/")]


def _subcommands(name: str, arguments: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """List what may be the subcommand, each with the other arguments."""
    takes_value = _GLOBAL_OPTIONS.get(name, "").split()
    before = ""
    for index, word in enumerate(arguments):
        may_be_value = before.startswith("-") and "=" not in before and not takes_value
        is_value, before = before in takes_value, word
        if is_value or word.startswith(("-", "+")):
            continue
        others = [*(arguments[:index] if name != "git" else ()), *arguments[index + 1 :]]
        yield word, others
        if name in PACKAGE_MANAGERS:
            yield SHORT_SUBCOMMANDS.get(word, word), others
            if word == "run":  # but `npm run install` is a script
                yield from (it for it in _subcommands(name, others) if it[0] not in _BUILT_IN)
            elif name != "npm" or word in ("start", "test"):  # the others run any script so
                yield "run", [word, *others]
        if not may_be_value:
            return


def _spellings(words: Sequence[str], key: str) -> set[str]:
    """Collect a command's words with their other spellings: `-rf` is also `-r` and `--force`."""
    found = set(words)
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith("-") and "=" in word:
            found.update(word.split("=", 1))
        elif before.startswith("--"):
            found.add(f"{before}={word}")
        found.update(_flags(word, key))
        if "," in word and " " not in word:  # a list, as in `--json title,body`
            found.update(word.rpartition("=")[2].split(","))
        if word.startswith("./") or word.endswith("/"):
            found.update([word.removeprefix("./"), posixpath.normpath(word)])
    return found


def _flags(word: str, key: str) -> list[str]:
    """Split a word such as `-rf` into its flags, each in its standard spelling."""
    is_cluster = re.fullmatch(r"-[A-Za-z]+", word) and key.split(" ")[0] not in _LONG_WITH_ONE_DASH
    flags = [f"-{letter}" for letter in word[1:]] if is_cluster else [word]
    return [SYNONYMS.get(key, {}).get(flag, flag) for flag in flags]


def _has_all(wanted: Sequence[str], present: set[str], key: str) -> bool:
    """Say whether every wanted word or flag is among those present."""

    def has(word: str) -> bool:
        spellings = {word, posixpath.normpath(word)} if word and word[0] != "-" else {word}
        return any(_is(it, spelling) for it in present for spelling in spellings)

    return all(has(word) or all(flag in present for flag in _flags(word, key)) for word in wanted)


def _is(word: str, glob: str) -> bool:
    """Say whether a word equals the glob, or matches it."""
    return word == glob or fnmatchcase(word, glob)
