"""The four pages at the top of the tree."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from selfimprove.core.vocabulary import Category, Status, Trust
from selfimprove.formats.exports.cyber_bye import words
from selfimprove.formats.exports.markdown import blocks, one_line
from selfimprove.formats.exports.records import Figures, Learned, Night, Recurring, Remembered
from selfimprove.formats.notes.quoting import protect

_LASTING = (Category.BOND, Category.RULES, Category.BEHAVIORS)


def review_log(nights: Iterable[Night]) -> Iterator[str]:
    """Write the review log, with a section for each night."""
    yield "# Review Log\n"
    for night in nights:
        yield (
            f"\n## {words.ist(night.at)}\n"
            f"- Raw reviewed: {night.reviewed} | Self-fixed: {night.fixed} | "
            f"Escalated: {night.escalated} | Patterns: {night.patterns}\n"
            f"- Notable: {one_line(night.notable) or 'nothing'}\n"
        )


def journal(entries: Iterable[str]) -> Iterator[str]:
    """Write the improvement journal from its entries."""
    yield "# Improvement Journal\n"
    yield from entries


def journal_entry(learning: Learned) -> str:
    """Write a learning's journal entry, or "" if it is not promoted."""
    if learning.status != Status.PROMOTED:
        return ""
    head = (
        f"## {learning.slug}\n"
        f"- Promoted: {words.ist(learning.status_since)}\n"
        f"- Category: {words.category(learning)}\n"
        f"- Trust: {learning.trust or 'none'}\n"
        f"- Entry: {words.improvement_path(learning)}"
    )
    return f"\n{blocks(head, protect(learning.lesson))}\n"


def soul(lines: Iterable[str]) -> Iterator[str]:
    """Write SOUL.md. Agents take it for instructions, so it holds only approved text."""
    yield "# Soul\n\nThe approved rules, habits and lessons.\n\n"
    yield from lines


def soul_fact(fact: Remembered) -> str:
    """Format an approved, lasting memory entry as an item of SOUL.md, or return ""."""
    is_lasting = fact.is_approved and fact.category in _LASTING
    return _item(fact.text, fact.repo) if is_lasting else ""


def soul_lesson(learning: Learned) -> str:
    """Format an approved, served lesson as an item of SOUL.md, or return ""."""
    is_approved = learning.is_served and learning.trust == Trust.APPROVED
    return _item(learning.lesson, learning.repo) if is_approved else ""


def stats(figures: Figures, patterns: list[Recurring]) -> Iterator[str]:
    """Write the statistics page."""
    totals = figures.totals
    yield (
        "# Stats\n\n## Totals\n"
        f"- Total captured: {totals['captured']}\n"
        f"- Self-fixed: {totals['self_fixed']}\n"
        f"- Escalated: {totals['escalated']}\n"
        f"- Promoted: {totals['promoted']}\n"
        f"- Active patterns: {sum(pattern.is_active for pattern in patterns)}\n"
        "\n## By Type\n| Type | Count | Fixed | Escalated |\n|---|---|---|---|\n"
    )
    for name, row in figures.by_type.items():
        counts = (str(row[column]) for column in ("captured", "self_fixed", "escalated"))
        yield f"| {name or 'no error type'} | {' | '.join(counts)} |\n"
    yield f"\n## 30-Day Trend\n{words.trend(figures)}\n\n| Day | Events |\n|---|---|\n"
    yield from (f"| {day} | {count} |\n" for day, count in figures.daily_events)


def _item(text: str, repo: str) -> str:
    where = f"\n  (In {one_line(repo)}.)" if repo else ""
    return f"- {indent(text, '  ').lstrip()}{where}\n"
