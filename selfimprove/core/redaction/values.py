"""Read the value that follows a name or an option, and judge it."""

from collections.abc import Iterator

from selfimprove.core.redaction import looks
from selfimprove.core.redaction.names import Signal
from selfimprove.core.redaction.rule import Match, regex
from selfimprove.core.redaction.spans import Span

_QUOTED = (
    r"[bfruN$@]?(?:"
    r"""(?P<triple>"{3}|'{3})(?s:(.*?))(?P=triple)"""
    r"""|(?P<plain>["'])((?:(?=(?P=plain))'(?:\\'|"'")'"""  # a shell's quote within quotes
    r"""|\\.|(?P=plain){2}|(?!(?P=plain))[^\n…])*+)(?P=plain)"""
    r"""|(?P<escaped>\\{1,7}["']|&quot;)([^\n…]*?)(?<!\\)(?P=escaped)"""
    r"|(`)([^\s`]++)`|(“)([^\n“”]++)”)"
)
_OPENING_QUOTE = r"""(?:\\{0,7}["'](?![),;+]))?"""
_BARE = (
    r"""(?:[^\s"'`%\\&;,<\[…\u3001\u3002\uff0c\uff1b]++"""
    r"""|["'`](?=\w)|%(?!26[a-z_]{1,30}%3D)|\\(?![nrt"'\s\\])|<(?!/)|\[(?!…)"""
    r"""|[&;,](?![A-Za-z_][\w .-]{0,30}[=:]|["'\s&\\]|quot;|$))++"""
)
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value:
    """The quoted or bare value that starts at a position. Its `sample` is empty if none does."""

    def __init__(self, text: str, position: int) -> None:
        self._text = text
        if quoted := regex(_QUOTED).match(text, position):
            self.start, self.end = quoted.span(quoted.lastindex or 0)
        else:
            opening = regex(_OPENING_QUOTE).match(text, position)  # of a value that was cut off
            self.start = opening.end() if opening else position
            # Reading each value to its end would be quadratic on `key=key=key=…`.
            self.end = self._bare_end(self.start + looks.SAMPLE)
        self.quoted = quoted is not None
        self.sample = text[self.start : min(self.end, self.start + looks.SAMPLE)].strip("\n")

    def span(self) -> Span:
        return self.start, self.end if self.quoted else self._bare_end(len(self._text))

    def rest_of_line(self) -> str:
        return self._text[self.end : self.end + looks.SAMPLE].partition("\n")[0].partition("\\n")[0]

    def is_literal(self) -> bool:
        """Check that something is written here, and that it stands for nothing else."""
        # In `"password: " + name + "!"` the quote that seems to open a value closes a string.
        between_strings = regex(r"\s|[),;+.\]].*\s|\+[\w.]+\+$").match(self.sample)
        return not between_strings and looks.is_literal(self.sample)

    def _bare_end(self, limit: int) -> int:
        """Find where an unquoted value ends, before any closing bracket or punctuation."""
        bare = regex(_BARE).match(self._text, self.start, limit)
        value = bare[0] if bare else ""
        # Closing punctuation belongs to the text around the value.
        closers = "".join(close for close, opener in _BRACKETS.items() if opener not in value)
        return self.start + len(value if value.endswith("...") else value.rstrip(f"{closers}.,;:"))


def is_secret(value: str, signal: Signal) -> bool:
    """Say whether a value is a secret, given how strongly its name says so.

    The less its name says, the more it has to look like a secret.
    """
    if not signal or not looks.is_literal(value) or looks.is_location(value):
        return False
    if signal is Signal.STRONG:
        return not (" " in value and looks.is_message(value))
    if signal is Signal.FAIR:
        return looks.is_unusual(value)
    if not (regex(r"[\w+/.:%~|-]{12,}=*").fullmatch(value) and looks.is_random(value)):
        return False
    if signal is Signal.WEAK:
        return True
    return len(value) >= 16 and not (
        looks.is_id(value) or regex("[.:]|[a-z]{3}-[0-9a-f]{40}").search(value)
    )


def next_value(match: Match) -> Iterator[Span]:
    """Yield the value after the match, where the context leaves no doubt about it."""
    value = Value(match.string, match.end())
    if value.is_literal():
        yield value.span()
