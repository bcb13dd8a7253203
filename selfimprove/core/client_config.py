"""The client's settings file. `serve` writes the first one, so both sides know its format."""

import json
from pathlib import Path
from typing import Any

from selfimprove.core import home


def path() -> Path:
    return home.location() / "client.json"


def read() -> dict[str, Any]:
    """Read the saved settings, if any. Raises ValueError when the file is damaged."""
    try:
        settings = json.loads(path().read_bytes())
    except FileNotFoundError:
        return {}
    if not isinstance(settings, dict):
        raise ValueError("it does not hold a JSON object")
    return settings


def update(**changes: Any) -> None:
    home.folder()
    home.write(path(), json.dumps(read() | changes, indent=2) + "\n")
