"""Which model to call, where, and with what key."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from selfimprove.llm.errors import Unavailable

# Given to the SDKs in so many words, or they would take an address from their own variables.
_HOSTED = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_WORD = r"[!-~]+"


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    url: str
    key: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def parse(model: str, url: str, key: str) -> Endpoint:
    """Build an endpoint from the model's settings, or refuse them.

    No message quotes a value, since a key may have been pasted into the wrong variable.
    """
    provider, _, name = model.strip().partition(":")
    url, key = url.strip().rstrip("/"), key.strip()
    if provider not in _HOSTED or not re.fullmatch(_WORD, name):
        raise Unavailable(
            "SELFIMPROVE_MODEL must be openai:NAME or anthropic:NAME. "
            "For Ollama, llama.cpp or vLLM, use openai:NAME and set SELFIMPROVE_MODEL_URL."
        )
    if url and not _is_plain_address(url):
        raise Unavailable(
            "SELFIMPROVE_MODEL_URL must be an address such as http://localhost:11434/v1, "
            "with no password or query in it."
        )
    if key and not re.fullmatch(_WORD, key):
        raise Unavailable("SELFIMPROVE_MODEL_KEY has a space or a character that no key has.")
    if not url and not key:  # or a forgotten address would send evidence to a stranger
        raise Unavailable(
            "Set SELFIMPROVE_MODEL_KEY for a hosted model, or SELFIMPROVE_MODEL_URL for your own."
        )
    if provider == "anthropic":
        url = url.removesuffix("/v1")  # its SDK adds that
    return Endpoint(provider, name, url or _HOSTED[provider], key)


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(has_address) and "@" not in parts.netloc and not re.search(r"[\s?#]", url)
