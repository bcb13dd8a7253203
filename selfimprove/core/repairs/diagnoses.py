"""Advice that follows from the error and the failed call alone."""

import posixpath
import re
from typing import NamedTuple

from selfimprove.core import complaints
from selfimprove.core.complaints import About
from selfimprove.core.parts import Kind
from selfimprove.core.repairs.evidence import Call, Evidence, Repair, holds, is_quotable

_NOUN = re.compile(
    r"(?i)\b(argument|column|command|field|option|recipe|script|subcommand|table|target|task)\b"
)
_SYNTAX = (Kind.OPTION, Kind.SCRIPT, Kind.WORD, Kind.FRAGMENT)
_IGNORED = "The following paths are ignored by one of your .gitignore files"
_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z\d_]*)\}?")

# Errors that have one cause, which they do not state.
_CAUSES = [
    (re.compile(error), advice)
    for error, advice in {
        r"no matches found: ": "The shell here is zsh, which refuses a command when an unquoted "
        "`*`, `?` or `[` matches no file. Quote an argument that is not a file pattern, and use "
        "`find` for files that may not exist.",
        r"read-only variable: status": "The shell here is zsh, where `status` is read-only. "
        "Give the variable another name.",
        r"printf: -.?: invalid option": "`printf` takes a format that starts with `-` for an "
        "option. Write `printf -- '- …'`.",
        r"externally-managed-environment": "`pip` may not install into this machine's own Python. "
        "Use a virtual environment.",
        r"sed: 1: \".*\": (?:invalid command|undefined label|extra characters|command \w exp)": (
            "`sed` here is BSD's, whose `-i` needs an argument. Write `sed -i '' …`."
        ),
        r"the input device is not a TTY": "The agent's shell has no terminal. Run `docker` "
        "without `-t`, and `docker compose exec` with `-T`.",
    }.items()
]


class Rejection(NamedTuple):
    call: Call
    noun: str
    word: str
    place: str  # the command, with the option whose value the word is part of

    def __str__(self) -> str:
        if self.noun in ("column", "table"):
            return f"The database has no {self.noun} `{self.word}`."
        if any(" " in one and holds(one, self.word) for one in self.call.arguments):
            return f"A `{self.place}` query cannot use the {self.noun} `{self.word}`."
        return f"`{self.place}` has no {self.noun} `{self.word}`."


def find_rejection(evidence: Evidence) -> Rejection | None:
    """Return the word of the call that its program says it does not know."""
    is_syntax = any(one.about is About.SYNTAX for one in complaints.find(evidence.output))
    blamed = [one for one in evidence.mistakes if one.part.kind in _SYNTAX]
    if not (is_syntax and blamed):
        return None
    part = blamed[0].part
    before, _, after = evidence.kind.headline.lower().rpartition(part.text.lower())
    nearest = [*_NOUN.findall(before)[-1:], *_NOUN.findall(after), ""][0]
    noun = "option" if part.kind is Kind.OPTION else nearest
    suspects = [call for call in evidence.calls if any(holds(w, part.text) for w in call.words)]
    call = next((one for one in suspects if one == evidence.failed), next(iter(suspects), None))
    if not (call and noun and is_quotable(place := _place(call, part.text), part.text)):
        return None
    return Rejection(call, "subcommand" if noun == "command" else noun, part.text, place)


def rejected_word(evidence: Evidence) -> Repair | None:
    """Advise against the word that the program rejected, unless it later worked."""
    if not (rejection := find_rejection(evidence)):
        return None
    worked = evidence.counterpart(rejection.call)
    if worked and any(holds(argument, rejection.word) for argument in worked.arguments):
        return None  # it came to exist
    # Any other word may be a slip of the moment, or be added tomorrow.
    can_go = rejection.noun in ("option", "argument", "field")
    advice = f"{rejection} Leave it out." if can_go else str(rejection)
    return Repair(advice, is_seen=bool(worked), is_one_off=not can_go)


def escaped_negation(evidence: Evidence) -> Repair | None:
    """Advise on a `!=` that the agent's shell escaped."""
    if not any(one.part.kind is Kind.ESCAPE for one in evidence.mistakes):
        return None
    return Repair(
        "The agent's shell turns `!=` inside a quoted program into `\\!=`. Test with `==` and "
        "negate the result, or put the program in a file.",
        is_seen=bool(evidence.worked_command),
    )


def ignored_path(evidence: Evidence) -> Repair | None:
    """Advise on a path that `git add` refused as ignored."""
    listed = evidence.output.partition(_IGNORED)[2].splitlines()[1:2]
    if not (listed and (path := listed[0].strip()) and path in evidence.command):
        return None
    is_seen = bool(evidence.worked_command) and path not in evidence.worked_command
    folder, advice = posixpath.dirname(path), ""
    if folder and is_quotable(folder):
        advice = f"Git ignores files in `{folder}/` in this repo. Leave them out of `git add`."
    if is_quotable(path):
        exact = f"Git ignores `{path}` in this repo. Leave it out of `git add`."
        return Repair(exact, is_seen=is_seen, general=advice)
    return Repair(advice, is_seen=is_seen) if advice else None


def empty_variable(evidence: Evidence) -> Repair | None:
    """Advise on a variable that was empty, where a program asks for that one argument."""
    line, call = evidence.kind.headline, evidence.failed
    if not (call and line.lower().startswith("usage:") and line.count("<") == 1):
        return None
    given = [word for word in call.words if word != call.program and word not in call.prefix]
    operands = [word for word in given if not evidence.names(posixpath.basename(word))]
    if len(operands) != 1 or not (variable := _VARIABLE.fullmatch(operands[0])):
        return None
    if f"{variable[1]}=" in evidence.command or not is_quotable(call.action, variable[1]):
        return None
    return Repair(
        f"`${variable[1]}` is not set in the agent's shell, so `{call.action}` gets no argument. "
        "Pass the value itself.",
        is_seen=False,
    )


def known_cause(evidence: Evidence) -> Repair | None:
    """Return the fixed advice for an error line whose cause is known."""
    line = evidence.kind.headline
    advice = next((advice for error, advice in _CAUSES if error.search(line)), "")
    return Repair(advice, is_seen=bool(evidence.worked_command)) if advice else None


def missing_program(evidence: Evidence) -> Repair | None:
    """Advise on a program that the shell did not find, unless it ran in the recovery."""
    name, call = evidence.kind.subject, evidence.failed
    if not (call and call.program == name and evidence.kind.signature == "command not found"):
        return None
    if not is_quotable(name) or any(one.name == name for one in evidence.worked_calls):
        return None
    advice = (
        f"`{name}` is not on the PATH here. Check with `command -v {name}` before relying on it."
    )
    return Repair(advice, subject=name, is_seen=False, is_borne_out=False)


def _place(call: Call, word: str) -> str:
    """Name the subcommand, and any option, in which a word was given."""
    action = call.action.split()
    place = " ".join(action[: action.index(word)] if word in action[1:] else action)
    for option, value in zip(call.arguments, call.arguments[1:], strict=False):
        if option.startswith("--") and not word.startswith("-") and word in value.split(","):
            return f"{place} {option}"
    return place
