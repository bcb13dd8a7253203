"""Make untrusted text fit to store: printable, free of secrets and of bounded length."""

import re
from collections.abc import Callable, Collection

from selfimprove.core import limits
from selfimprove.core.redaction import find_by_rule, printed, redact, remove, secret_values

_UNPRINTABLE = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]"  # colours and cursor movement
    r"|\x1b[\]PX^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)"  # window titles and hyperlinks
    r"|\x1b[ -/]*+[0-~]"  # character sets and other short sequences
    r"|[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"  # unseen by a person, read by a model
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
# Only between ASCII characters: Persian and emoji need theirs.
_ZERO_WIDTH = r"(?<=[!-~])[\xad\u180e\u200b-\u200f\u2060-\u2064\ufeff]++(?=[!-~])"
# Of a huge text only the two ends are read. A secret across the edge of what was read may go
# unrecognised, so this much next to the edge is never kept. The largest RSA key fits in it.
_MARGIN = 16_000


def clean(
    text: str, limit: int, redactor: Callable[[str], str] = redact, *, known: Collection[str] = ()
) -> str:
    """Scrub, redact, then shorten, so that a secret across the cut leaves no trace.

    The `known` values go too, wherever they stand.
    """

    def cleaned(part: str) -> str:
        return redactor(remove(scrub(part), known))

    window = limit + 2 * _MARGIN
    if len(text) <= 2 * window:
        return shorten(cleaned(text), limit)
    head, tail = cleaned(text[:window]), cleaned(text[-window:])
    length = len(head) + len(text) - 2 * window + len(tail)
    return _join(head[:-_MARGIN], tail[_MARGIN:], length, limit)


def clean_name(text: str, limit: int = limits.NAME_LENGTH) -> str:
    """Clean an id, a name or a path, which may look random without being a secret."""
    return clean(text, limit, lambda scrubbed: redact(scrubbed, find_by_rule))


def event_secrets(command: str, output: str, *others: str) -> set[str]:
    """Collect the secrets that any text of an event gives away, to remove them from all of them."""
    command, output = _ends(command), _ends(output)
    texts = filter(None, (command, output, *map(_ends, others)))
    return set(printed.find(command, output)).union(*map(secret_values, texts))


def without_event_secrets(command: str, output: str) -> dict[str, str]:
    """Remove from a command and its output the secrets that either of them gives away."""
    if not (values := event_secrets(command, output)):
        return {}
    return {"command": remove(scrub(command), values), "output": remove(scrub(output), values)}


def _ends(text: str) -> str:
    """Return the scrubbed start and end of a long text, or all of a short one."""
    window = limits.OUTPUT_LENGTH + _MARGIN
    return scrub(text if len(text) <= 2 * window else f"{text[:window]}\n{text[-window:]}")


def scrub(text: str) -> str:
    """Drop terminal escapes and control characters, and replace what UTF-8 cannot encode."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = re.sub(_UNPRINTABLE, "", text.replace("\r\n", "\n").replace("\r", "\n"))
    if text.isascii():
        return text
    return re.sub(r"[\ud800-\udfff]", "\ufffd", re.sub(_ZERO_WIDTH, "", text))


def truncate(line: str, limit: int) -> str:
    """Keep the start of a line within `limit` characters, and end it with an ellipsis if cut."""
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end within `limit` characters, and say how much was cut."""
    return text if len(text) <= limit else _join(text, text, len(text), limit)


def _join(head: str, tail: str, length: int, limit: int) -> str:
    """Join the start of `head` to the end of `tail`, saying how much of `length` was cut."""
    room = limit - len(_notice(length))
    if room < 2:
        return head[: limit - 1] + "…" if limit > 0 else ""
    head, tail = head[: room - room // 2], tail[-(room // 2) :]
    return head + _notice(length - len(head) - len(tail)) + tail


def _notice(cut: int) -> str:
    """Write the marker that says how many characters were cut."""
    return f"[… {cut:,} characters cut …]"
