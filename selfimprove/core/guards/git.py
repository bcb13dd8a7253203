"""What a git command does: where it runs, what it pushes, checks out and commits."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from selfimprove.core.shell_syntax import Command, resolve

if TYPE_CHECKING:
    from selfimprove.core.guards.world import Changes

GLOBAL_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_RESTORES = frozenset({"--", "-p", "--ours", "--patch", "--theirs"})  # files, on the same branch
_WITH_MESSAGE = ("commit", "merge", "stash", "tag")
_MESSAGE_FLAG = re.compile(r"(?s)(?:(-[a-zA-Z]*?)m|--message=?)(.*)")
_REQUEST_TEXT = ("-b", "-d", "-t", "--body", "--description", "--subject", "--title")


def subcommand(command: Command) -> tuple[str, ...]:
    """Give a git command's words from its subcommand on, and none for another program."""
    words = command.invocation[1:] if command.program == "git" else ()
    index = 0
    while index < len(words) and words[index].startswith("-"):
        index += 2 if words[index] in GLOBAL_OPTIONS else 1
    return words[index:]


def folder(command: Command) -> str | None:
    """Give the folder that a command works in, which `git -C` moves."""
    place = command.folder
    if own := subcommand(command):
        options = command.invocation[: -len(own)]
        for option, value in itertools.pairwise(options):
            place = resolve(place, value) if option == "-C" else place
    return place


def push_words(arguments: Sequence[str], branch: str) -> list[str]:
    """Spell a push out as its options, its remote and the branches that it writes to."""
    options = [word for word in arguments if word.startswith("-")]
    remote, *refspecs = _operands(arguments, ("-o", "--push-option")) or ["origin"]
    words = [*options, remote]
    for refspec in refspecs or ([] if "--tags" in options else ["HEAD"]):
        if refspec.startswith(("+", ":")):
            words.append("--force" if refspec[0] == "+" else "--delete")
        target = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        is_current = target in ("HEAD", "@") or re.search("--show-current|--abbrev-ref", target)
        words += [branch, "HEAD"] if is_current else [target]
    if "--all" in options or "--mirror" in options:
        words += ["main", "master"]
    return words


def switched_to(command: Command, exists: Callable[[str], bool]) -> str | None:
    """Give the branch that a command checks out, "" if it cannot be told, or None if it stays."""
    name, *arguments = subcommand(command) or [""]
    if command.program in ("gh", "glab") and command.invocation[2:3] == ("checkout",):
        return ""
    if name == "branch" and arguments[:1] in (["-m"], ["-M"]) and len(arguments) == 2:
        return arguments[1]
    if name not in ("checkout", "switch") or _RESTORES.intersection(arguments):
        return None
    for option, value in itertools.pairwise([*arguments, ""]):
        if created := re.fullmatch(r"(?:-q?[bBcC]|--create=?|--orphan=?)(.*)", option):
            return created[1] or value
    if "-" in arguments or "--detach" in arguments:
        return ""
    targets = _operands(arguments, ())
    if len(targets) != 1:
        return None
    path = resolve(folder(command), targets[0])
    is_a_file = re.search(r"(?<!\d)\.[a-z]*$|/$", targets[0]) or (path and exists(path))
    return None if name == "checkout" and is_a_file else targets[0]


def without_message(name: str, arguments: Sequence[str]) -> list[str]:
    """Return a git subcommand's arguments without the text of its message."""
    return _split_message(arguments)[0] if name in _WITH_MESSAGE else list(arguments)


def message(command: Command, before: Sequence[Command]) -> str:
    """Give the message of a commit or a pull request, or "" for any other command."""
    name, *arguments = subcommand(command) or [""]
    words = command.invocation
    if name in ("commit", "merge", "tag"):
        texts = _split_message(arguments)[1] + _values(words, ("--trailer",))
    elif command.program in ("gh", "glab") and words[1:2] in (("pr",), ("mr",)):
        texts = _values(words, _REQUEST_TEXT)
    else:
        return ""
    for file in _values(words, ("-F", "--file", "--body-file")):
        sources = before[-1:] if file == "-" else [it for it in before if file in it.outputs]
        texts += [it.stdin or " ".join(it.invocation[1:]) for it in sources]
    return "\n".join([*texts, command.stdin])


def committed(command: Command, before: Sequence[Command], changes: "Changes") -> set[str]:
    """List the files that a commit will hold, with those that its line stages first."""
    staged = set(changes.staged)
    for earlier in before:
        name, *arguments = subcommand(earlier) or [""]
        if name == "add":
            only_tracked = {"-u", "--update"} & set(arguments)
            pool = [*changes.modified, *(() if only_tracked else changes.untracked)]
            staged |= _chosen(earlier, _operands(arguments, ()), pool)
            if {"-f", "--force"} & set(arguments):  # git does not list what it ignores
                staged.update(_paths(earlier, _operands(arguments, ())))
        elif name == "reset" or (name in ("restore", "rm") and _unstages(arguments)):
            names = [word for word in _operands(arguments, ()) if not word.startswith("HEAD")]
            staged -= _chosen(earlier, names, staged)
        elif name == "commit":
            staged.clear()
    arguments = _split_message(subcommand(command)[1:])[0]
    if any(re.fullmatch(r"--all|-[a-z]*a[a-z]*", word) for word in arguments):
        return staged | set(changes.modified)
    with_values = ("-C", "-c", "-F", "--author", "--date", "--file", "--fixup", "--trailer")
    names = _operands(arguments, with_values)
    return _chosen(command, names, [*staged, *changes.modified]) if names else staged


def _unstages(arguments: Sequence[str]) -> bool:
    """Say whether the arguments have `--staged` or `--cached`."""
    return bool({"--staged", "-S", "--cached"} & set(arguments))


def _chosen(command: Command, names: list[str], pool: Iterable[str]) -> set[str]:
    """Pick the files that a command's paths select. With no path, that is all."""
    wanted = _paths(command, names)
    return {
        path
        for path in pool
        if not names
        or any(f"{path}/".startswith(f"{it}/") or fnmatchcase(path, it) for it in wanted)
    }


def _paths(command: Command, names: list[str]) -> list[str]:
    """Make these paths absolute from the folder that the git command works in."""
    return [path for name in names if (path := resolve(folder(command), name))]


def _split_message(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split arguments into the others and the texts of message options."""
    others, texts = [], []
    words = iter(arguments)
    for word in words:
        if flag := _MESSAGE_FLAG.fullmatch(word):
            others.append(f"{flag[1] or '-'}m")
            texts.append(flag[2] or next(words, ""))
        else:
            others.append(word)
    return others, texts


def _values(words: Sequence[str], options: Sequence[str]) -> list[str]:
    """List the values given to these options, as `-x v` or `-x=v`."""
    apart = [value for option, value in itertools.pairwise(words) if option in options]
    return apart + [it.partition("=")[2] for it in words if it.partition("=")[0] in options]


def _operands(arguments: Sequence[str], with_values: Sequence[str]) -> list[str]:
    """List the arguments that are neither options nor their values."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if word[:1] != "-" and before not in with_values]
