"""A rule: a pattern that costs nothing until a cheap test says that it may match.

Patterns must run in linear time. Each repeat is bounded, or possessive from a start that cannot
recur inside it, or stops where the next match could begin.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

from selfimprove.core.redaction.spans import Span

Match = re.Match[str]
Locator = Callable[[Match], Iterable[Span]]

# Also after an escaped newline or a percent-encoded separator, which end in a letter or digit.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[023][0-9A-F]))"
# JSON inside JSON puts 1, 3 or 7 backslashes before a quote.
QUOTE = r"""(?:\\{0,7}+["'`]|&quot;)"""
# Between two arguments, in a shell or in a list such as ["--flag", "value"].
GAP = r"""(?:[ \t]++(?:\\\n[ \t]*+)?|\\{0,7}+["'],\s*+(?=\\{0,7}+["']))"""

_RAREST_FIRST = "_kv:-wybfg/.mpuhdclrsnioate "  # any other letter is rarer still


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile on first use: a hook cannot afford to compile every rule."""
    return re.compile(pattern, re.ASCII | re.MULTILINE)


def matched(match: Match) -> Iterator[Span]:
    """Yield the group named `secret`, or else the whole match."""
    yield match.span("secret" if "secret" in match.re.groupindex else 0)


def matched_if(test: Callable[[str], bool]) -> Locator:
    """Build a locator that yields the group named `secret` when it passes the test."""
    return lambda match: [match.span("secret")] if test(match["secret"]) else []


class Rule:
    """Runs on text whose lower case holds one of `hints` and, if there are any, one of `needs`.

    Both are separated by `|`. `locate` turns a match into the spans of its secrets. A `local`
    rule's match starts on a hint's line and ends by the next, so it reads only those.
    """

    def __init__(
        self,
        hints: str,
        pattern: str,
        locate: Locator = matched,
        *,
        needs: str = "",
        local: bool = False,
    ) -> None:
        self.hints = frozenset(hints.split("|"))
        self.needs = needs.split("|")
        self.pattern = pattern
        self.locate = locate
        self.local = local

    def find(self, text: str, stretches: Iterable[Span]) -> Iterator[Span]:
        """Yield the spans that the rule finds in these stretches of the text."""
        search = regex(self.pattern).search
        position = 0
        for first, last in stretches:
            while match := search(text, max(first, position), last):
                position = match.end()
                for start, end in self.locate(match):
                    if start < end:
                        yield start, end
                    position = max(position, end)


class Rulebook:
    """Finds the few rules that may match. A hint is looked for only if its rarest letter occurs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        self._hints: dict[str, set[str]] = defaultdict(set)
        for rule in rules:
            for hint in rule.hints:
                self._rules[hint].append(rule)
                self._hints[min(hint, key=_RAREST_FIRST.find)].add(hint)

    def find(self, text: str) -> Iterator[Span]:
        """Yield the spans found by each rule whose hints the text holds."""
        lowered = text.lower()
        holds = lowered.__contains__
        likely = chain.from_iterable(map(self._hints.__getitem__, filter(holds, self._hints)))
        present = set(filter(holds, likely))
        lines: dict[frozenset[str], list[Span]] = {}
        for rule in {rule for hint in present for rule in self._rules.get(hint, ())}:
            if not any(map(holds, rule.needs)):
                continue
            if rule.local and len(lowered) == len(text):  # a few letters lengthen in lower case
                if (hints := rule.hints & present) not in lines:
                    lines[hints] = _lines_with(lowered, hints)
                yield from rule.find(text, lines[hints])
            else:
                yield from rule.find(text, [(0, len(text))])


def _lines_with(text: str, hints: Iterable[str]) -> list[Span]:
    """List the stretches made of each line that holds a hint and the line after it."""
    found: list[Span] = []
    for hint in hints:
        line_end = 0
        while (at := text.find(hint, line_end)) >= 0:
            line_end = text.find("\n", at) + 1 or len(text)
            found.append(
                (text.rfind("\n", 0, at) + 1, text.find("\n", line_end + 1) + 1 or len(text))
            )
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged
