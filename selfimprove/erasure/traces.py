"""The shapes that a secret takes once it is stored: whole, escaped, cut, or as words of a name."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import quote

from django.utils.text import slugify

from selfimprove.core.redaction import MARK
from selfimprove.core.redaction.spans import Span, mask
from selfimprove.core.text import scrub
from selfimprove.projects.errors import Invalid

# A shorter text would be found all over by chance, and replaced for good.
SHORTEST_SECRET = 6
SECRET_LENGTH = 8_000
# A part of a secret is looked for by itself if it is this long, and looks random.
_PART = 12
# In a name, parts are shortened further.
_TELLING_WORD = 8
_TELLING_PAIR = 10
# Redaction also cuts a secret short, when it knows only a part of it for one.
_CUT = re.compile(rf"\[… [\d,]+ characters cut …\]|…|{re.escape(MARK)}")


class Secret:
    """It has no `repr` of its own, so that no log or traceback can show it."""

    def __init__(self, typed: str) -> None:
        text = scrub(typed.removeprefix("\ufeff")).strip()
        if not SHORTEST_SECRET <= len(text) <= SECRET_LENGTH:
            raise Invalid(
                f"A secret to purge has {SHORTEST_SECRET} to {SECRET_LENGTH:,} characters, "
                f"and this has {len(text):,}."
            )
        escaped = {json.dumps(text)[1:-1], repr(text)[1:-1], quote(text, safe="")}
        lines = {line for line in text.splitlines() if _is_random(line)}
        parts = {part for part in re.findall(r"[^\W_]+", text) if _is_random(part)}
        # Stored text may be wrapped differently, so any spacing matches.
        self._shapes = [
            (
                max(shape.split(), key=len).casefold(),
                re.compile(r"\s+".join(map(re.escape, shape.split())), re.IGNORECASE),
            )
            for shape in {text, *escaped, *lines, *parts}
        ]
        self._text = text.lower()
        self._letters = re.sub(r"[-_]", "", slugify(text))

    def hide(self, text: str, *, is_cut: bool = False) -> str:
        """Mask the secret in a text.

        `is_cut`: the text fills its column, so its end may be the start of the secret.
        """
        folded = text.casefold()
        present = (pattern for word, pattern in self._shapes if word in folded)
        spans = [match.span() for pattern in present for match in pattern.finditer(text)]
        cuts = (
            [match.span() for match in _CUT.finditer(text)] if "…" in text or MARK in text else []
        )
        for start, end in [*cuts, (len(text), len(text))] if is_cut else cuts:
            spans += self._beside_cut(text, start, end)
        return mask(text, spans)

    def hide_in_name(self, name: str, mark: str, *, quotes_it: bool) -> str:
        """Mask the secret in a slug, which holds a few of its words, shortened and in lower case.

        A plain word could come from anywhere. It counts only if its row quotes the secret, or if
        the secret's next word follows it.
        """
        words = name.split("-")
        pairs = (first + second for first, second in pairwise(words) if self._holds(first))
        if not (
            quotes_it
            or any(len(pair) >= _TELLING_PAIR and pair in self._letters for pair in pairs)
            or any(self._is_telling(word) for word in words if self._holds(word))
        ):
            return name
        hidden = "-".join(mark if self._holds(word) else word for word in words)
        return re.sub(rf"{mark}(?:-{mark})+", mark, hidden)

    def _holds(self, word: str) -> bool:
        """Say whether a word of a slug could have come from the secret."""
        if len(word) < 3 or (word.isdigit() and len(word) <= 4):  # of a date, or a counter
            return False
        start = self._letters[:SHORTEST_SECRET]
        return word in self._letters or (len(start) == SHORTEST_SECRET and start in word)

    def _is_telling(self, word: str) -> bool:
        """Say whether a word holds the whole secret, or is long and more than letters."""
        return self._letters in word or (len(word) >= _TELLING_WORD and not word.isalpha())

    def _beside_cut(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Yield where the secret's start stands just before a cut, and its end just after one."""
        head, tail = self._text[:SHORTEST_SECRET], self._text[-SHORTEST_SECRET:]
        before = text[max(0, start - len(self._text)) : start].lower()
        after = text[end : end + len(self._text)].lower()
        for match in re.finditer(f"(?={re.escape(head)})", before):
            if self._text.startswith(before[match.start() :]):
                yield start - (len(before) - match.start()), start
        for match in re.finditer(f"(?={re.escape(tail)})", after):
            if self._text.endswith(after[: match.start() + len(tail)]):
                yield end, end + match.start() + len(tail)


def _is_random(part: str) -> bool:
    """Say whether a part is long, and has both letters and digits."""
    has_both = re.search(r"\d", part) and re.search(r"[^\W\d]", part)
    return len(part) >= _PART and bool(has_both)
