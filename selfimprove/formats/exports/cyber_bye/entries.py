"""The files that each hold one thing."""

import re
from collections.abc import Iterator

import yaml

from selfimprove.core.vocabulary import Status
from selfimprove.formats.exports import File, markdown
from selfimprove.formats.exports.cyber_bye import words
from selfimprove.formats.exports.cyber_bye.words import IST, ist
from selfimprove.formats.exports.markdown import Pairs, blocks, fields, section, sections
from selfimprove.formats.exports.records import Learned, Recurring, Remembered, Scheduled, Workspace
from selfimprove.formats.notes.quoting import protect

NIGHTLY = "nightly-review"
NIGHTLY_PURPOSE = "Review the day's errors"
# An import passes over what only repeats another entry.
_GENERATED = ("Generated", "selfimprove")
_FOLDERS = {Status.RAW: "raw", Status.ESCALATED: "escalated"}


def of_learning(learning: Learned) -> Iterator[File]:
    """Yield a learning's files: its error, fix and improvement entries, as they apply."""
    if words.is_error(learning):
        yield _error(learning)
    if words.is_fixed(learning):
        yield words.fix_path(learning), [_fix(learning)]
    if words.is_improvement(learning):
        yield words.improvement_path(learning), [_improvement(learning)]


def pattern(found: Recurring) -> str:
    """Write a pattern's entry."""
    meta = [
        ("Error type", found.error_type or words.UNTYPED),
        ("Context area", markdown.one_line(found.area)),
        ("Frequency", f"{found.count} in 30 days"),
        ("First seen", ist(found.first_seen)),
        ("Last seen", ist(found.last_seen)),
        ("Status", "active" if found.is_active else "resolved"),
        _GENERATED,
    ]
    affected = section("## Affected Errors", "\n".join(f"- {slug}" for slug in found.slugs))
    return _entry(f"Pattern: {markdown.one_line(found.name)}", meta, [], affected) + "\n"


def memory(fact: Remembered, number: int) -> File:
    """Return the path and text of a memory entry's file."""
    start = re.findall(r"[a-z0-9]{1,24}", fact.text.lower())[:3]
    slug = "-".join([f"{number:04}", *start])
    content = f" {fact.text}" if markdown.fits(fact.text) else f"\n{protect(fact.text)}"
    lines = [
        ("Tag", fact.tag),
        ("Updated", ist(fact.updated)),
        ("Repo", markdown.one_line(fact.repo)),
    ]
    head = "".join(f"{name}: {value}\n" for name, value in lines if value)
    return f"memory/{fact.category}/{slug}.md", [f"# {slug}\n\n{head}Content:{content}\n"]


def cron(job: Scheduled) -> File:
    """Return the path and text of a temp job's file."""
    due = job.due_at.astimezone(IST)
    head = {
        "name": job.source_id,
        "type": "temp",
        "purpose": job.purpose,
        "fire_once": True,
        "auto_delete": True,
        "status": cron_status(job),
        "schedule_ist": f"{due:%H:%M} IST",
        "schedule_date": f"{due:%Y-%m-%d}",
        "created": ist(job.created_at),
        "due_at": markdown.moment(job.due_at),
        "action": job.action,
    }
    folder = "active" if job.status == "active" else "completed"
    body = sections("##", [("Task", job.message)])
    return f"crons/{folder}/{job.source_id}.md", [_with_front_matter(head, body)]


def cron_status(job: Scheduled) -> str:
    return "fired" if job.status == "completed" else job.status


def nightly_review(workspace: Workspace) -> File:
    """Write the review's cron. `schedule` is in `timezone`, unlike in cyber-bye's own."""
    at = workspace.next_review
    head = {
        "name": NIGHTLY,
        "type": "permanent",
        "purpose": NIGHTLY_PURPOSE,
        "fire_once": False,
        "auto_delete": False,
        "status": "active",
        "schedule_ist": f"{at.astimezone(IST):%H:%M} IST",
        "schedule": f"{at.minute} {at.hour} * * *",
        "timezone": str(at.tzinfo),
    }
    task = "Review each raw error: fix it once, or escalate it. Then write the review log."
    return f"crons/active/{NIGHTLY}.md", [_with_front_matter(head, section("## Task", task))]


def _error(learning: Learned) -> File:
    """Return the path and text of a learning's error entry."""
    meta = [
        ("Type", words.error_type(learning)),
        ("Status", words.status(learning)),
        ("Captured", ist(learning.first_seen)),
        ("fix_entry", words.fix_path(learning) if words.is_fixed(learning) else ""),
    ]
    path = f"errors/{_FOLDERS.get(learning.status, 'reviewed')}/{learning.slug}/entry.md"
    return path, [_whole(learning, meta)]


def _fix(learning: Learned) -> str:
    """Write a learning's fix entry."""
    meta = [
        ("Error slug", learning.slug),
        ("Fix type", words.fix_type(learning)),
        ("Created", ist(learning.status_since)),
        _GENERATED,
    ]
    texts = [
        ("Original Error", learning.title),
        ("Correct Version", learning.correction),
        ("Confidence", "high"),  # anything less escalates, and is no fix
        ("Lesson Learned", learning.lesson),
        ("Behavioral Change", learning.behaviour_change),
    ]
    return _entry(learning.slug, meta, texts)


def _improvement(learning: Learned) -> str:
    """Write a learning's improvement entry."""
    category = ("Category", words.category(learning))
    if not words.is_error(learning):
        return _whole(learning, [category, ("Created", ist(learning.first_seen))])
    meta = [
        category,
        ("Source type", words.fix_type(learning)),
        ("Created", ist(learning.status_since)),
        ("Origin slug", learning.slug),
        _GENERATED,
    ]
    texts = [
        ("What Was Wrong", learning.title),
        ("What Changed", learning.correction),
        ("Lesson Learned", learning.lesson),
        ("Behavioral Change", learning.behaviour_change),
    ]
    return _entry(learning.slug, meta, texts)


def _whole(learning: Learned, meta: Pairs) -> str:
    """Write the one entry that holds all of a learning."""
    meta = [
        *meta,
        ("Severity", learning.severity),
        ("Context area", learning.area),
        *markdown.exact(learning).items(),
    ]
    texts = [
        ("Title", learning.title),
        ("What Happened", learning.context),
        ("Issue", learning.issue),
        ("Correct Version", learning.correction),
        ("Why It Happened", learning.cause),
        ("Lesson Learned", learning.lesson),
    ]
    return _entry(learning.slug, meta, texts, markdown.extras("##", learning.extras))


def _entry(heading: str, meta: Pairs, texts: Pairs, rest: str = "") -> str:
    """Lay out an entry: its heading, its Meta list and its sections."""
    listed = section("## Meta", fields("- {}: {}", meta))
    return (
        blocks(f"# {heading}", listed, sections("##", [*texts, *markdown.spilled(meta)]), rest)
        + "\n"
    )


def _with_front_matter(head: dict[str, object], body: str) -> str:
    lines = "".join(f"{name}: {_scalar(value)}\n" for name, value in head.items())
    return blocks(f"---\n{lines}---", body) + "\n"


def _scalar(value: object) -> str:
    """Write a value on one line, so that it cannot end the front matter."""
    style = None if str(value).isprintable() else '"'
    return yaml.safe_dump(value, allow_unicode=True, width=2**31, default_style=style).split("\n")[
        0
    ]
