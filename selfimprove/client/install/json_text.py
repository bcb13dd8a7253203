"""Edit JSON or JSON5 in place, so that comments and layout stay as their owner wrote them.

`remove` takes out exactly the characters that `put` added. Both expect text that parses.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import json5

Keys = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
    (?P<comment>//[^\r\n]*|/\*.*?\*/)
    | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'
    | [{}\[\],:] | [^\s{}\[\],:/]+
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass
class _Member:
    """Where an object's member or a list's item stands in the text."""

    key: str | int
    start: int
    value: int
    end: int
    comma: int | None = None


@dataclass
class _Container:
    opening: int
    members: list[_Member]
    closing: int

    def find(self, key: str | int) -> _Member | None:
        """Find a member by its key. Of two with one name, parsers keep the last."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def loads(text: str) -> Any:
    try:
        return json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        before, rest = text[: error.pos].rstrip(), text[error.pos :]
        if rest.startswith(("//", "/*")):
            raise ValueError(f"line {error.lineno}: JSON allows no comments") from error
        if before.endswith(",") and rest.startswith(("}", "]")):
            raise ValueError(f"line {error.lineno}: no comma may come before {rest[0]}") from error
        raise


def loads_json5(text: str) -> Any:
    try:
        return loads(text)  # hundreds of times faster, and most JSON5 files are plain JSON
    except ValueError:
        return json5.loads(text)


def put(text: str, keys: Keys, value: object) -> str:
    """Replace a value, or add it at the end of its object or list."""
    if not text.strip():
        text += "{}\n"
    container = _locate(text, keys[:-1])
    if member := container.find(keys[-1]):
        return text[: member.value] + _spell(value) + text[member.end :]
    label = f"{_spell(keys[-1])}: " if isinstance(keys[-1], str) else ""
    return _append(text, container, label, value)


def remove(text: str, keys: Keys) -> str:
    """Take out a member or an item. With no keys, take out the empty object that `put` began."""
    if not keys:
        return re.sub(r"\A(\s*)\{\s*\}\s*\Z", r"\1", text)
    container = _locate(text, keys[:-1])
    if not (member := container.find(keys[-1])):
        return text
    before, after = text[: member.start], text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(container.members) > 1 and (comma := container.members[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]

    kept = before.rstrip()
    if len(container.members) == 1 and len(kept) == container.opening + 1:
        return kept + after.removeprefix(_newline(text) + _indent(text, container.opening))
    *_, previous = _TOKEN.finditer(kept, container.opening)
    if previous[0].startswith("//") and not re.match(r"[ \t]*\r?\n", after):
        return before + after  # the line break before the member is what ends that comment
    return kept + after


def _append(text: str, container: _Container, label: str, value: object) -> str:
    """Add a member to the end of an object or list, in the file's own layout."""
    inside = text[container.opening + 1 : container.closing]
    last = container.members[-1] if container.members else None
    newline, step = _newline(text), _step(text)
    outer = newline + _indent(text, container.opening)
    inner = outer + step
    if last and "\n" in text[container.opening : last.start]:
        inner = newline + _indent(text, last.start)

    if inside.strip() and "\n" not in inside:
        added = " " + label + _spell(value)
    else:
        added = inner + label + _spell(value, step).replace("\n", inner)
    if not inside.strip():
        added += outer

    end = container.opening + 1 + len(inside.rstrip())
    if last is None:
        return text[:end] + added + text[end:]
    if last.comma is not None:
        return text[:end] + added + "," + text[end:]
    return text[: last.end] + "," + text[last.end : end] + added + text[end:]


def _locate(text: str, keys: Keys) -> _Container:
    """Find the object or list that these keys lead to."""
    container = _scan(text, 0)
    for key in keys:
        if not (member := container.find(key)):
            raise KeyError(key)
        container = _scan(text, member.value)
    return container


def _scan(text: str, start: int) -> _Container:
    """Parse the first object or list at or after `start`, with its members' positions."""
    tokens = (token for token in _TOKEN.finditer(text, start) if not token["comment"])
    opening = next(tokens)
    members: list[_Member] = []
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            members[-1].comma = token.start()
        elif opening[0] == "[":
            members.append(_Member(len(members), token.start(), token.start(), _end(token, tokens)))
        else:
            _colon, value = next(tokens), next(tokens)
            members.append(
                _Member(_name(token[0]), token.start(), value.start(), _end(value, tokens))
            )
    return _Container(opening.start(), members, token.start())


def _end(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> int:
    """Consume the value that begins with `token`, and say where it ends."""
    depth = 0
    while depth := depth + (token[0] in ("{", "[")) - (token[0] in ("}", "]")):
        token = next(tokens)
    return token.end()


def _name(key: str) -> str:
    """Decode an object's key, quoted or not."""
    return str(next(iter(loads_json5(f"{{{key}: 0}}"))))


def _spell(value: object, indent: str | None = None) -> str:
    """Write a value as JSON."""
    return json.dumps(value, indent=indent, ensure_ascii=False)


def _newline(text: str) -> str:
    """Return the line ending that the text uses."""
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    """One level of indentation, as this file has it."""
    first = re.search(r"^[ \t]+(?=[\"'\w])", text, re.MULTILINE)
    return first[0] if first else "  "


def _indent(text: str, position: int) -> str:
    """Return the indentation of the line at this position."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
