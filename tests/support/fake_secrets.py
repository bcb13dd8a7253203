"""Secrets that look real and open nothing, built at run time so that none is in the repository."""

import base64
import json
import random
import string
import textwrap
import zlib

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
HEX = "0123456789abcdef"


def noise(length, alphabet=BASE62, seed=0):
    """Random characters: the same ones for the same arguments."""
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


def password(seed=0):
    """Has no shape of its own: only its context gives it away."""
    return f"q{noise(10, seed=seed)}7Z"


def github_token(seed=0):
    """Ends in a valid checksum, which the scanner checks."""
    body = noise(30, seed=seed)
    checksum = zlib.crc32(body.encode())
    return "ghp_" + body + "".join(BASE62[checksum // 62**n % 62] for n in reversed(range(6)))


def own_token(seed=0):
    return "selfimprove_" + noise(48, HEX, seed)


def aws_key_id(seed=0):
    return "AKIA" + noise(16, string.ascii_uppercase + "234567", seed)


def model_key(seed=0):
    return "sk-" + "proj-" + noise(48, seed=seed)


def jwt(seed=0):
    parts = [json.dumps({"alg": "HS256"}), json.dumps({"sub": seed}), noise(32, seed=seed)]
    return ".".join(base64.urlsafe_b64encode(part.encode()).decode().rstrip("=") for part in parts)


def key_lines(count=6, seed=0):
    """The body of a PEM block."""
    return textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(48 * count)).decode(), 64)


def pem_edge(word, kind="RSA PRIVATE KEY"):
    return f"-----{word} {kind}-----"


def private_key(count=6, seed=0):
    return "\n".join([pem_edge("BEGIN"), *key_lines(count, seed), pem_edge("END")])
