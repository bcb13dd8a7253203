"""Quoting untrusted text in Markdown so that it stays a quotation."""

import re

from selfimprove.core.text import truncate

_LINE_LENGTH = 200


def code(text: str) -> str:
    """Quote text as one shortened line of inline code."""
    line = " ".join(text.split())
    line = truncate(line, _LINE_LENGTH)
    ticks = _ticks(line, at_least=1)
    padding = " " if len(ticks) > 1 else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def block(lines: list[str]) -> str:
    """Quote lines as a fenced code block."""
    text = "\n".join(lines)
    fence = _ticks(text, at_least=3)
    return f"{fence}text\n{text}\n{fence}"


def item(text: str) -> str:
    """Format text as one list item."""
    return "- " + "\n  ".join(text.splitlines())


def _ticks(text: str, at_least: int) -> str:
    """Return a run of backticks longer than any in the text."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall(r"`+", text))])
