"""The block that `selfimprove sync` writes: finding it, and telling which lessons it holds."""

import re
import zlib

BEGIN = "<!-- selfimprove:begin"
END = "<!-- selfimprove:end"
_BLOCK = rf"(?s){BEGIN}.*?(?:{END}[^>\n]*+>?|\Z)"


def without_block(text: str) -> str:
    """Return what a person or their agent wrote. Every line keeps its number."""
    return re.sub(_BLOCK, lambda block: "\n" * block[0].count("\n"), text)


def lesson_key(text: str) -> str:
    """Name a lesson by its words, alike before and after sync has made its paths portable."""
    words = [re.split(r"[/\\]", word.rstrip("/\\"))[-1] for word in text.replace("`", "").split()]
    plain = " ".join(words).removeprefix("- ").casefold()
    return f"{zlib.crc32(plain.encode(errors='replace')):08x}"


def lesson_keys(text: str) -> set[str]:
    """Return the key of each lesson and rule in a file's block, if the text holds all of it."""
    block = re.search(_BLOCK, text)
    if not block or END not in block[0]:
        return set()
    return set(map(lesson_key, re.findall(r"(?m)^- .*(?:\n+  .*)*", block[0].replace("\r", ""))))
