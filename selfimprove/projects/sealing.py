"""Encrypt what is kept for a moment, with a key that only the person's browser has."""

import base64
import hashlib
import json
from typing import Any

from cryptography.fernet import Fernet, InvalidToken


def seal(value: object, key: str) -> bytes:
    """Encrypt a JSON value. The key has to be random, as it is not stretched."""
    return _cipher(key).encrypt(json.dumps(value).encode())


def unseal(sealed: bytes | memoryview | None, key: str) -> Any:
    """Give the value back, or None if it is gone or this is not its key."""
    try:
        return json.loads(_cipher(key).decrypt(bytes(sealed or b"")))
    except InvalidToken:
        return None


def _cipher(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(b"seal " + key.encode()).digest()))
