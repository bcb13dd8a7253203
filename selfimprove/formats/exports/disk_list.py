"""A list of JSON values that lives on disk, so that memory does not grow with a project."""

import json
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any


class DiskList:
    """Fill it, then read it as often as you like. Its file has no name, and goes when closed."""

    def __init__(self) -> None:
        self._file = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        self._length = 0

    def append(self, value: object) -> None:
        self._file.write(f"{json.dumps(value)}\n")
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return map(json.loads, self._file)

    def close(self) -> None:
        self._file.close()
