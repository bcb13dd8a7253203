"""A git diff that shows a reader all that it does.

`git apply` accepts far more: binary data, links, submodules, renames, and text that it skips.
A patch is never cleaned, since what is applied must be what was read. It is taken or refused whole.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from selfimprove.core import limits
from selfimprove.core.text import clean, scrub

_START = re.compile(r"diff --git a/(?P<path>[^\"\\\t\r]+) b/(?P=path)")
_INDEX = r"index [0-9a-f]+\.\.[0-9a-f]+"
_PLAIN = r"100(?:644|755)"
_MODES = re.compile(
    rf"(?P<fate>new|deleted) file mode {_PLAIN}\n{_INDEX}"
    rf"|old mode {_PLAIN}\nnew mode {_PLAIN}(?:\n{_INDEX})?"
    rf"|{_INDEX} {_PLAIN}"
)
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@(?: .*)?")
_NO_LINE_END = "\\ No newline at end of file"
_SIDES = {" ": (1, 1), "-": (1, 0), "+": (0, 1)}


class InvalidPatch(ValueError):
    """Its message quotes no line, which may hold a secret."""


class Change(NamedTuple):
    path: str
    lines: int  # added and removed


def loads(text: str, cleaner: Callable[[str, int], str] = clean) -> list[Change]:
    """Parse a patch into its changes. `cleaner` is the redaction that it must pass untouched."""
    if len(text) > limits.DRAFT_LENGTH:
        raise too_long()
    if scrub(text) != text.replace("\r\n", "\n"):
        raise InvalidPatch(
            "The patch holds binary data, control characters or text that is not UTF-8, "
            "which a reviewer cannot read."
        )
    if holds_secret(text, cleaner):
        raise InvalidPatch("The patch holds what looks like a secret, in or near its changes.")
    *complete, rest = text.split("\n")
    if rest or not complete:
        raise _malformed()
    lines, changes = deque(complete), []
    while lines:
        changes.append(_change(lines))
    return changes


def holds_secret(diff: str, cleaner: Callable[[str, int], str] = clean) -> bool:
    """Check a diff for secrets, also as the files will be: some are known by a line's start."""
    texts = (scrub(diff), re.sub(r"(?m)^[-+ ]", "", scrub(diff)))
    return any(cleaner(text, 2 * len(text)) != text for text in texts)


def visible(text: str) -> list[str]:
    """Yield a patch's lines for a reader, with a mark for each character that would not show."""
    return ["".join(map(_shown, line)) for line in text.removesuffix("\n").split("\n")]


def too_long() -> InvalidPatch:
    """Build the error for a patch that is over the length limit."""
    return InvalidPatch(f"The patch is longer than {limits.DRAFT_LENGTH:,} characters.")


def _shown(character: str) -> str:
    """Return a character, or a visible mark for one that would not show."""
    if character == "\r":
        return "\N{SYMBOL FOR CARRIAGE RETURN}"
    is_unseen = unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp") and character != "\t"
    return f"<U+{ord(character):04X}>" if is_unseen else character


def _change(lines: deque[str]) -> Change:
    """Consume one file's diff, and return its path and number of changed lines."""
    if not (start := _START.fullmatch(lines.popleft())):
        raise _malformed()
    path = start["path"]
    if {"", ".", "..", ".git"} & set(path.casefold().split("/")):
        raise InvalidPatch("The patch names a path outside the repo's own files.")
    header = []
    while lines and not lines[0].startswith(("--- ", "diff ")):
        header.append(lines.popleft())
    if not (modes := _MODES.fullmatch("\n".join(header))):
        raise InvalidPatch(f"{path} is no plain text file. A patch changes no link or submodule.")
    if not (lines and lines[0].startswith("--- ")):  # an empty file, or only a new mode
        return Change(path, 0)

    old = "/dev/null" if modes["fate"] == "new" else f"a/{path}"
    new = "/dev/null" if modes["fate"] == "deleted" else f"b/{path}"
    for expected in (f"--- {old}", f"+++ {new}"):
        if _next(lines).removesuffix("\t") != expected:
            raise _malformed()
    changed = _hunk(lines)
    while lines and lines[0].startswith("@@"):
        changed += _hunk(lines)
    return Change(path, changed)


def _hunk(lines: deque[str]) -> int:
    """Consume one hunk, and return its number of changed lines."""
    if not (sizes := _HUNK.fullmatch(_next(lines))):
        raise _malformed()
    old, new, changed = int(sizes[1] or 1), int(sizes[2] or 1), 0
    while old or new:
        if (sign := _next(lines)[:1]) not in _SIDES:
            raise _malformed()
        old, new = old - _SIDES[sign][0], new - _SIDES[sign][1]
        changed += sign != " "
        if lines and lines[0] == _NO_LINE_END:
            lines.popleft()
    return changed


def _next(lines: deque[str]) -> str:
    if not lines:
        raise _malformed()
    return lines.popleft()


def _malformed() -> InvalidPatch:
    """Build the error for a patch that is not a plain git diff."""
    return InvalidPatch("The patch is not a plain git diff of files with ordinary names.")
