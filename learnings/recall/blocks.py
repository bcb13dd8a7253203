"""Filling the block that an agent gets with whole lines, up to its budget."""

from collections.abc import Iterable

from selfimprove.core import own_text

_FRAME = len(own_text.wrap(""))


class Section:
    """A heading and the lines under it. Without lines it takes no room."""

    def __init__(self, heading: str, room: int) -> None:
        self.heading = heading
        self.lines: list[str] = []
        self.size = 0
        self._room = room

    def add(self, line: str) -> bool:
        """Take the line if it fits."""
        size = (self.size or _size(self.heading)) + _size(line)
        if fits := size <= self._room:
            self.lines.append(line)
            self.size = size
        return fits


def room(budget: int) -> int:
    """Give what a budget leaves for sections. The last line needs no line break of its own."""
    return budget - _FRAME + 1


def join(sections: Iterable[Section]) -> str:
    """Join the sections that have lines into one marked block."""
    lines = [line for it in sections if it.lines for line in (it.heading, *it.lines)]
    return own_text.wrap("\n".join(lines)) if lines else ""


def _size(line: str) -> int:
    """Measure a line as it will stand in the block, escapes and line break included."""
    return len(own_text.wrap(line)) - _FRAME + 1
