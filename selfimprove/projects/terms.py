"""A project's own redaction terms, which are in force while its request or its review runs.

Text is redacted as it is parsed, far below any code that knows the project. So, as with Django's
current time zone, each door says whose terms apply: the pages' gate, the API, admin and the review.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache

from selfimprove.core import text as core_text
from selfimprove.core.redaction import Span, find_secrets, redact
from selfimprove.projects.errors import Invalid
from selfimprove.projects.models import Project

TERMS = 200
SHORTEST_TERM = 3
TERM_LENGTH = 200

_whose: ContextVar[Callable[[], Project | None] | None] = ContextVar("whose terms", default=None)


def applied(project: Project | None) -> AbstractContextManager[None]:
    """Put the project's redaction terms in force for a block."""
    return applied_lazily(lambda: project)


@contextmanager
def applied_lazily(project: Callable[[], Project | None]) -> Iterator[None]:
    """Load the redaction terms for a request that is not yet authenticated."""
    before = _whose.set(project)
    try:
        yield
    finally:
        _whose.reset(before)


def find(text: str) -> list[Span]:
    """Where the terms in force stand, in any case and also inside a word."""
    whose = _whose.get()
    project = whose() if whose else None
    if project is None or not project.redaction_terms:
        return []
    folded = text.casefold()
    present = (pattern for term, pattern in _compiled(project.redaction_terms) if term in folded)
    return [match.span() for pattern in present for match in pattern.finditer(text)]


def clean(text: str, limit: int) -> str:
    """Redact and cut a name or a setting. Other text goes through `inputs.redaction`."""
    return core_text.clean(
        text, limit, lambda whole: redact(whole, lambda it: [*find_secrets(it), *find(it)])
    )


def checked(lines: str) -> str:
    """Validate redaction terms, and give them one to a line. A refusal quotes none of them."""
    terms: dict[str, str] = {}
    for number, line in enumerate(core_text.scrub(lines.removeprefix("\ufeff")).splitlines(), 1):
        if not (term := line.strip()):
            continue
        if not SHORTEST_TERM <= len(term) <= TERM_LENGTH:
            raise Invalid(
                f"A term has {SHORTEST_TERM} to {TERM_LENGTH} characters, "
                f"and the one on line {number} has {len(term):,}."
            )
        terms.setdefault(term.lower(), term)
    if len(terms) > TERMS:
        raise Invalid(f"A project has {TERMS} terms at most, and these are {len(terms):,}.")
    return "\n".join(terms.values())


@lru_cache(maxsize=64)
def _compiled(lines: str) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (term.casefold(), re.compile(re.escape(term), re.IGNORECASE)) for term in lines.splitlines()
    ]
