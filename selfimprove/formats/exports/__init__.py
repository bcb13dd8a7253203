"""What a project is exported as. A writer gives each file's path, and its text in parts."""

from collections.abc import Iterable
from enum import StrEnum

File = tuple[str, Iterable[str]]


class Format(StrEnum):
    JSON = "json"
    JSONL = "jsonl"
    LEARNINGS = "learnings"
    CYBER_BYE = "cyber-bye"
    CSV = "csv"

    @classmethod
    def _missing_(cls, value: object) -> "Format | None":
        """Look up a format by its file's name, or by the tool that writes it."""
        names = {format_.value: format_ for format_ in cls} | {
            "full": cls.JSON,
            "full-json": cls.JSON,
            "learnings.jsonl": cls.JSONL,
            "keenlycat": cls.JSONL,
            ".learnings": cls.LEARNINGS,
            "pskoett": cls.LEARNINGS,
        }
        return names.get(str(value).lower().rstrip("/"))


class TagStyle(StrEnum):
    ARRAY = "array"
    STRING = "string"
