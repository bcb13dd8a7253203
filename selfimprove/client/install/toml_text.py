"""Edit TOML in place, so that comments and layout stay as their owner wrote them.

tomlkit counts a comment above a table as the tail of the table before it, and would move or delete
it along with that one. So whole tables are added and taken out as text, where the file allows it.
"""

import re
import tomllib
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from selfimprove.client.install.json_text import Keys

# The lines below a table's header, up to the last one that is neither blank nor a comment.
_BODY = r"(?:(?:\s*#[^\r\n]*+)*+\s*+[^\s\[#][^\r\n]*+)*+"


def loads(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Keys, value: object) -> str:
    """Replace a value, or add it. A new table goes at the end of the file."""
    if isinstance(value, dict):
        table: Any = value
        for key in reversed(keys):
            table = {key: table}
        with suppress(tomllib.TOMLDecodeError):  # its parent is an inline table
            loads(appended := _append(text, tomlkit.dumps(table).strip()))
            return appended
    document = tomlkit.parse(text)
    _parent(document, keys)[keys[-1]] = value
    return document.as_string()


def remove(text: str, keys: Keys) -> str:
    if not keys:
        return text
    document = tomlkit.parse(text)
    del _parent(document, keys)[keys[-1]]
    name = re.escape(".".join(map(str, keys)))
    cut = re.sub(rf"(?:\A|(?:\r?\n){{1,2}})\[{name}[.\]][^\r\n]*+{_BODY}", "", text)
    if text.startswith(f"[{keys[0]}") and not cut.startswith("["):
        cut = cut.lstrip("\r\n")
    with suppress(tomllib.TOMLDecodeError):
        if _filled(loads(cut)) == _filled(document.unwrap()):
            return cut
    return document.as_string()


def _append(text: str, table: str) -> str:
    """Add a table at the end of the text, with the text's own line endings."""
    newline = "\r\n" if "\r\n" in text else "\n"
    table = table.replace("\n", newline)
    if not text:
        return table + newline
    body = text.removesuffix(newline)
    return body + newline * 2 + table + text[len(body) :]


def _parent(document: Any, keys: Keys) -> Any:
    """Return the table that holds the last key."""
    return reduce(getitem, keys[:-1], document)


def _filled(document: dict[str, Any]) -> dict[str, Any]:
    """Copy a value without its empty tables.

    A table that has no header of its own vanishes with its last child.
    """
    return {key: value for key, value in document.items() if value != {}}
