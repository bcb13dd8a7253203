"""The block that `selfimprove sync` writes: finding it, and telling which lessons a file holds."""

import re
import zlib
from collections.abc import Collection

BEGIN = "<!-- selfimprove:begin"
END = "<!-- selfimprove:end"
_BLOCK = rf"(?s){BEGIN}.*?(?:{END}[^>\n]*+>?|\Z)"
_PASSAGE = (
    r"(?m)^(?:[-*+]|\d{1,4}[.)]) (?P<item>.*+(?:\n++  .*+)*+)"
    r"|^(?P<paragraph>[^\s#<].*+(?:\n(?![-*+] |\d{1,4}[.)] |[#<]).++)*+)"
)
# Of a path that sync may rewrite. One from the repo's top, or a branch's name, stays whole.
_FOLDERS = r"(?<![\w./\\~-])(?:~|\.|[A-Za-z]:)?[/\\](?!/)(?:.*[/\\])?"
_OCCASION = r"\A(?:- )?On the error (`++).*?\1: "
_HEADINGS = 4


def without_block(text: str) -> str:
    """Return what a person or their agent wrote. Every line keeps its number."""
    return re.sub(_BLOCK, lambda block: "\n" * block[0].count("\n"), text)


def lesson_key(text: str) -> str:
    """Name a lesson by its words, alike before and after sync has made its paths portable."""
    words = [re.sub(_FOLDERS, "", word.rstrip("/\\")) for word in text.replace("`", "").split()]
    plain = " ".join(words).removeprefix("- ").casefold()
    return f"{zlib.crc32(plain.encode(errors='replace')):08x}"


def lesson_keys(text: str) -> set[str]:
    """Return a key for each list item and paragraph of a file, any of which may be a lesson."""
    passages = re.finditer(_PASSAGE, text.replace("\r", ""))
    texts = (passage["item"] or passage["paragraph"] or "" for passage in passages)
    return {lesson_key(lesson_in(text)) for text in texts}


def lesson_in(rule: str) -> str:
    """Return a rule's lesson, without the error that a rule drafted from a failure names first."""
    return re.sub(_OCCASION, "", rule)


def is_among(lesson: str, keys: Collection[str]) -> bool:
    """Check whether a lesson has one of the keys, also without the headings that an import adds."""
    parts = lesson.split(": ", _HEADINGS) if keys else []
    tails = (": ".join(parts[start:]) for start in range(len(parts)))
    return any(lesson_key(tail) in keys for tail in tails if tail == lesson or tail.count(" ") > 1)
