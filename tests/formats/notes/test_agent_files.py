"""Instruction files and Claude Code's memory folder."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.sync import block
from selfimprove.client.transfer import notes
from selfimprove.formats.notes import builder, instructions, reading
from tests.support.settings_files import write

FEEDBACK = """---
name: release-day
description: When to ship: not at the week's end
metadata:
  type: feedback
---

Never release on a Friday.

**Why:** Nobody is on call.

**How to apply:** Check the calendar first.
"""


def lessons(text, name="CLAUDE.md"):
    return [note.lesson for note in reading.read(name, text).records]


def found(*paths):
    readings = notes.find(paths).readings
    notes.confine(readings, "")
    return [record for one in readings for record in one.records]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Things to avoid\n- global state\n", ["Things to avoid: global state"]),
        ("NEVER\n\n- push to main\n", ["NEVER: push to main"]),
        ("Never use var\n- Use tabs\n", ["Never use var", "Use tabs"]),
        ("# Shop\n## Rules\n- Use pnpm.\n- No `any`", ["Use pnpm.", "No `any`"]),
        ("## Git\n- Never force-push.", ["Git: Never force-push."]),
        ("**Never:**\n- Commit keys\n\nAlways:\n- Ask", ["Never: Commit keys", "Always: Ask"]),
        ("## Don't\n### Data\n- Drop tables", ["Don't: Data: Drop tables"]),
        ("To release:\n1. Bump it\n2. Tag it", ["To release:\n1. Bump it\n2. Tag it"]),
        ("Before a push, run:\n\n```\nmake\n```", ["Before a push, run:\n```\nmake\n```"]),
        ("Use tabs.\nKeep files short.", ["Use tabs.", "Keep files short."]),
        ("Do\xa0not\xa0touch the lockfile.", ["Do not touch the lockfile."]),
        ("## Never edit the lockfile", ["Never edit the lockfile"]),
        ("Antworte immer auf Deutsch.", ["Antworte immer auf Deutsch."]),
        ("## Layout\n- `a/` - the API\n- `b/` - never edit", ["Layout: `b/` - never edit"]),
    ],
)
def test_a_rule_is_a_lesson_with_what_it_needs_of_its_place(text, rules):
    assert lessons(text) == rules


def test_what_states_no_rule_is_reported():
    read = reading.read("AGENTS.md", "# Shop\n\nThis is a storefront.\n\n@docs/more.md\n")
    assert [(one.line, one.reason) for one in read.skipped] == [
        (3, instructions.NO_RULE),
        (5, instructions.INCLUDE),
    ]


@pytest.mark.parametrize(
    ("head", "scope"),
    [
        ("globs: src/**/*.{ts,tsx},*.css", "For `src/**/*.{ts,tsx}`, `*.css`: "),
        ('paths:\n  - "api/**"', "For `api/**`: "),
        ("globs: *.ts\nalwaysApply: true", ""),
        ("globs:\nalwaysApply: false", ""),
    ],
)
def test_a_rule_keeps_the_files_that_it_is_for(head, scope):
    text = f"---\n{head}\n---\n- Use tabs.\n"
    assert lessons(text, ".cursor/rules/a.mdc") == [f"{scope}Use tabs."]


@pytest.mark.parametrize("name", ["AGENTS.md", "MEMORY.md", "LESSONS_LEARNED.md"])
def test_the_synced_block_is_never_imported(name):
    text = block.put(None, "- Use pnpm.") + "\n- Use tabs.\n"
    [record] = reading.read(name, text).records
    assert ("tabs" in str(record), record.line) == (True, text.count("\n"))


@given(st.lists(st.sampled_from(["- ", "1. ", "# ", "Never", ":", "\n", "```", "|", "**", "  "])))
def test_any_text_reads_without_an_empty_lesson(parts):
    assert all(lessons("".join(parts)))
    assert all(lessons("---\nname: a\ntype: feedback\n---\n" + "".join(parts), "a.md"))


def test_a_checkouts_rules_stay_in_that_repo_and_folder(tmp_path):
    write(tmp_path / ".git/config", '[remote "origin"]\nurl = git@example.com:acme/api.git\n')
    write(tmp_path / ".cursorrules", "Use tabs.")
    write(tmp_path / "web/AGENTS.md", "Use pnpm.")
    write(tmp_path / "CLAUDE.local.md", "Use my own key.")
    assert [(note.lesson, note.repo) for note in found(tmp_path)] == [
        ("Use tabs.", "example.com/acme/api"),
        ("In `web/`: Use pnpm.", "example.com/acme/api"),
    ]


@pytest.mark.parametrize("named", ["", "MEMORY.md"])
def test_a_memory_folder_gives_its_topics_and_not_its_index(tmp_path, named):
    folder = tmp_path / "projects/-srv-shop/memory"
    write(folder.parent / "session.jsonl", "{}\n" + json.dumps({"cwd": "/srv/shop"}))
    write(folder / "MEMORY.md", "# Index\n\n- [Release day](a.md) — when to ship\n")
    write(folder / "a.md", FEEDBACK)
    write(folder / "b.md", "---\nname: role\ntype: user\n---\nAnn is new to React.\n")
    write(folder / "c.md", "# Debugging\n- The database is on port 5433\n")

    rule, person, fact = found(folder / named)
    assert rule.lesson == "Never release on a Friday.\n\nHow to apply: Check the calendar first."
    assert (rule.cause, rule.repo) == ("Nobody is on call.", "/srv/shop")
    assert (person.text, person.private) == ("role: Ann is new to React.", True)
    assert (fact.text, fact.private) == ("The database is on port 5433", False)


@pytest.mark.parametrize(
    ("body", "lesson"),
    [
        ("**問題**: ロックがあった。\n\n**心得**: 先に止める。", "先に止める。"),
        ("**Problem**: It was locked.\n\n**Going forward**: Stop it first.", "Stop it first."),
        ("**Problem**: It was locked.\n\n**Impact**: The site was down.", ""),
        ("Stop it first.\n\n**How to apply:** Look at `ps`.", "Stop it first.\n\nLook at `ps`."),
    ],
)
def test_an_entrys_rule_is_its_lesson_and_one_without_is_reported(body, lesson):
    read = reading.read("lessons.md", f"## 2026-03-04: The migration hung\n\n{body}\n")
    assert [note.lesson for note in read.records] == [lesson]
    assert [one.reason for one in read.skipped] == ([] if lesson else [builder.NO_LESSON])
