"""The words that a call must hold for a guard to match it, for `prefilter`."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from selfimprove.core.guards import commands, prefilter
from selfimprove.core.guards.fields import TURN_END, Guard, lines
from selfimprove.core.guards.prefilter import Trigger

_WILDCARD = re.compile(r"\\.|\[.*]|[*?]")


def before_call(guard: Guard) -> list[Trigger]:
    """List triggers of which one fires for every call that the guard matches."""
    if guard.when == TURN_END:
        return []
    if guard.command:
        return for_commands(guard.command)
    if guard.staged:
        return for_commands("git commit")
    if guard.unquoted:
        return [[[prefilter.RAW_LINE, it.removeprefix("^")]] for it in lines(guard.unquoted)]
    if guard.message or guard.writes:
        view = prefilter.TEXT if guard.message else prefilter.WRITTEN
        texts = [it.replace("*", " ") for it in lines(guard.message or guard.writes)]
        return [[[view, it] for it in prefilter.words(text).split() or [" "]] for text in texts]
    if guard.edits or guard.reads:
        view = prefilter.EDITED if guard.edits else prefilter.PLACE
        patterns = [it for it in lines(guard.edits or guard.reads) if not it.startswith("!")]
        # A call may name a path outside the repo from `~`, and so without its first folders.
        named = [posixpath.basename(it) if it.startswith("//") else it for it in patterns]
        return [_needles(view, it) or [[view, " "]] for it in named]
    names = [_WILDCARD.sub(" ", it.removeprefix("mcp__")) for it in lines(guard.tool)]
    return [[[prefilter.TOOL, it] for it in prefilter.words(name).split()] for name in names]


def for_commands(patterns: str) -> list[Trigger]:
    """List the triggers for a field of command patterns."""
    return [it for line in lines(patterns) for it in _for_command(commands.parse(line))]


def _for_command(pattern: commands.Pattern) -> Iterator[Trigger]:
    """Leave out each word that a command can match without spelling it."""
    program, subcommand, others = pattern
    implied = {it for synonyms in commands.SYNONYMS.values() for it in synonyms.values()}
    spelled = [it for it in others if it not in implied and not re.fullmatch(r"-[A-Za-z]+", it)]
    if fnmatchcase("push", subcommand):
        spelled = []
    spellings = {subcommand}
    if any(fnmatchcase(it, posixpath.basename(program)) for it in commands.PACKAGE_MANAGERS):
        for short, long in commands.SHORT_SUBCOMMANDS.items():
            if subcommand == short or fnmatchcase(long, subcommand):
                spellings |= {short, long}
        if fnmatchcase("run", subcommand):
            spellings = {""}
    for spelling in sorted(spellings):
        yield [
            needle
            for word in [*spelled, spelling, program]
            for needle in _needles(prefilter.PLACE if "/" in word else prefilter.LINE, word)
        ]


def _needles(view: str, glob: str) -> Trigger:
    """Make a needle of each word, with a space on each side that no wildcard touches."""
    marked = prefilter.words(_WILDCARD.sub("\0", glob))
    pieces = [piece for word in marked.split() for piece in f" {word} ".split("\0")]
    return [[view, piece] for piece in pieces if piece.strip()]
