"""`~/.openclaw/self-reflection.json`, which has the keys of the tool that this replaces."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from selfimprove.client.errors import ClientError
from selfimprove.core import limits, timer
from selfimprove.core.text import clean_name

_FILE = "~/.openclaw/self-reflection.json"
# Used only if they exist. That tool's code and its README name different logs.
_USUAL_STATE = ("~/.openclaw/self-review-state.json",)
_USUAL_MEMORY = ("~/clawd/memory/self-review.md", "~/workspace/memory/self-review.md")


@dataclass(frozen=True)
class Settings:
    agent: str
    threshold_minutes: int
    max_entries_context: int
    active_hours: str  # as `ActiveHours.parse` reads them, or "" for all day
    state_file: Path | None
    memory_file: Path | None

    def timer(self, reflected_at: datetime | None) -> timer.Timer:
        hours = timer.ActiveHours.parse(self.active_hours) if self.active_hours else None
        return timer.Timer(reflected_at, self.threshold_minutes, hours)


def read(agent: str) -> Settings:
    path, agent = _expanded(_FILE), clean_name(agent).strip() or timer.AGENT
    try:
        saved = json.loads(path.read_bytes().strip() or "{}") if path.exists() else {}
        if not isinstance(saved, dict):
            raise ValueError("it does not hold a JSON object")
        return Settings(
            agent=agent,
            threshold_minutes=_number(
                saved, "threshold_minutes", timer.THRESHOLD_MINUTES, timer.THRESHOLD_MINUTES_MAX
            ),
            max_entries_context=_number(
                saved, "max_entries_context", timer.REFLECTIONS_SHOWN, limits.PAGE_ITEMS
            ),
            active_hours=_hours(saved.get("active_hours") or saved.get("activeHours")),
            # It has room for one timer.
            state_file=_file(saved, "state_file", _USUAL_STATE) if agent == timer.AGENT else None,
            memory_file=_file(saved, "memory_file", _USUAL_MEMORY),
        )
    except (OSError, ValueError, RecursionError) as error:
        raise ClientError(f"Cannot use {path}: {error}. Mend it or delete it.") from error


def _number(saved: dict[str, Any], key: str, default: int, most: int) -> int:
    """Read a whole-number setting, and check its range."""
    digits = str(default if saved.get(key) is None else saved[key]).strip().removesuffix(".0")
    if not (digits.isdecimal() and int(digits) <= most):
        raise ValueError(f"{key} must be a whole number from 0 to {most:,}")
    return int(digits)


def _hours(saved: Any) -> str:
    """Convert active hours from the shape of OpenClaw's `activeHours` to the timer's."""
    if not saved:
        return ""
    if not isinstance(saved, dict):
        raise ValueError('active_hours must look like {"start": "08:00", "end": "22:00"}')
    zone = saved.get("timezone")
    if zone in (None, "", "local", "user"):
        zone = f"{datetime.now().astimezone():%z}"
    hours = f"{saved.get('start')}-{saved.get('end')} {zone}"
    timer.ActiveHours.parse(hours)
    return hours


def _file(saved: dict[str, Any], key: str, usual: tuple[str, ...]) -> Path | None:
    """Return the path that a setting names, else the first usual one that exists."""
    if not (named := saved.get(key)):
        return next(filter(Path.exists, map(_expanded, usual)), None)
    if not isinstance(named, str) or "\0" in named:
        raise ValueError(f"{key} must be a path")
    return _expanded(named)


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises on `~nobody`)
