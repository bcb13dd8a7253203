"""Our marked block in a Markdown file.

Its last line holds a checksum of the rest, so any copy of the file shows whether it was edited.
"""

import re

from selfimprove.client.sync.workspace import Clash, checksum
from selfimprove.core.text import scrub

_BEGIN = (
    "<!-- selfimprove:begin. `selfimprove sync` keeps this block current until you edit it. -->"
)
_END = "<!-- selfimprove:end {} -->"
_MARKER = re.compile(r"<!--\s*+selfimprove:(?:begin|end)", re.IGNORECASE)
_BLOCK = re.compile(r"(<!-- selfimprove:begin.*)<!-- selfimprove:end (\w+) -->", re.DOTALL)
_BYTE_ORDER_MARK = "\ufeff"


def put(text: str | None, body: str) -> str | None:
    """Return a file's text with `body` in the block, or no block if it is empty. None is no file.

    Taking the block out again gives back the very text that it was added to.
    """
    if text is None:
        return f"{_render(body)}\n" if body else None
    if not (found := _find(text)):
        return _append(text, body) if body else text
    head, tail, newline = text[: found.start()], text[found.end() :], _newline(found[0])
    if body:
        return head + _render(body).replace("\n", newline) + tail
    if head.removeprefix(_BYTE_ORDER_MARK):
        return head.removesuffix(newline).removesuffix(newline) + tail
    rest = tail.removeprefix(newline)
    return head + rest if rest else None


def move_to_top(text: str) -> str:
    """Move the block before all else. Taking it out from there gives back the rest unchanged."""
    found, rest = _find(text), put(text, "")
    if not (found and rest):
        return text
    mark = _BYTE_ORDER_MARK if rest.startswith(_BYTE_ORDER_MARK) else ""
    return mark + found[0] + _newline(found[0]) + rest.removeprefix(mark)


def end_in_bytes(text: str) -> int:
    """Return where the block ends in the file, or 0 if there is none."""
    return len(text[: found.end()].encode()) if (found := _find(text)) else 0


def is_intact(text: str) -> bool:
    """Check whether the text holds one block that nobody has edited."""
    try:
        return _find(text) is not None
    except Clash:
        return False


def is_in(text: str) -> bool:
    """Say whether the text has a marker of our block."""
    return _MARKER.search(text) is not None


def fills(text: str) -> bool:
    """Check whether there is nothing but the block."""
    return _BLOCK.fullmatch(text.removeprefix(_BYTE_ORDER_MARK).rstrip("\r\n")) is not None


def _find(text: str) -> re.Match[str] | None:
    """Find our block in the text, or raise `Clash` if it is damaged or was edited."""
    if not (markers := len(_MARKER.findall(text))):
        return None
    if markers != 2 or not (found := _BLOCK.search(text)):
        raise Clash(
            "the markers of the selfimprove block are damaged or doubled. "
            "Delete the block, with its markers, to get the approved text."
        )
    if _seal(found[1]) != found[2]:
        raise Clash(
            "the selfimprove block was edited since sync wrote it. "
            "Move your changes out of it, and delete it to get the approved text."
        )
    return found


def _render(body: str) -> str:
    """Wrap a body in our markers, with its checksum."""
    inert = _MARKER.sub(lambda marker: f"&lt;{marker[0][1:]}", scrub(body))
    sealed = f"{_BEGIN}\n\n{inert}\n\n"
    return sealed + _END.format(_seal(sealed))


def _seal(text: str) -> str:
    """Compute the checksum, ignoring the ends of lines, which editors trim unasked."""
    return checksum("\n".join(line.rstrip() for line in text.splitlines()))


def _append(text: str, body: str) -> str:
    """Add the block after a blank line. The file ends with a line end if it did before."""
    newline = _newline(text)
    head = text.removesuffix(newline)
    return head + f"\n\n{_render(body)}".replace("\n", newline) + text[len(head) :]


def _newline(text: str) -> str:
    """Return the line ending that the text uses."""
    return "\r\n" if "\r\n" in text else "\n"
