"""Where Copilot CLI keeps its settings and sessions."""

import os
from pathlib import Path

HOOKS_FILE = "hooks/selfimprove.json"
REPO_FOLDER = ".github"
# Set by the hooks that are installed for one repo, which give way to the user's.
REPO_HOOK_VARIABLE = "SELFIMPROVE_REPO_HOOK"


def user_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser().absolute()


def transcript(session: str) -> Path:
    return user_folder() / "session-state" / session / "events.jsonl"


def usual_places() -> list[Path]:
    """List the transcripts themselves, as a session's folder also holds the agent's own files."""
    return list(user_folder().glob("session-state/*/events.jsonl"))
