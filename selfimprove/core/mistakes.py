"""Tell which part of a call an error blames.

`parts` takes a call apart, `complaints` reads the error, and a mistake is a part that a complaint
names. So a mistake holds only words of the call, never of its output.
"""

import posixpath
import re
from typing import NamedTuple

from selfimprove.core import complaints, parts, shell
from selfimprove.core.complaints import About, Complaint
from selfimprove.core.guards import files
from selfimprove.core.guards.calls import Call
from selfimprove.core.parts import Kind, Owned, Part
from selfimprove.core.shell_syntax import Command


class Mistake(NamedTuple):
    part: Part
    command: Command | None  # the one in the line that has the part; None for another tool
    # Whether one such error shows that it will fail again. A missing value or file may yet come.
    is_certain: bool = True
    missing: str = ""  # the file that the folder lacks, such as `package.json`
    is_signed: bool = False  # the complaint starts with the name of a program in the line


_COMPILERS = ("cargo", "deno", "dotnet", "go", "swift")  # their `run` starts the project's program
# The complaints that failing tests print are their program's, whatever words the call has.
_FAILED_TESTS = re.compile(r"(?m)^(?:--- FAIL|FAILED |test result: FAILED)|\b\d+ fail(?:ed|ing)\b")


def blame(call: Call, output: str) -> list[Mistake]:
    """List the parts of a call that its output complains of."""
    found: dict[Part, Mistake] = {}
    owned: Owned = []
    for complaint in complaints.find(output):
        owned = owned or parts.by_command(call)
        signed = [it for it in owned if it[0] and _signs(it[0], complaint)]
        is_about_words = complaint.about in (About.SYNTAX, About.VALUE)
        if is_about_words and not signed and _FAILED_TESTS.search(output):
            continue
        is_the_shells = complaint.about in (About.PROGRAM, About.PATTERN)
        if mistake := _blamed(complaint, owned if is_the_shells else signed or owned, call, output):
            found.setdefault(mistake.part, mistake._replace(is_signed=bool(signed)))
    return list(found.values())


def can_hide(call: Call) -> bool:
    """Tell whether a call may exit with 0 although one of its commands failed."""
    return any(mark in call.line for mark in "|;\n")


def is_hidden(mistake: Mistake, call: Call) -> bool:
    """Tell whether a complaint in a call that exited with 0 is a failure that the line hid."""
    return is_evident(mistake) and mistake.command not in (None, *call.commands[-1:])


def is_evident(mistake: Mistake) -> bool:
    """Tell whether a complaint shows a failure with no exit code to bear it out.

    A command that searches for an option's name prints lines that complain of it.
    """
    if mistake.command is None:
        return False
    is_a_tool = mistake.command.program in shell.UTILITIES
    if is_a_tool and mistake.part.kind in (Kind.OPTION, Kind.WORD, Kind.PATH):
        return mistake.is_signed and mistake.part.kind is not Kind.WORD
    return mistake.is_certain or mistake.part.kind is Kind.PATH


def hidden(call: Call, output: str) -> list[Mistake]:
    """List the mistakes in a call that exited with 0, because a pipe or a later command did."""
    return [it for it in blame(call, output) if is_hidden(it, call)] if can_hide(call) else []


def _signs(command: Command, complaint: Complaint) -> bool:
    """Say whether the complaint is signed with this command's name."""
    return complaint.signer in map(posixpath.basename, parts.owner_of(command)[:3])


_BLAMES = {
    About.PROGRAM: (Kind.PROGRAM,),
    About.SYNTAX: (Kind.OPTION, Kind.WORD, Kind.SCRIPT, Kind.FRAGMENT, Kind.ARGUMENT),
    About.VALUE: (Kind.WORD, Kind.SCRIPT, Kind.FRAGMENT, Kind.ARGUMENT),
    About.MODULE: (Kind.MODULE,),
    About.PATH: (Kind.PATH, Kind.PROGRAM),
    About.DIRECTORY: (Kind.DIRECTORY,),
    About.IGNORED: (Kind.IGNORED,),
    About.PROJECT: (Kind.FOLDER,),
    About.PATTERN: (Kind.QUOTING,),
    About.ESCAPE: (Kind.ESCAPE,),
    About.SIZE: (Kind.SIZE,),
}
_RUNS_PROGRAMS = ("env", "nohup", "timeout", "xargs")  # these say "no such file" of a program


def _blamed(complaint: Complaint, owned: Owned, call: Call, output: str) -> Mistake | None:
    """Find the first part that a complaint names. One that names none needs a single suspect."""
    kinds = _BLAMES[complaint.about]
    suspects = [(part, it) for it, found in owned for part in found if part.kind in kinds]
    if complaint.about is About.PROJECT:
        principals = shell.principals([[part.owner[0]] for part, _ in suspects])
        working = [it for it in suspects if [it[0].owner[0]] in principals]
        if "git" in complaint.names:
            working = [it for it in suspects if it[0].owner[0] == "git"][:1]
        is_one = len({(part.owner[0], part.folder) for part, _ in working}) == 1
        missing = {"git": ".git"}.get(name := next(iter(complaint.names), ""), name)
        return Mistake(*working[0], missing=missing) if is_one else None
    if complaint.about is About.ESCAPE or (call.tool_reads and complaint.about is not About.VALUE):
        is_certain = complaint.about is not About.PATH
        return Mistake(*suspects[0], is_certain) if suspects and not call.tool_edits else None
    for name in () if call.tool_edits else complaint.names:
        if named := [it for it in suspects if _is_named(it[0], name, complaint, it[1])]:
            return _choose(named, complaint, output)
    return None


def _choose(
    named: list[tuple[Part, Command | None]], complaint: Complaint, output: str
) -> Mistake | None:
    """Choose among the commands that have a blamed word: the one that the output speaks of."""
    if named[0][0].kind in parts.IN_WORDS:
        owners = {parts.owner_of(command) for _, command in named if command}
        if len(owners) > 1:
            owners = {owner for owner in owners if " ".join(owner) in output}
        if len(owners) != 1:
            return None
        named = [it for it in named if it[1] and parts.owner_of(it[1]) in owners]
    part, command = named[0]
    is_an_operand = (
        part.kind is Kind.WORD and command and not parts.option_before(part.text, command)
    )
    if is_an_operand and part.owner[0] in shell.UTILITIES:  # a file, as these have no subcommands
        return None
    return Mistake(part, command, _is_certain(part, complaint))


def _is_named(part: Part, name: str, complaint: Complaint, command: Command | None) -> bool:
    """Say whether a name in a complaint refers to this part."""
    match part.kind:
        case Kind.PROGRAM:
            return part.text == name and (
                complaint.about is About.PROGRAM or complaint.signer in _RUNS_PROGRAMS
            )
        case Kind.OPTION if name == "-":  # BSD's tools read `--long` as the option `-`
            return part.text.startswith("--")
        case Kind.OPTION:
            return part.text.lstrip("-") == name.partition("=")[0].lstrip("-")
        case Kind.PATH | Kind.IGNORED:
            folder = command and command.folder
            is_typed = bool(folder) and files.absolute(folder or "", name) == part.text
            in_home = part.text.startswith("~/") and name.endswith(part.text[1:])
            return is_typed or in_home
        case Kind.QUOTING if "(" in name and not re.search(r"[\w/]\(|\(\w", name):
            return part.text == "("  # the shell could not even read the word
        case Kind.QUOTING:
            return part.text == _special_in(name)
        case Kind.ARGUMENT:
            return name == part.text.rpartition("=")[2]
        case Kind.MODULE:
            return name == part.text.partition(".")[0] or name == part.text
    return name == part.text


def _special_in(word: str) -> str:
    """Find the character that the shell took for its own. A `*` in a path is meant as a pattern."""
    if word.startswith("="):  # zsh names the word without its first `=`
        return "^=="
    return next((it for it in parts.SPECIAL if it in word and ("*" in it or "*" not in word)), "")


def _is_certain(part: Part, complaint: Complaint) -> bool:
    """Say whether the complaint leaves no doubt that the part itself is wrong."""
    if part.kind in (Kind.PATH, Kind.FRAGMENT) or complaint.about is About.VALUE:
        return False
    # A project's own script gains options as it is written, and is given wrong ones as a test.
    if part.owner[1:2] == ("run",) and part.owner[0] in _COMPILERS:
        return False
    return not any("/" in word or "." in word for word in part.owner)
