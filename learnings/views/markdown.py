"""A learning as Markdown, to paste into a ticket, a chat or a prompt."""

from learnings.guards import counts
from learnings.models import Learning
from selfimprove.formats.exports.markdown import blocks, one_line, section, sections
from selfimprove.formats.notes.quoting import fence


def of(learning: Learning, url: str) -> str:
    """Write a learning as a Markdown document."""
    lesson = learning.lesson
    facts = [
        learning.get_status_display(),
        f"{learning.severity} severity",
        f"{learning.count:,} event{'' if learning.count == 1 else 's'}",
        f"last seen {learning.last_seen.astimezone(learning.project.zone):%Y-%m-%d}",
    ]
    account = [
        (f"Lesson ({lesson.trust})", lesson.text) if lesson else ("", ""),
        ("Guards", "\n".join(one.in_words for one in counts.count(learning.guards.all()))),
        ("What happened", "" if learning.context == learning.title else learning.context),
        ("What went wrong", learning.issue),
        ("Cause", learning.cause),
        ("Correction", learning.correction),
    ]
    text = blocks(
        f"## {one_line(learning.title)}",
        f"{', '.join(facts)}. [{learning.slug}]({url})",
        sections("###", account),
        _evidence(learning),
    )
    return f"{text}\n"


def _evidence(learning: Learning) -> str:
    """Write the latest captured event and its recovery as Markdown."""
    event = learning.events.exclude(key=None).order_by("-occurred_at").first()
    if event is None:
        return ""
    shown = "\n".join(filter(None, [event.command, event.output]))
    recovery = (event.recovery or {}).get("command")
    return blocks(
        section("### Latest event", shown and fence(shown)),
        section("### What worked", fence(recovery) if recovery else ""),
    )
