"""Stretches of text, and how they are masked."""

import re
from collections.abc import Iterable, Iterator

MARK = "[REDACTED]"

Span = tuple[int, int]


def mask(text: str, spans: Iterable[Span]) -> str:
    """Put one mark in place of each run of spans that touch or overlap."""
    secrets = [(start, end) for start, end in spans if start < end]
    if not secrets:
        return text
    # Earlier marks count as spans, so that a new one never lands inside them.
    marks = [match.span() for match in re.finditer(re.escape(MARK), text)]
    pieces: list[str] = []
    done = 0
    for start, end in sorted(secrets + marks):
        if start > done or not pieces:
            pieces += text[done:start], MARK
        done = max(done, end)
    return "".join(pieces) + text[done:]


def blank(text: str, spans: Iterable[Span]) -> str:
    """Overwrite the spans with spaces, so that every position stays where it is."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            pieces += text[done:start], " " * (end - max(start, done))
            done = end
    return "".join(pieces) + text[done:]


def occurrences(text: str, values: Iterable[str]) -> Iterator[Span]:
    """Yield each place where one of the values stands."""
    for value in filter(None, values):
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            yield start, end
