"""Turn a suspect into a guard and its lesson: our own sentences, and words of the calls."""

import posixpath
import shlex

from selfimprove.client.learner.suspects import Suspect, is_outside
from selfimprove.core import parts
from selfimprove.core.guards import paths
from selfimprove.core.guards.fields import ELSEWHERE, Guard
from selfimprove.core.parts import Kind
from selfimprove.core.repairs import folders

_LESSONS = {
    Kind.PROGRAM: "There is no `{text}` command here.",
    Kind.MODULE: "The `{program}` on the PATH here has no module `{text}`.",
    Kind.OPTION: "`{owner}` does not accept `{text}` here.",
    Kind.WORD: "`{owner}` does not know `{text}` here.",
    Kind.SCRIPT: "`{owner} {text}` is not defined in {folder}.",
    Kind.FRAGMENT: "`{owner}` does not know `{text}` in a query here.",
    Kind.ARGUMENT: "The {owner} tool does not accept `{text}` here.",
    Kind.QUOTING: "The shell here rejects {special} unless it is quoted. Put it in single quotes.",
    Kind.ESCAPE: (
        "In a quoted argument to `{owner}`, `!=` arrives as `\\!=` here. "
        "Write the test without `!`, or pass the program in a file."
    ),
    Kind.PATH: "`{text}` does not exist.",
    Kind.DIRECTORY: "`{text}` is a folder, which the {owner} tool cannot read. List it instead.",
    Kind.IGNORED: "`git add` fails on `{text}`: Git ignores what is there. Leave it out.",
    Kind.SIZE: "`{text}` is too large to read whole. Search it, or read a range of lines.",
    Kind.FOLDER: "`{owner}` does not work in {folder}{lack}.",
}
_IMPORTS = ("*import {}*", "*import *, {}*", "*import *,{}*", "*from {}*")
_NEW_BRANCH = {"git checkout": ["-b", "-B"], "git switch": ["-c", "-C", "--create"]}
_SPECIAL = {
    "^==": "a word that starts with `==`",
    "=*": "an option's value that starts with `*`",
    "[": "an argument with `[`",
    "(": "an argument with `(`",
    "?": "an argument with `?`",
    ":*": "an argument with `:*`",
    "@*": "an argument with `@*`",
}


def lesson(suspect: Suspect) -> str:
    """Word a suspect's lesson, with what worked instead if that is known."""
    part = suspect.part
    if suspect.wrong_folder:
        name = posixpath.basename(part.text)
        return folders.REMINDER.format(wrong=suspect.wrong_folder, name=name)
    text = _LESSONS[part.kind].format(
        text=part.text,
        owner=" ".join(part.owner),
        program="".join(part.owner[:1]),
        folder=folder_in_words(part.folder),
        lack=f", which has no `{suspect.missing}`" if suspect.missing else "",
        special=_SPECIAL.get(part.text),
    )
    return f"{text} {suspect.instead}".strip()


def folder_in_words(folder: str) -> str:
    return "the repo's top folder" if folder == "." else f"`{folder}`"


def guard(suspect: Suspect) -> Guard:
    """Build the guard that matches a suspect's part."""
    kind, text, owner, folder = suspect.part
    elsewhere = "\n".join(ELSEWHERE)
    match kind:
        case Kind.PROGRAM:
            return Guard(command=text, unless_installed=text)
        case Kind.MODULE:
            words = [text] if owner[1] == "-m" else [it.format(text) for it in _IMPORTS]
            command = "\n".join(shlex.join([*owner, word]) for word in words)
            return Guard(command=command, unless_installed=f"{owner[0]} -m {text}")
        case Kind.OPTION | Kind.WORD:
            command = shlex.join(filter(None, [*owner, suspect.option, text]))
            return Guard(command=command, without="\n".join([*_other_uses(suspect), "||"]))
        case Kind.FRAGMENT | Kind.ESCAPE:
            return Guard(command=shlex.join([*owner, f"*{text}*"]), without="||")
        case Kind.SCRIPT | Kind.FOLDER:
            lacked = _pattern(posixpath.join(folder, suspect.missing)) if suspect.missing else ""
            return Guard(
                command=shlex.join(filter(None, [*owner, text])),
                folder="." if folder == "." else _pattern(folder),
                without=f"{elsewhere}\n||" if text else elsewhere,
                unless_exists=lacked,
            )
        case Kind.ARGUMENT:
            return Guard(tool=owner[0], arguments=text)
        case Kind.QUOTING:
            return Guard(unquoted=text)
    return _for_a_path(suspect, _pattern(text))


def _other_uses(suspect: Suspect) -> list[str]:
    """List the words with which a refused word means something else."""
    kind, _, owner, _ = suspect.part
    if kind is Kind.WORD:
        return _NEW_BRANCH.get(" ".join(owner), [])
    return [] if suspect.has_dashes or owner[0] == "git" else ["--"]


def _for_a_path(suspect: Suspect, pattern: str) -> Guard:
    """Build the guard for a suspect that is a path."""
    kind, _, owner, _ = suspect.part
    if kind is Kind.IGNORED:
        return Guard(command="git add", reads=pattern, without="--force")
    if kind is Kind.SIZE:
        return Guard(tool=owner[0], reads=pattern, without="\n".join(parts.RANGES))
    if kind is Kind.DIRECTORY:
        return Guard(tool=owner[0], reads=f"{pattern}\n!{pattern}/**")
    return Guard(command=suspect.program, reads=pattern, unless_exists=pattern)


def _pattern(path: str) -> str:
    """Turn a portable path into a guard's path pattern."""
    absolute = path if is_outside(path) else posixpath.normpath(f"/\0/{path}")
    return paths.literal(absolute, "/\0")
