"""A runtime's settings file as nested values, whatever its syntax."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from selfimprove.client.install import json_text, toml_text
from selfimprove.client.install.files import File, Unusable
from selfimprove.client.install.json_text import Keys

_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Syntax:
    name: str
    loads: Callable[[str], Any]
    put: Callable[[str, Keys, object], str]
    remove: Callable[[str, Keys], str]


JSON = Syntax("JSON", json_text.loads, json_text.put, json_text.remove)
JSON5 = Syntax("JSON5", json_text.loads_json5, json_text.put, json_text.remove)
TOML = Syntax("TOML", toml_text.loads, toml_text.put, toml_text.remove)


@dataclass(frozen=True)
class Settings:
    file: File
    syntax: Syntax

    @classmethod
    def read(cls, path: Path, syntax: Syntax) -> "Settings":
        """Load a settings file that will not be changed."""
        return cls(File.read(path, made=set()), syntax)

    def get(self, keys: Keys) -> Any:
        """The value, or None if it is not set."""
        value = self._parse(self._text)
        for depth, key in enumerate(keys):
            if isinstance(key, str):
                self._expect(keys[:depth], value, dict)
                if key not in value:
                    return None
            value = value[key]
        return value

    def items(self, keys: Keys) -> list[Any]:
        """The list at `keys`, empty if it is not set."""
        if (found := self.get(keys)) is None:
            return []
        self._expect(keys, found, list)
        return list(found)

    def names(self, keys: Keys) -> list[str]:
        """What the object at `keys` holds, empty if it is not set."""
        if (found := self.get(keys)) is None:
            return []
        self._expect(keys, found, dict)
        return list(found)

    def merge(self, keys: Keys, value: object) -> None:
        """Set the value at these keys.

        In an object, whatever else the user put there stays.
        """
        found = self.get(keys)
        if isinstance(value, dict) and isinstance(found, dict):
            for key, inner in value.items():
                self.merge((*keys, key), inner)
        elif found != value:
            self._put(keys, value)

    def append(self, keys: Keys, item: object) -> None:
        if self.get(keys) is None:
            self.file.made.add(self._name(keys))
            self._put(keys, [item])
        else:
            self._put((*keys, len(self.items(keys))), item)

    def remove(self, keys: Keys) -> None:
        """Take out a value, and then whatever was made only to hold it, up to the file itself."""
        self._write(self.syntax.remove(self._text, keys))
        while keys and self._name(keys := keys[:-1]) in self.file.made and not self.get(keys):
            self.file.made.remove(self._name(keys))
            if self.get(keys) is not None:
                self._write(self.syntax.remove(self._text, keys))
        if not self.file.text and str(self.file.path) in self.file.made:
            self.file.text = None

    def _put(self, keys: Keys, value: object) -> None:
        """Set a value, creating the objects above it and noting which were made."""
        if not self._text.strip():
            self.file.made.add(self._name(()))
        while self.get(keys[:-1]) is None:
            keys, value = keys[:-1], {keys[-1]: value}
            self.file.made.add(self._name(keys))
        self._write(self.syntax.put(self._text, keys, value))

    @property
    def _text(self) -> str:
        """Return the file's text without a byte order mark."""
        return (self.file.text or "").removeprefix(_BYTE_ORDER_MARK)

    def _write(self, text: str) -> None:
        """Take the new text in memory if it parses, keeping any byte order mark."""
        self._parse(text)  # never leave a runtime with settings that it cannot read
        marked = (self.file.text or "").startswith(_BYTE_ORDER_MARK)
        self.file.text = _BYTE_ORDER_MARK + text if marked else text

    def _parse(self, text: str) -> Any:
        try:
            return _loads(self.syntax, text)
        except (ValueError, RecursionError) as error:
            detail = str(error).replace("<string>:", "line ")
            raise Unusable(self.file.path, f"it is not {self.syntax.name} ({detail})") from error

    def _expect(self, keys: Keys, value: object, kind: type) -> None:
        """Raise `Unusable` unless the value is of this type."""
        if not isinstance(value, kind):
            what = f"`{dotted(keys)}`" if keys else "its top level"
            wanted = "a list" if kind is list else "a set of named settings"
            raise Unusable(self.file.path, f"{what} is not {wanted}")

    def _name(self, keys: Keys) -> str:
        """Name a setting for the ledger, by its file and keys."""
        return f"{self.file.path}#{dotted(keys)}"


def dotted(keys: Keys) -> str:
    """Join keys with dots."""
    return ".".join(map(str, keys))


@lru_cache(maxsize=4)
def _loads(syntax: Syntax, text: str) -> Any:
    return syntax.loads(text)
