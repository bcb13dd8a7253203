import json
from datetime import UTC, datetime

import pytest

from selfimprove.formats.notes.reading import read, read_bytes
from tests.support import notes
from tests.support.notes import keenlycat, learning, read_all

RESOLUTION = """
### Root Cause
Two managers.

### 证据
日志

### Resolution
- **Resolved**: 2026-03-05T09:00:00Z
- **Commit/PR**: #12
- **Notes**: Removed package-lock.json.
"""


def records(text, path="notes.md"):
    return read(path, text).records


def titles(text, path="notes.md"):
    return [note.title for note in records(text, path)]


def test_a_pskoett_entry_keeps_every_field():
    more = "- Pattern-Key: deps.lock\n- Pattern-Key: deps.npm\n- **Recurrence-Count**: 2\n"
    [note] = records(learning(status="fixed (in v2)", more=more + RESOLUTION))
    assert (note.source_id, note.type, note.title) == (
        "LRN-20260304-001",
        "insight",
        "Use pnpm in this repo",
    )
    assert (note.context, note.cause) == ("The lockfile broke.", "Two managers.")
    assert note.lesson == "Use pnpm in this repo, always."
    assert note.correction == "Removed package-lock.json."
    assert (note.status, note.severity, note.area, note.count) == ("fixed", "high", "infra", 2)
    assert note.tags == ["node", "tooling"]
    assert note.extras == [
        ("Label", "best_practice"),
        ("Status", "fixed (in v2)"),
        ("Source", "conversation"),
        ("Pattern-Key", "deps.lock"),
        ("Pattern-Key", "deps.npm"),
        ("证据", "日志"),
        ("Resolved", "2026-03-05T09:00:00Z"),
        ("Commit/PR", "#12"),
    ]


def test_a_feature_request_teaches_no_lesson():
    [note] = records(
        "## [FEAT-20260304-A1B] export\n### Requested Capability\nCSV export\n"
        "### Complexity Estimate\nsimple\n### Suggested Implementation\nUse the csv module."
    )
    assert (note.type, note.title, note.lesson) == ("request", "CSV export", "")
    assert note.correction == "Use the csv module."
    assert note.first_seen.isoformat() == "2026-03-04T00:00:00"  # from its id


def test_an_entry_with_only_an_id_and_prose_is_kept():
    [note] = records("### LRN-20260304-LONGNAME: Quote your globs\nzsh expands them first.")
    assert note.lesson == "Quote your globs: zsh expands them first."


def test_dated_or_labelled_entries_count_among_those_with_ids():
    text = learning(1, "One") + "## 2026-03-05: Two\nSo.\n## Three\n**Rule:** So.\n"
    assert titles(text) == ["One", "Two", "Three"]


def test_sections_at_the_level_of_their_entry_are_still_its_own():
    assert records(learning().replace("### ", "## ")) == records(learning())


@pytest.mark.parametrize(
    "boilerplate",
    [
        f"```markdown\n{learning(9)}```\n",
        f"````\n{learning(9)}```\ncode\n```\n````\n",
        f"<!-- Like this:\n\n{learning(9)}-->\n",
        learning(9).replace("20260304-009", "YYYYMMDD-XXX"),
        "## Status Definitions\n\n| Status | Description |\n|---|---|\n| `pending` | Not done |\n",
        "## How to Use\n1. Read it\n2. Add to it\n\n## Format\n- Date: when\n- Rule: what\n",
        "Each entry should have:\n- **A date**\n- A summary\n",
        "```\n## [LRN-YYYYMMDD-XXX] x\n```\n## Promoting a learning\nMove it to AGENTS.md.\n",
        "## Entries\n\n_(No entries yet)_\n",
        "## [Short title]\n**Mistake:** [what]\n**Rule:** <the rule>\n",
        "## Example\n\n### 2026-01-01: Sample\n**Rule:** Do this.\n",
    ],
)
def test_templates_and_instructions_are_not_entries(boilerplate):
    top = f"# Learnings\n\nWhat we learned.\n\n**Areas**: docs | infra\n\n---\n\n{boilerplate}\n"
    assert titles(top) == []
    assert titles(top + learning()) == ["Use pnpm in this repo"]


def test_what_is_skipped_is_reported_with_its_line():
    text = "# Errors\n\n## Format\nLike so.\n\n## [ERR-YYYYMMDD-XXX] name\n"
    instructions = "Instructions for the file, not an entry."
    assert [(one.path, one.line, one.reason) for one in read("a/ERRORS.md", text).skipped] == [
        ("a/ERRORS.md", 3, f"{instructions} If it is one, add a date to its heading."),
        ("a/ERRORS.md", 6, "A template or a placeholder, not an entry."),
    ]


@pytest.mark.parametrize("opening", ["```", "<!--"])
def test_what_nobody_closed_does_not_swallow_later_entries(opening):
    assert titles(learning(1, "One", more=f"\n{opening}\n") + learning(2, "Two")) == ["One", "Two"]


def test_a_heading_in_an_errors_output_is_output():
    [note] = records(learning(more="\n### Error\n```text\n## [ERR-20260101-001] x\n---\n```\n"))
    assert note.issue == "## [ERR-20260101-001] x\n---"


@pytest.mark.parametrize(
    ("heading", "day"),
    [
        ("## 2026-04-07 — Pin it", 7),
        ("## [2026-04-07] Pin it", 7),
        ("## 2026-04-07: Pin it", 7),
        ("## Pin it (2026-04-07)", 7),
        ("## L001 — Pin it — 2026-04-07", 7),
        ("## 2026-04-07\n### Pin it", 7),
        ("## 2026-04-07\n### 14:05 — Pin it", 7),
        ("## 2026年4月7日\n### 1. Pin it", 7),
        ("### E005 — Pin it", None),
        ("### F001 — Pin it", None),
        ("### 1. Pin it", None),
        ("## Build\n### Node\n#### [ERR-001] Pin it", None),
    ],
)
@pytest.mark.parametrize(
    "body",
    [
        "**What happened:** It moved.\n**Rule:** Use a lockfile.",
        "- Context: It moved.\n- Prevention rule: Use a lockfile.",
        "**Kontext**: It moved.\n\n**Regel**\nUse a lockfile.",
        "- **背景**：It moved.\n- **教训**：Use a lockfile.",
        "##### Context\nIt moved.\n##### Lesson\nUse a lockfile.",
    ],
)
def test_free_form_headings_and_labels(heading, day, body):
    [note] = records(f"# Lessons\n\n{heading}\n{body}\n")
    assert (note.title, note.context, note.lesson) == ("Pin it", "It moved.", "Use a lockfile.")
    assert (note.first_seen and note.first_seen.day) == day


@pytest.mark.parametrize(
    "text",
    [
        "- Pin versions\n- Read the logs",
        "1. Pin versions\n\n2. Read the logs",
        "## Build\n- Pin versions\n## Debugging\n* Read the logs",
        "## 2026-04-07\n- Pin versions\n- Read the logs",
        "- 2026-04-07: Pin versions\n- [2026-04-08] Read the logs",
        "- **Pin versions**: they move.\n  - Even patches.\n- **Read the logs** — first.",
        "## 2026-04-07\n- [14:05] Pin versions\n  Type: build\n  Context: CI\n"
        "- [15:00] Read the logs",
        "## 2026-04-07\n- Mistake: Pin versions\n- Rule: a\n\n- Mistake: Read the logs\n- Rule: b",
        "| Date | What I got wrong | Correct answer |\n|-|-|-|\n"
        "| 2026-04-07 | Pin versions | a \\| b |\n| 2026-04-08 | Read the logs | c |",
        "## 2026-04-07: Release\n### 1. Pin versions\nYes.\n### 2. Read the logs\nYes.",
        "# 2026-04-07\n## Pin versions\nYes.\n# 2026-04-08\n## Read the logs\nYes.",
    ],
)
def test_an_entry_may_be_an_item_a_row_or_a_run_of_labels(text):
    assert titles(f"# Lessons\n\nWhat we know.\n\n{text}\n") == ["Pin versions", "Read the logs"]


def test_a_heading_that_states_a_lesson_owns_its_list():
    [note] = records("## Never rebase a shared branch\n- It rewrites history.\n- Merge instead.")
    assert note.lesson.startswith("Never rebase a shared branch: - It rewrites history.")


def test_a_file_of_corrections_or_errors_gives_that_type():
    text = "## 2026-04-07\n### 14:05 — Tabs\n- **Correction:** Use spaces\n- **Count:** 3\n"
    [note] = records(text, "self-improving/corrections.md")
    assert (note.type, note.lesson, note.count) == ("correction", "Use spaces", 3)
    assert note.first_seen.isoformat() == "2026-04-07T14:05:00"
    [note] = records("# Errors\n## 2026-04-07: Crash\nIt fell over.")
    assert (note.type, note.context, note.lesson) == ("error", "It fell over.", "")


@pytest.mark.parametrize(
    "text",
    [
        "\n## 2026-03-04 10:30 | git\n\n**Miss:** Pushed early\n**Fix:** Test first\n\n---\n",
        "## 2026-03-04\nTAG: git\nMISS: Pushed early\nFIX: Test first\n",
        "[2026-03-04 10:30]\n**TAG:** git\n**MISS:** Pushed early\n**FIX:** Test first\n",
        "[ 2026-03-04 ]\n\n- TAG: git\n- MISS: Pushed early\n- FIX: Test first\n",
        "[2026-03-04] TAG: git | MISS: Pushed early | FIX: Test first\n",
        "## 2026-03-04\n### TAG: git\nMISS: Pushed early\nFIX: Test first\n",
        "## 2026-03-04\nMISS: Pushed early\nFIX: Test first\nTAG: git\n",
    ],
)
def test_self_review_layouts(text):
    found = records(f"# Self-Review Log\n\nMisses and fixes.\n\n---\n{text}\n{text}")
    said = [(one.title, one.lesson, one.tags, one.first_seen.day) for one in found]
    assert said == 2 * [("Pushed early", "Test first", ["git"], 4)]


def test_a_date_holds_several_misses_and_placeholders_are_none():
    found = records(
        "## 2026-03-04\nTAG: a\nCONTEXT: CI\nMISS: One\nROOT CAUSE: Haste\nFIX: x\n\n"
        "TAG: b\nMISS: (none yet)\nFIX: (pending)\n\nMISS: Two\nFIX: y\n"
    )
    assert [(one.title, one.cause) for one in found] == [("One", "Haste"), ("Two", "")]


def test_a_hit_is_a_success():
    [note] = records("[2026-03-04]\nTAG: depth\nHIT: Asked first\nKEEP: Go on asking")
    assert (note.type, note.title, note.lesson) == ("success", "Asked first", "Go on asking")


def test_one_miss_does_not_make_a_file_of_lessons_a_self_review():
    text = "## Build\n- a\n- b\n## Git\n- c\n## Shell\n- d\n## Haste\nMiss: e\nFix: f"
    assert titles(text) == ["a", "b", "c", "d", "Haste"]


def test_a_record_of_another_schema_is_rescued_unless_it_breaks_off():
    whole = '{"ts": "2026-03-04", "title": "The "x" flag", "takeaway": "Drop it"}\n'
    reading = read("learnings.jsonl", whole[:-6] + "\n" + whole)
    assert [(one.title, one.lesson) for one in reading.records] == [('The "x" flag', "Drop it")]
    assert [one.line for one in reading.skipped] == [1]


@pytest.mark.parametrize("tags", ["deploy, ci", ["deploy", "ci"]])
def test_a_keenlycat_record(tags):
    [note] = records(keenlycat(tags=tags, mood={"calm": True}), "anything.txt")
    assert (note.type, note.context, note.issue) == ("error", "Deploying", "It timed out")
    assert (note.lesson, note.task_slug, note.tags) == (
        "Allow ten minutes",
        "ship",
        ["deploy", "ci"],
    )
    assert note.extras == [("mood", '{"calm": true}')]


@pytest.mark.parametrize("issue", ['He said "no"', "one\n\ntwo", 'got\n{"code": 5}\nback', "C:\\x"])
def test_a_broken_record_is_rescued_and_spoils_no_other(issue):
    reading = read("l.jsonl", keenlycat(issue="@").replace("@", issue) + "oops\n" + keenlycat())
    assert [note.issue for note in reading.records] == [issue, "It timed out"]
    assert reading.records[0].task_slug == "ship"
    assert [one.line for one in reading.skipped] == [2 + issue.count("\n")]


def test_a_cut_character_costs_only_itself():
    reading = read_bytes(
        "l.jsonl", keenlycat(issue="错误").encode().replace("误".encode(), b"\xe8")
    )
    assert reading.records[0].issue == "错\ufffd"
    assert "UTF-8" in reading.skipped[0].reason


def test_the_filler_of_an_automatic_capture_is_no_lesson():
    lesson = "Command 'npm' failed, review error message for details"
    [note] = records(keenlycat(correction="Review error and fix", lesson=lesson))
    assert (note.lesson, note.correction) == ("", "")


def test_records_may_be_an_indented_array():
    many = [json.loads(keenlycat(context=name)) for name in "ab"]
    assert titles(json.dumps(many, indent=2)) == titles(json.dumps(many)) == ["a", "b"]


def test_a_transcript_is_not_notes():
    line = '{"type":"user","timestamp":"2026-03-04T10:30:00Z","message":{"content":"hi"}}\n'
    assert read("s1.jsonl", line).format is None


SLUG = "2026-03-04-tool-misuse-wrong-flag-used"
TREE = {
    f"errors/reviewed/{SLUG}/entry.md": f"# {SLUG}\n\n## Meta\n- Type:      tool-misuse\n"
    "- Captured:  2026-03-04 16:00 IST\n- Context area: git\n\n"
    "## What Happened\nUsed -f.\n\n## Impact\nLost work.\n",
    f"fixes/{SLUG}/entry.md": f"# {SLUG}\n\n## Meta\n- Error slug: {SLUG}\n\n"
    "## Correct Version\n--force-with-lease\n\n## Lesson Learned\nNever force.\n",
    "errors/raw/2026-03-05-omission-forgot-the-tests/entry.md": "# Error: No tests\n\n"
    "**Type:** laziness\n**Mistake:** Skipped them\n**Root Cause:** Haste\n",
    "patterns/entry.md": "# Pattern: git\n\n## Meta\n- Error type: tool-misuse\n"
    "- Frequency: 4 in 30 days\n\n## Proposed Behavioral Change\nRead the help.\n",
    "memory/finance/rent.md": "# rent\nTag: Finance\nUpdated: 2026-03-04\nContent: Rent is due.\n",
    "crons/active/temp.md": notes.cron("2026-03-06"),
    "crons/active/nightly-review.md": "---\nname: n\ntype: permanent\nfire_once: false\n---\n",
    "REVIEW_LOG.md": "## 2026-03-04 23:00 IST\n- Notable: nothing\n",
}


def test_a_cyber_bye_tree():
    fixed, odd, pattern, fact, job = (one for file in read_all(TREE) for one in file.records)
    assert (fixed.title, fixed.error_type, fixed.area) == ("Used -f.", "tool-misuse", "git")
    assert (fixed.status, fixed.lesson) == ("fixed", "Never force.")
    assert fixed.first_seen == datetime(2026, 3, 4, 10, 30, tzinfo=UTC)
    assert ("Impact", "Lost work.") in fixed.extras
    assert (odd.title, odd.error_type, odd.first_seen.day) == ("No tests", "omission", 5)
    assert ("Type", "laziness") in odd.extras
    assert (pattern.type, pattern.count, pattern.lesson) == ("insight", 4, "Read the help.")
    assert (fact.text, fact.category, fact.tag) == ("Rent is due.", "finance", "Finance")
    assert (job.due_at, job.message) == (datetime(2026, 3, 6, 4, 30, tzinfo=UTC), "Run certbot.")


def test_memory_is_filed_by_its_headings_and_never_cut():
    long = " ".join(f"Step {number} has to come next." for number in range(30))
    reading = read(
        "MEMORY.md",
        "# Memory\n\nKept by hand.\n\n## Preferences\n- Short answers\n- (none yet)\n\n"
        f"## Hosts\n| Name | Port |\n|---|---|\n| db | 5433 |\n\n{long}\n\n{'x' * 600}\n",
    )
    short, row, *pieces = reading.records
    assert (short.text, short.category) == ("Preferences: Short answers", "behaviors")
    assert row.text == "Hosts: db | 5433"
    assert " ".join(piece.text.removeprefix("Hosts: ") for piece in pieces) == long
    assert max(len(piece.text) for piece in pieces) <= 500
    assert [one.line for one in reading.skipped] == [3, 7, 16]


def test_in_a_workspace_other_markdown_is_left_alone():
    text = "## Install\n- Run make\n"
    assert read("README.md", text, chosen=False).format is None
    assert read("tasks/lessons.md", text, chosen=False).records
    assert read("journal.md", learning(), chosen=False).records


@pytest.mark.parametrize(
    "body",
    [
        "**Correction:** Use pnpm here.\n**Action:** watch",
        "**Mistake 1 - the lockfile:** I ran npm. **Rule:** Use pnpm here.",
    ],
)
def test_the_lesson_is_what_teaches(body):
    [note] = records(f"## 2026-03-04 - Installing\n\n{body}\n")
    assert note.lesson == "Use pnpm here."


def test_paragraphs_under_the_title_are_reported():
    reading = read("lessons.md", "# Lessons\n\nUse pnpm here.\n\nPull before a rebase.\n")
    assert [one.line for one in reading.skipped] == [3, 5]
