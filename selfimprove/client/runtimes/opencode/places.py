"""Where OpenCode keeps its sessions."""

import os
from pathlib import Path

DATABASE = "opencode.db"


def usual_places() -> list[Path]:
    """List its databases, one for each release channel. Their folder also holds snapshots."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "opencode").expanduser()
    if named := os.environ.get("OPENCODE_DB"):
        return [folder / named]
    return sorted(folder.glob("opencode*.db"))
