"""File names for things that cannot be one: a token is secret, and a path is too long."""

import hashlib


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:24]
