"""This machine's saved settings, and names for the files that it keeps."""

import hashlib
import os
from typing import Any

from selfimprove.client.errors import ClientError, NotConnected
from selfimprove.core import client_config


def settings() -> dict[str, Any]:
    try:
        return client_config.read()
    except (OSError, ValueError) as error:
        raise NotConnected(
            f"Cannot read {client_config.path()}: {error}. Mend it or delete it."
        ) from error


def save(**changes: object) -> None:
    """Change saved settings. Raises ClientError if the file cannot be written."""
    try:
        client_config.update(**changes)
    except OSError as error:
        raise ClientError(f"Cannot write {client_config.path()}: {error.strerror}.") from error


def address_and_token() -> tuple[str, str]:
    """Read the server's address and token: from the environment, else the saved settings."""
    saved = settings()
    url = os.environ.get("SELFIMPROVE_URL") or saved.get("url", "")
    token = os.environ.get("SELFIMPROVE_TOKEN") or saved.get("token", "")
    return str(url).strip(), str(token).strip()


def short_hash(text: str) -> str:
    """Hash a text into 24 characters, to name a file after a secret token or a long path."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]
