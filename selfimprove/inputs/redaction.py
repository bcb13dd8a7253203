"""The server's redaction: the shared rules, and a scanner that knows vendors' token shapes.

Only the offline `Scanner` is used. Nothing is ever sent to a vendor to be validated or revoked.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial

from django.conf import settings
from kingfisher_sdk import Finding, Rules, Scanner

from selfimprove.core import text as core_text
from selfimprove.core.redaction import MARK, Span, find_by_rule, find_secrets, looks, redact
from selfimprove.projects import terms

# Shorter text has no room for a token and the prefix or keyword that identifies it.
_SHORTEST_FINDING = 16
# The scanner also reports what merely goes with a credential.
_PUBLIC_RULE = re.compile(r"-(?:id|pub-key|public-key)(?:\.\d+)?$")
# Some findings are a whole file, address or connection string, with a secret somewhere inside.
_BLOCK = re.compile(r"[\s;]|://")
_CREDENTIAL_WORD = re.compile(rb"key|token|secret|pass|auth|cred|bearer", re.IGNORECASE)
_CONTEXT_BYTES = 60

_building = threading.Lock()


def clean(text: str, limit: int) -> str:
    """Make text fit to store, with both layers of redaction and the project's own terms."""
    return core_text.clean(text, limit, partial(redact, find=partial(_find_all, find_secrets)))


def clean_name(text: str, limit: int) -> str:
    """Clean an id or a repo's name, which may look random without being a secret."""
    return core_text.clean(text, limit, partial(redact, find=partial(_find_all, find_by_rule)))


def warm_up() -> None:
    """Build the scanner now, so that the first request does not wait for it."""
    _scanner()


def _find_all(find_shared: Callable[[str], Iterable[Span]], text: str) -> list[Span]:
    """Locate the secrets and the project's terms. Only the first are the same for every project."""
    return [*_find(find_shared, text), *terms.find(text)]


@lru_cache(maxsize=16)  # a batch's events name the same session, repo, runtime and tool
def _find(find_shared: Callable[[str], Iterable[Span]], text: str) -> tuple[Span, ...]:
    """Locate secrets with the shared rules and the scanner.

    Both read the same text: the scanner knows some secrets only by an id that stands nearby.
    """
    ours = list(find_shared(text))
    return (*ours, *(span for span in _scan(text) if not _is_handled_block(text, span, ours)))


def _is_handled_block(text: str, finding: Span, ours: list[Span]) -> bool:
    """Check whether the shared rules took the secret out of a block, leaving its context."""
    start, end = finding
    return bool(_BLOCK.search(text, start, end)) and any(start <= at < end for at, _ in ours)


def _scan(text: str) -> Iterator[Span]:
    """Yield the spans of the secrets that the scanner finds."""
    if len(text) < _SHORTEST_FINDING:
        return
    data = text.encode()
    for finding in _scanner().scan(data):
        location = finding.location
        start, end = location["start_offset"], location["end_offset"]
        if _is_secret(finding, before=data[max(0, start - _CONTEXT_BYTES) : start]):
            yield _characters(data, start), _characters(data, end)


def _is_secret(finding: Finding, before: bytes) -> bool:
    """Say whether a finding of the scanner is really a secret."""
    # An invisible finding is one part of a credential: an id, a host, or its secret half.
    if _PUBLIC_RULE.search(finding.rule_id) or not (finding.visible or "secret" in finding.rule_id):
        return False
    if finding.is_base64_encoded:
        return True
    if _BLOCK.search(finding.secret):
        return MARK not in finding.secret
    # A vendor's name near a commit hash or a UUID is enough for some of the scanner's rules.
    if re.fullmatch(r"[0-9a-fA-F-]+", finding.secret):
        return _CREDENTIAL_WORD.search(before) is not None
    return MARK not in finding.secret and looks.is_unusual(finding.secret)


def _characters(data: bytes, offset: int) -> int:
    """Convert the scanner's offset in bytes to one in characters."""
    return len(data[:offset].decode(errors="ignore"))


def _scanner() -> Scanner:
    with _building:
        return _build_scanner()


@cache
def _build_scanner() -> Scanner:
    # With no policy it obeys no `kingfisher:ignore` in the text. De-duplication would report a
    # secret only the first time that this process sees it.
    return Scanner(Rules(cache_dir=settings.SCANNER_CACHE_DIR), dedup=False, policy=None)
