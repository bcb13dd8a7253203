"""Read a command that has been quoted for another shell, or written as a list of arguments."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

from selfimprove.core.redaction.rule import regex
from selfimprove.core.redaction.spans import Span

# One quote, as `shlex.join`, a person and Rust's shlex write it, also inside JSON or a repr. Where
# it ends the command, the command's own closing quote goes with it.
_REQUOTED = (
    r"""'(?:\\{0,7}+"\\?'\\{0,7}+"\\?'|\\{1,8}+'\\?'|\\{0,7}+"\\?')"""
    r"""(?:\\?'(?![^\s;&|)"])(?!\\{0,7}+"\\?'))?"""
)
_SIGNS = ("'\"'", "'\"\\", "'\\")
# As in `ssh host "sh -c '…'"`, quoted once more by whatever ran it.
_LEVELS = 3
# What separates two arguments in a JSON, Python or YAML list
_BETWEEN_ITEMS = r"""\\{0,7}+["'],\s{0,80}+\\{0,7}+["']|["']?\n[ ]{0,80}+-[ ]["']?"""
_LIST_SIGNS = ("'-", '"-', "- -", "set',", 'set",', "AUTH',", 'AUTH",', "auth',", 'auth",')


def undo(text: str) -> str:
    """Turn a quote that was escaped for another shell back into a plain one."""
    return regex(_REQUOTED).sub("'", text) if _may_be_requoted(text) else text


def at_every_level(
    text: str, find: Callable[[str], Iterable[Span]], levels: int = _LEVELS
) -> Iterator[Span]:
    """Yield what `find` sees in the text, and in it as each shell in turn would pass it on."""
    yield from find(text)
    if not levels or (inner := undo(text)) == text:
        return
    if spans := list(at_every_level(inner, find, levels - 1)):
        outer = _outer_positions(text, _REQUOTED)
        yield from ((outer[start], outer[end]) for start, end in spans)


def in_lists(text: str, find: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    """Yield what `find` sees once each list of arguments is joined into a command line."""
    if not any(map(text.__contains__, _LIST_SIGNS)):
        return
    if spans := list(find(regex(_BETWEEN_ITEMS).sub(" ", text))):
        outer = _outer_positions(text, _BETWEEN_ITEMS)
        yield from ((outer[start], outer[end]) for start, end in spans)


def _may_be_requoted(text: str) -> bool:
    return "'" in text and any(map(text.__contains__, _SIGNS))


def _outer_positions(text: str, pattern: str) -> list[int]:
    """Map positions back to `text` from a copy in which each match became one character."""
    widths: list[int] = []
    done = 0
    for quote in regex(pattern).finditer(text):
        widths += [1] * (quote.start() - done)
        widths.append(len(quote[0]))
        done = quote.end()
    return list(accumulate(widths + [1] * (len(text) - done), initial=0))
