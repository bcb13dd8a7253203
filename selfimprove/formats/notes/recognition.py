"""Which format a file is in. Its content decides, and its name only where that cannot."""

import re
from pathlib import PurePosixPath

from selfimprove.formats.notes import cyber_bye, jsonl, self_review, topics
from selfimprove.formats.notes.records import Format

_FULL = re.compile(r'\s*+\{.{0,1000}?"format"\s*:\s*"selfimprove', re.DOTALL)
_JSON = re.compile(r'(?:\s*+(?:#|//).*\n){0,5}\s*+\[?\s*+\{\s*+"')
_ID_HEADING = re.compile(
    r"^#{1,4}[ \xa0]+\W{0,4}(?:LRN|ERR|FEAT|FR|FTR)-(?:\d|YYYY)", re.IGNORECASE | re.MULTILINE
)
# Markdown with no schema is like any other, so in a workspace only its name gives it away.
_FREE_FORM = re.compile(
    r"(?:^|/)(?:(?:lessons?(?:.learned)?|learnings|corrections|self.review|reflections)\.md"
    r"|\.learnings/(?:[^/]+/)?(?!readme)[^/]+\.md)$",
    re.IGNORECASE,
)
# What agents load as their instructions. A person's CLAUDE.local.md is read only if it is named.
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:claude|agents|gemini|copilot-instructions)\.md|\.cursorrules"
    r"|\.(?:cursor|claude)/rules/.+\.mdc?)$",
    re.IGNORECASE,
)
_NAMED_INSTRUCTIONS = re.compile(
    r"(?:\.mdc|(?:claude\.local|agents\.override)\.md)$", re.IGNORECASE
)
_MEMORY_TITLE = re.compile(
    r"\s*+# \W*+(?:(?:long.term|project|agent) )?(?:memory|长期记忆)(?:\.md)?\b", re.IGNORECASE
)
_TEXT_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".mdc", ".txt")
_FOREIGN = {
    *(".git", ".venv", "venv", "node_modules", "site-packages", "vendor", "__MACOSX"),
    *("assets", "references", "templates", "examples", "fixtures"),
}


def recognise(path: str, text: str, *, chosen: bool, beside_index: bool = False) -> Format | None:
    place = PurePosixPath(path)
    if _INSTRUCTIONS.search(path) or (chosen and _NAMED_INSTRUCTIONS.search(path)):
        return Format.INSTRUCTIONS
    if _FULL.match(text):
        return Format.FULL
    if cyber_bye.is_summary(place, text):
        return Format.SUMMARY if chosen else None
    if _JSON.match(text) or place.suffix.lower() in (".jsonl", ".json"):
        return Format.JSONL if is_named(path) or jsonl.is_notes(text) else None
    return _markdown_format(place, text, chosen, beside_index)


def _markdown_format(
    place: PurePosixPath, text: str, chosen: bool, beside_index: bool
) -> Format | None:
    path = str(place)
    if topics.recognises(text) and (chosen or beside_index or index_of(place)):
        return Format.TOPIC
    if _ID_HEADING.search(text):
        return Format.DOT_LEARNINGS
    if cyber_bye.recognises(place, text):
        return Format.CYBER_BYE
    if self_review.recognises(text):
        return Format.SELF_REVIEW
    if place.name.lower() == "memory.md" or (beside_index and not is_named(path)):
        return Format.MEMORY
    if not (chosen or is_named(path)) or place.suffix.lower() not in _TEXT_SUFFIXES:
        return None
    return Format.MEMORY if _MEMORY_TITLE.match(text) and not is_named(path) else Format.MARKDOWN


def is_full_export(start: bytes) -> bool:
    return _FULL.match(start.decode("utf-8-sig", errors="replace")) is not None


def is_named(path: str) -> bool:
    """Check whether notes are what a file of this name usually holds."""
    name = PurePosixPath(path).name.lower()
    is_known = _FREE_FORM.search(path) or _INSTRUCTIONS.search(path)
    return name in ("memory.md", "learnings.jsonl") or is_known is not None


def index_of(path: PurePosixPath) -> PurePosixPath | None:
    """Return where a file's index would be, if it could be a topic in a memory folder."""
    is_topic = path.suffix.lower() == ".md" and path.parent.name.lower() == "memory"
    return path.with_name("MEMORY.md") if is_topic else None


def may_hold_notes(path: PurePosixPath) -> bool:
    """Check whether a file that is come across in a workspace is worth opening."""
    is_text = path.suffix.lower() in (".md", ".mdc", ".jsonl") or path.name == ".cursorrules"
    return is_text and not any(map(is_foreign, path.parts[:-1]))


def is_foreign(folder: str) -> bool:
    """Check whether a folder holds other people's code, or a skill's samples."""
    return folder in _FOREIGN
