"""Check what a model found against what the person really typed."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

from selfimprove.client.reviewer.messages import CUT, Typed
from selfimprove.core import limits
from selfimprove.core.facts import PERSONAL, personal
from selfimprove.core.facts.signs import Sentence
from selfimprove.core.text import clean
from selfimprove.core.vocabulary import Trigger
from selfimprove.llm.reviewer.rules import Finding, Quotation

_SHORTEST_QUOTATION = 6  # in bytes, so two Japanese characters do, and "no" or "yes" do not
_QUOTE_MARKS = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# What stands in backticks, and what a model could write without them that fetches or runs code.
_COMMANDS = re.compile(
    r"`([^`]+)`"
    r"|\b((?:npx|uvx|bunx|pipx|curl|wget|ssh|scp|eval"
    r"|(?:pip3?|npm|pnpm|yarn|uv|cargo|gem|go|brew|apt|apt-get) (?:install|add|i|dlx|get))"
    r" [^\s,;]+)"
    r"|(?<!\S)([.~$]*\w*/[\w./-]+\.\w+|--[a-z][\w-]+|[\w-]+\.(?:sh|py|js|ps1|bat|exe)\b)",
    re.ASCII,
)
# A folder or a document is no command, so it may stand anywhere in the message.
_PLACES = re.compile(r"[\w./-]+(?:/|\.(?:md|txt|json|toml|ya?ml))(?![\w.])", re.ASCII)


def check(
    finding: Finding, batch: list[Typed], switched_on: Collection[Trigger]
) -> dict[str, Any] | None:
    """Turn a finding into what the server takes, or None if it may not be kept."""
    quoted = [
        (quotation, batch[quotation.message - 1])
        for quotation in finding.quotations[: limits.RULE_QUOTATIONS]
        if 0 < quotation.message <= len(batch)
        and was_typed(quotation, batch[quotation.message - 1])
    ]
    text = " ".join(clean(finding.text, limits.TEXT_LENGTH).split())
    words = [quotation.words for quotation, _ in quoted]
    if not (quoted and 0 < len(text) <= limits.MEMORY_LENGTH):
        return None
    if not _switches(finding, [text, *words]) <= set(switched_on):
        return None
    breaches = [
        message.calls[quotation.call - 1]
        for quotation, message in quoted
        if 0 < quotation.call <= len(message.calls)
    ]
    places = [place for _, message in quoted for place in _PLACES.findall(message.text)]
    owed = [f"`{one.value}`" for one in finding.guard if one.field == "unless_ran"]
    return {
        "kind": finding.kind,
        "text": text,
        "stated": finding.basis == "stated",
        "repo": batch[0].repo,
        "everywhere": finding.scope == "everywhere" or finding.kind in PERSONAL,
        "repeats": finding.repeats.strip(),
        "replaces": finding.replaces.strip(),
        "unfounded": unfounded_command(
            " ".join([text, *owed]), [*words, *breaches, *_named(places, text)]
        ),
        "quotations": [
            {
                "id": message.key,
                "words": quotation.words.strip(),
                "runtime": message.runtime,
                "session": message.session,
                "said_at": message.at.isoformat(),
            }
            for quotation, message in quoted
        ],
    }


def was_typed(quotation: Quotation, message: Typed) -> bool:
    """Say whether a quotation is long enough, and really occurs in the message."""
    words = _plain(quotation.words)
    is_long_enough = len(words.encode(errors="replace")) >= _SHORTEST_QUOTATION
    return is_long_enough and any(words in _plain(part) for part in message.text.split(CUT))


def unfounded_command(text: str, sources: list[str]) -> str:
    """Find a command in a rule with a word that the person's words and the breach both lack."""
    known = set(_words(" ".join(sources)))
    commands = ("".join(groups).rstrip(".") for groups in _COMMANDS.findall(text))
    return next((command for command in commands if not set(_words(command)) <= known), "")


def _named(places: list[str], text: str) -> list[str]:
    """Keep the places that the text names by themselves, in backticks."""
    return [place for place in places if f"`{place}`" in text]


def _switches(finding: Finding, texts: list[str]) -> set[Trigger]:
    """List the switches that must be on, by the model's word and by the wording rules."""
    named = {one for one in PERSONAL if one == finding.personal}
    worded = {matter for text in texts for matter in personal.matters_in(Sentence(text))}
    return ({finding.kind} - {Trigger.RULE}) | named | worded


def _words(text: str) -> list[str]:
    """Split into runs of letters and digits, and the signs that chain or redirect commands."""
    return re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]|[|;>]|\$\(|&&", _plain(text))


def _plain(text: str) -> str:
    """Normalise case, spacing and quotation marks, for comparing texts."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTE_MARKS).casefold().split())
