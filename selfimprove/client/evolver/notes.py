"""The errors and corrections that an agent wrote into its memory files, one to a line."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from selfimprove.client.capture import events, privacy
from selfimprove.client.capture.events import Event
from selfimprove.client.config import short_hash
from selfimprove.client.git.process import Git, GitError
from selfimprove.core import limits, own_text, synced
from selfimprove.core.text import clean

_SUFFIXES = (".md", ".txt", ".log")
_DAY = timedelta(days=1)
_DATE = re.compile(r"(?<!\d)20\d\d-\d\d-\d\d(?!\d)")
# Bullets, numbers, open boxes and time stamps.
_LEAD = re.compile(r"(?:[\s>*+•#-]|\d+[.)]\s|\[ \]|\[?\d[\d:TZ+.-]{3,}\]?:?(?=\s))*")
_CORRECTION = re.compile(r"(?i)(?:\[correction\]|(?:user )?correct(?:ion|ed(?: me)?)\s*:)\s*(.+)")
_ERROR = re.compile(
    r"(?i:\[error\]|(?:error|exception|fatal|failed|failure)\s*:\s*\S)"
    r"|command not found|No such file or directory|Permission denied|\b(?:ERROR|FAILED)\b"
)
# It is dealt with, says that nothing went wrong, or copies a reflection that the server has.
_SETTLED = re.compile(r"(?i)\[x\]|~~|(?:fixed|resolved|solved|fix|miss|no)\b|.*:\s*(?:none|0)\W*\Z")


def files(root: Path) -> list[Path]:
    """List the workspace's memory files."""
    named = os.environ.get("MEMORY_DIR")
    folder = root / os.path.expanduser(named or "memory")  # noqa: PTH111 (it raises on `~nobody`)
    found = [root / "MEMORY.md", *sorted(folder.resolve().rglob("*"))]
    return [path for path in dict.fromkeys(found) if path.suffix in _SUFFIXES and path.is_file()]


def by_others(git: Git, paths: list[Path]) -> set[Path]:
    """Find the files that somebody else has committed to, and so are not the person's own."""
    inside = [str(path) for path in paths if path.resolve().is_relative_to(git.folder)]
    if not (inside and git.run("remote")):
        return set()
    identity = ""
    with suppress(GitError):
        identity = git.run("var", "GIT_AUTHOR_IDENT").casefold()
    options = ("--format=%x01<%ae>", "--name-only", "--no-show-signature", "--no-follow", "-z")
    commits = git.run("--literal-pathspecs", "log", *options, "--", *inside).split("\x01")[1:]
    return {
        git.folder / name.removeprefix("\n")
        for author, *names in (commit.split("\0") for commit in commits)
        for name in names
        if name and author.casefold() not in identity
    }


def read(path: Path, repo: str, warn: Callable[[str], None]) -> Iterator[Event]:
    """Turn the lines of a memory file into events.

    A line's date is its own, else its heading's, else that in the file's name or of the file.
    """
    try:
        if (status := path.stat()).st_size > limits.EVOLVER_READ_BYTES:
            warn(f"Skipped {path}: it is larger than {limits.EVOLVER_READ_BYTES:,} bytes.")
            return
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError):
        warn(f"Skipped {path}: it cannot be read as UTF-8 text.")
        return
    written = datetime.fromtimestamp(status.st_mtime, UTC)
    day, rules = _date(path.name), privacy.Rules()
    seen: Counter[str] = Counter()
    # Redacted while it is whole, as a key runs over many lines.
    for line in clean(own_text.strip(synced.without_block(text)), 2 * len(text)).splitlines():
        line = " ".join(line[: limits.TEXT_LENGTH].replace("**", "").replace("`", "").split())
        words = _LEAD.sub("", line, count=1)
        stamp = _date(line if line.startswith("#") else line.removesuffix(words))
        if stamp and (line.startswith("#") or not words):
            day = stamp
        seen[words] += 1
        # By its words, so that a line counts once however the file is edited around it.
        name = short_hash(f"{repo}\n{path.name}\n{seen[words]}\n{words}")
        date = stamp or day
        event = _event(words, name, path, repo, min(date or written, written))
        # Nothing says just when it was written, so it stays here if that may have been in a pause.
        span = (date - _DAY, date + _DAY) if date else (datetime.min.replace(tzinfo=UTC), written)
        if event and not rules.paused_between(*span):
            yield event


def _event(words: str, name: str, path: Path, repo: str, at: datetime) -> Event | None:
    """Turn a memory file's line into a correction or a failure, or None if it is neither."""
    origin: Event = {
        "runtime": "memory",
        "session": path.name,
        "agent": os.environ.get("AGENT_NAME") or "main",
        "repo": repo,
        "occurred_at": at.isoformat(),
    }
    if said := _CORRECTION.match(words):
        return events.correction(message_id=name, text=said[1], tool="", command="", **origin)
    if _ERROR.search(words) and not _SETTLED.match(words):
        return events.failure(
            call_id=name, tool="shell", command="", output=words, exit_code=None, **origin
        )
    return None


def _date(text: str) -> datetime | None:
    """Return the first date in the text, as noon in UTC."""
    with suppress(ValueError):
        if found := _DATE.search(text):
            return datetime.fromisoformat(f"{found[0]}T12:00Z")
    return None
