"""Bearer secrets, of which only a hash is stored."""

import hashlib
import secrets


def generate(prefix: str = "") -> str:
    return prefix + secrets.token_hex(24)


def secret_hash(secret: str) -> str:
    # The secrets are random, so a fast hash is enough. It is not keyed with SECRET_KEY, so that
    # changing that key leaves every token working.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
