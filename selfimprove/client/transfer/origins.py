"""Which repo a file of instructions or memory was written for."""

import json
from contextlib import suppress
from itertools import islice
from pathlib import Path

from selfimprove.client.git import repos
from selfimprove.formats.notes.records import Format, Reading

_AGENT_FOLDERS = (".claude", ".codex", ".cursor", ".gemini", ".github")
_FIRST_RECORDS = 50


def of(reading: Reading) -> tuple[str, str]:
    """Return the repo, or "" for every repo, and the subfolder that the file is limited to."""
    folder = Path(reading.path).absolute().parent
    if folder.match("projects/*/memory"):
        return _repo_of_sessions(folder.parent), ""
    if reading.format is not Format.INSTRUCTIONS:
        return "", ""
    folder = folder.resolve()
    top = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)
    if top is None or top == Path.home():
        return "", ""
    parts = folder.relative_to(top).parts
    end = next((at for at, part in enumerate(parts) if part in _AGENT_FOLDERS), len(parts))
    if Path(top, *parts[:end]) == Path.home() or top.name in _AGENT_FOLDERS:
        return "", ""
    return repos.identify(str(top)), "/".join(parts[:end])


def _repo_of_sessions(project: Path) -> str:
    """Read the working directory from a transcript: the folder's own name is ambiguous."""
    for transcript in sorted(project.glob("*.jsonl")):
        with suppress(OSError, ValueError), transcript.open("rb") as lines:
            for line in islice(lines, _FIRST_RECORDS):
                match json.loads(line):
                    case {"cwd": str(cwd)} if cwd:
                        return repos.identify(cwd)
    return ""
