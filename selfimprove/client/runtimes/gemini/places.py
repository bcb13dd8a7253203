"""Where Gemini CLI keeps its settings and sessions."""

import os
from pathlib import Path

PROJECT_FILE = ".project_root"  # beside `chats`: the only record of the sessions' folder


def user_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini").expanduser().absolute()


def usual_places() -> list[Path]:
    """List each project's chats. Those of an unknown folder are left out, as it may be excluded."""
    return [file.with_name("chats") for file in user_folder().glob(f"tmp/*/{PROJECT_FILE}")]
