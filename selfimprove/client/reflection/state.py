"""This machine's copy of a timer, in the format of `state_file`."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from selfimprove.client import config
from selfimprove.client.config import short_hash
from selfimprove.client.reflection.settings import Settings
from selfimprove.core import home

# Tells what we wrote from what the earlier tool left, which a new timer takes over.
_OURS = "kept_by"


@dataclass(frozen=True)
class State:
    reflected_at: datetime | None = None
    count: int = 0

    @property
    def in_words(self) -> str:
        """Format the time of the last reflection, or "never"."""
        at = self.reflected_at
        return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}" if at else "never"


def read(settings: Settings) -> State:
    """Read this machine's copy of the timer, else the one in `state_file`."""
    inherited = settings.state_file and _read(settings.state_file, ours=False)
    return _read(_own_file(settings), ours=True) or inherited or State()


def write(settings: Settings, state: State) -> None:
    """Save this machine's copy of the timer, if it can. The server or the spool has it too."""
    fields = {
        "last_reflection": int(state.reflected_at.timestamp()) if state.reflected_at else 0,
        "last_reflection_human": state.in_words,
        "reflection_count": state.count,
        _OURS: "selfimprove",
    }
    with suppress(OSError):
        home.folder("reflection")
        for path in filter(None, (_own_file(settings), settings.state_file)):
            path.parent.mkdir(parents=True, exist_ok=True)
            home.write(path.resolve(), json.dumps(fields, indent=2) + "\n")


def _own_file(settings: Settings) -> Path:
    """Return the file that holds the timer for this token and agent."""
    _, token = config.address_and_token()
    return home.location() / "reflection" / f"{short_hash(f'{token} {settings.agent}')}.json"


def _read(path: Path, *, ours: bool) -> State | None:
    """Read a timer from a file, or return None if it is unusable or of the other kind."""
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError):
        saved = json.loads(path.read_bytes())
        seconds, count = int(saved["last_reflection"]), int(saved.get("reflection_count", 0))
        if seconds > 0 and count >= 0 and (_OURS in saved) == ours:
            return State(min(datetime.fromtimestamp(seconds, UTC), datetime.now(UTC)), count)
    return None
