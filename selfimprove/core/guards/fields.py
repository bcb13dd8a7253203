"""A guard as data. Every field is text, and an empty one sets no condition."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any, Self

TURN_END = "turn-end"
# With one of these, a command does its work in another folder than the one it runs in.
ELSEWHERE = (
    "-C", "-F", "-f", "-g", "-r", "-w", "--cwd", "--dir", "--directory", "--file", "--filter",
    "--git-dir", "--global", "--manifest-path", "--prefix", "--project", "--recursive",
    "--workspace", "--workspaces",
)  # fmt: skip


class Action(StrEnum):
    REMIND = "remind"
    BLOCK = "block"


@dataclass(frozen=True)
class Guard:
    """All the fields that are set must hold. Within a field, each line is an alternative."""

    command: str = ""
    edits: str = ""
    reads: str = ""
    tool: str = ""
    arguments: str = ""  # the exception: all of its lines must hold
    writes: str = ""
    message: str = ""
    staged: str = ""
    companion: str = ""
    unquoted: str = ""
    without: str = ""
    branch: str = ""
    folder: str = ""
    unless_ran: str = ""
    unless_exists: str = ""
    unless_installed: str = ""
    when: str = ""
    action: str = Action.REMIND.value

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Take the fields of a guard that was validated before, and ignore other keys."""
        return cls(**{name: data[name] for name in NAMES if data.get(name)})

    def as_dict(self) -> dict[str, str]:
        """Give the fields that are set."""
        return {name: value for name, value in asdict(self).items() if value}


NAMES = tuple(field.name for field in fields(Guard))

# Each field's label and help, for forms, options and tool schemas.
LABELS = {
    "command": ("Runs the command", "Such as `npm install` or `git push main`. One to a line."),
    "edits": ("Edits the files", "As in .gitignore, such as `src/generated/**`."),
    "reads": ("Reads the files", "As in .gitignore, such as `.env`."),
    "tool": ("Calls the tool", "Such as `github/merge_pull_request` or `WebFetch`."),
    "arguments": ("With the tool's arguments", "`name` or `name=value`, one to a line."),
    "writes": ("Writes the words", "Text that an edit adds to a file, such as `console.log`."),
    "message": ("Puts in a commit or pull request message", "Such as `Co-Authored-By`."),
    "staged": ("Commits the files", "As in .gitignore, such as `*.sqlite3`."),
    "companion": ("Without also changing", "A file that must change too, such as `CHANGELOG.md`."),
    "unquoted": ("Leaves unquoted", "Text in an argument, such as `[`. `^` is a word's start."),
    "without": ("Unless the call has", "An option or argument, such as `--dry-run`."),
    "branch": ("Only on the branch", "The one that is checked out, such as `main` or `release/*`."),
    "folder": ("Only in the folder", "From the repo's top, which is `.`."),
    "unless_ran": ("Unless this has passed since the last edit", "Such as `pnpm test`."),
    "unless_exists": ("Unless this path exists", "From the repo's top."),
    "unless_installed": ("Unless this program is installed", "Such as `python`."),
    "when": ("When to check", "Before the call, or `turn-end` for what is owed after edits."),
    "action": ("Action", "`remind` refuses once in a context. `block` refuses every time."),
}


def lines(value: str) -> list[str]:
    """Split a field into its alternatives."""
    return [text for line in value.split("\n") if (text := line.strip())]
