"""Remove secrets from text and leave their context.

Every rule reads the same text and reports spans, which are then masked together, so no rule can
hide from another what it needs to see. docs/keep-secrets-out.md says what can slip through.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache

from selfimprove.core.redaction import (
    assignments,
    commands,
    entropy,
    files,
    looks,
    prose,
    requoting,
    shapes,
    tables,
    web,
)
from selfimprove.core.redaction.rule import Rulebook
from selfimprove.core.redaction.spans import MARK, Span, blank, mask, occurrences

__all__ = ["MARK", "Span", "find_by_rule", "find_secrets", "redact", "remove", "secret_values"]

_ALL_RULES = Rulebook(
    rule
    for kind in (shapes, assignments, commands, web, files, tables, prose)
    for rule in kind.RULES
)
_COMMAND_RULES = Rulebook(commands.RULES)
# Masking one secret can change how its neighbour reads. The bound keeps hostile text linear.
_PASSES = 4


def redact(text: str, find: Callable[[str], Iterable[Span]] | None = None) -> str:
    """Replace each secret with `MARK`, also where it is repeated.

    Redacting the result again changes nothing.
    """
    for _ in range(_PASSES):
        if not (spans := list((find or find_secrets)(text))):
            break
        masked = mask(text, [*spans, *occurrences(text, _values(text, spans))])
        if masked == text:
            break
        text = masked
    return text


def remove(text: str, values: Collection[str]) -> str:
    """Replace every occurrence of known secrets with `MARK`."""
    return mask(text, occurrences(text, values)) if values else text


def secret_values(text: str) -> set[str]:
    """Return the secrets of a text that are distinctive enough to remove from other texts."""
    return _values(text, find_secrets(text))


@lru_cache(maxsize=16)  # an event's texts are read for their values, then again to be masked
def find_secrets(text: str) -> tuple[Span, ...]:
    """Locate secrets by rule and by randomness. Spans come in no order, and may overlap."""
    ruled = tuple(find_by_rule(text))
    # A rule knows where a secret starts and ends better than a token's outline does.
    return ruled + tuple(entropy.find(blank(text, ruled) if ruled else text))


def find_by_rule(text: str) -> Iterator[Span]:
    """Locate the secrets that their shape or context gives away. A random id is not one."""
    yield from requoting.at_every_level(text, _ALL_RULES.find)
    yield from requoting.in_lists(text, _COMMAND_RULES.find)


def _values(text: str, spans: Iterable[Span]) -> set[str]:
    """Return the secrets at these spans that are unusual enough to remove elsewhere."""
    values = {text[start:end] for start, end in spans}
    values |= set(map(requoting.undo, values))
    return {value for value in values if looks.is_unusual(value) and MARK not in value}
