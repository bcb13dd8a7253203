"""Put a failure's key together from who failed and how."""

import hashlib
import re
from dataclasses import dataclass

from selfimprove.core import limits, refusals, shell
from selfimprove.core.fingerprint import causes, culprit, envelope, kinds, lines, masking
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import ErrorType

# Raise this with any change that gives some failure another key.
VERSION: int = 2

_HEADLINE_LENGTH = 200
# Any program might print "not found". A message this long is, in practice, one program's own.
_DISTINCTIVE_WORDS = 5

# The runtimes' own tools state the error first and may then quote a file, which can say anything.
_BUILT_IN_TOOLS = frozenset({
    "apply_patch", "askuserquestion", "edit", "exitplanmode", "find", "glob", "grep", "killshell",
    "ls", "multiedit", "notebookedit", "read", "skill", "taskstop", "todowrite", "write",
})  # fmt: skip
_REFUSED_CALL = re.compile(
    r"InputValidationError|No such tool|Validation failed for tool|Tool \S+ not found"
    r"|Agent type \S+ not found|MCP error -32602|No task found"
    r"|Blocked: |unsupported call:|write_stdin failed:|apply_patch verification failed"
)
_MISSING_PATH = re.compile(r"(?i)no such file or directory|pathspec .* did not match")
_ABOUT_THE_CALL = re.compile(r"[Cc]ommand timed out|^Request failed with status code 40[34]$")
_HOME = re.compile(r"(?<![\w.\]-])(?:/home|/Users|[A-Z]:\\Users)[/\\][^/\\\s]+")
_REFUSED = "refused by a hook or a permission rule"
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Fingerprint:
    key: str  # a hash of what decides the group; comparable only within one VERSION
    program: str  # the program that failed, or the tool if it is not a shell
    signature: str  # the masked text that the key is made from
    headline: str  # the error line as printed
    subject: str  # the missing module or command, if that is the failure
    error_type: ErrorType | None  # set only where the evidence is clear
    churn: bool  # asks nobody: the edit-compile-test loop, or a refusal
    title: str  # for a learning that starts with this failure
    # Where a kind is too broad to be one mistake, what two failures must share to be a repeat.
    instance: str = ""
    is_passing: bool = False  # a fault that goes by itself, such as a dropped connection


def fingerprint(tool: str, command: str, output: str) -> Fingerprint:
    """Describe a failed call so that failures of the same tool and kind get the same key."""
    printed = kinds.after_passing_tests(envelope.unwrap(output))
    suspects = culprit.suspects(tool, scrub(command))
    built_in = suspects is None and tool.lower() in _BUILT_IN_TOOLS
    if built_in:
        printed = [lines.first_message(printed)]

    headline = printed[0] if built_in else lines.error_line(printed)
    line = envelope.standardise(headline)
    kind = kinds.recognise(line, printed)
    if refusals.is_refusal(output):
        kind = kinds.Kind(_REFUSED, churn=True, names_itself=True)
    call = [tool] if suspects is None else culprit.blame(suspects, line, printed)
    if call[0] in shell.UTILITIES and len(printed) > 1 and not lines.complains(headline):
        headline = ""  # these sign their errors, so that line is what they were asked to print
    is_explained = bool(headline or kind.name)
    if is_explained:
        signature = kind.name or masking.template(line, names=call[2:])
    else:
        lack = "an error message" if printed else "output"
        signature = f"{culprit.action(call) or 'A command'} failed without {lack}"
    headline = headline or signature

    # In a shell, one failure reaches the agent through many programs: npm, make, a git hook.
    shared = suspects is not None and (kind.name or _is_distinctive(signature))
    is_throwaway = culprit.is_inline_script(call) and not (kind.name or causes.is_outside(line))
    return Fingerprint(
        key=_hash("" if shared else call[0], signature),
        program=_one_line(call[0] or tool, limits.NAME_LENGTH),
        signature=signature,
        headline=_one_line(headline, _HEADLINE_LENGTH),
        subject=kind.subject,
        error_type=_error_type(kind, line, built_in=built_in),
        churn=kind.churn,
        title=_one_line(_title(kind, headline), _HEADLINE_LENGTH),
        instance=command if is_throwaway or not is_explained else _instance(kind, line, command),
        is_passing=causes.is_passing(line),
    )


def _title(kind: kinds.Kind, headline: str) -> str:
    """Title a failure by its kind's name, or else by its error line."""
    if kind.names_itself:
        return kind.name[0].upper() + kind.name[1:]
    return _HOME.sub("~", envelope.readable(headline))


def _instance(kind: kinds.Kind, line: str, command: str) -> str:
    """Return what makes one failure of a broad kind the same as another, or "" for other kinds."""
    if kind.name == "merge conflict" or (_MISSING_PATH.search(line) and not kind.subject):
        return line
    return command if _ABOUT_THE_CALL.search(line) else ""


def _is_distinctive(signature: str) -> bool:
    """Tell whether the text is one failure whichever script, hook or task runner passed it on."""
    if causes.is_outside(signature):
        return False
    return (
        signature.startswith("shell: ")
        or bool(lines.EXCEPTION.match(signature))
        or len(_WORD.findall(signature)) >= _DISTINCTIVE_WORDS
    )


def _hash(scope: str, signature: str) -> str:
    """Hash the words, without their case or number: "1 error" and "2 Errors." are alike."""
    words = [word.removesuffix("s") for word in _WORD.findall(signature.casefold())]
    return hashlib.sha256(ascii([scope.casefold(), words]).encode()).hexdigest()[:16]


def _error_type(kind: kinds.Kind, line: str, *, built_in: bool) -> ErrorType | None:
    """Class a failure as tool misuse or a code bug, or None if it shows neither."""
    if _REFUSED_CALL.match(line) or (built_in and not causes.is_outside(line)):
        return ErrorType.TOOL_MISUSE
    return ErrorType.CODE_BUG if kind.in_code else None


def _one_line(text: str, length: int) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= length else line[: length - 1] + "…"
