"""Put a failure's key together from who failed and how."""

import hashlib
import re
from dataclasses import dataclass

from selfimprove.core import limits
from selfimprove.core.fingerprint import causes, culprit, envelope, kinds, lines, masking
from selfimprove.core.text import scrub
from selfimprove.core.vocabulary import ErrorType

# Raise this with any change that gives some failure another key.
VERSION: int = 1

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
    r"|Blocked: |unsupported call:|write_stdin failed:|apply_patch verification failed"
)
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Fingerprint:
    key: str  # a hash of what decides the group; comparable only within one VERSION
    program: str  # the program that failed, or the tool if it is not a shell
    signature: str  # the masked text that the key is made from
    headline: str  # the error line as printed
    subject: str  # the missing module or command, if that is the failure
    error_type: ErrorType | None  # set only where the evidence is clear
    churn: bool  # part of the ordinary edit-compile-test loop


def fingerprint(tool: str, command: str, output: str) -> Fingerprint:
    """Describe a failed call so that failures of the same tool and kind get the same key."""
    printed = envelope.unwrap(output)
    suspects = culprit.suspects(tool, scrub(command))
    built_in = suspects is None and tool.lower() in _BUILT_IN_TOOLS
    if built_in:
        printed = [lines.first_message(printed)]

    headline = lines.error_line(printed)
    line = envelope.standardise(headline)
    kind = kinds.recognise(line, printed)
    call = [tool] if suspects is None else culprit.blame(suspects, line, printed)
    if headline:
        signature = kind.name or masking.template(line, names=call[2:])
    else:
        signature = headline = f"{culprit.action(call) or 'A command'} failed without output"

    # In a shell, one failure reaches the agent through many programs: npm, make, a git hook.
    shared = suspects is not None and (kind.name or _is_distinctive(signature))
    return Fingerprint(
        key=_hash("" if shared else call[0], signature),
        program=_one_line(call[0] or tool, limits.NAME_LENGTH),
        signature=signature,
        headline=_one_line(headline, _HEADLINE_LENGTH),
        subject=kind.subject,
        error_type=_error_type(kind, line, built_in=built_in),
        churn=kind.churn,
    )


def _is_distinctive(signature: str) -> bool:
    """Whether the text is the same failure whichever script, hook or task runner let it through."""
    if causes.is_outside(signature):
        return False
    return (
        signature.startswith("shell: ")
        or bool(lines.EXCEPTION.match(signature))
        or len(_WORD.findall(signature)) >= _DISTINCTIVE_WORDS
    )


def _hash(scope: str, signature: str) -> str:
    """Only words count, and not their case or number: "1 error" and "2 Errors." are alike."""
    words = [word.removesuffix("s") for word in _WORD.findall(signature.casefold())]
    return hashlib.sha256(ascii([scope.casefold(), words]).encode()).hexdigest()[:16]


def _error_type(kind: kinds.Kind, line: str, *, built_in: bool) -> ErrorType | None:
    if _REFUSED_CALL.match(line) or (built_in and not causes.is_outside(line)):
        return ErrorType.TOOL_MISUSE
    return ErrorType.CODE_BUG if kind.in_code else None


def _one_line(text: str, length: int) -> str:
    line = " ".join(text.splitlines())
    return line if len(line) <= length else line[: length - 1] + "…"
