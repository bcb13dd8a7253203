"""A file as people save it gives what the clean one does, or a message that names the cause."""

import csv
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.formats.notes import quoting
from selfimprove.formats.notes.reading import read, read_bytes
from tests.support.corpus import DATA, needs_corpus
from tests.support.notes import cron, keenlycat, learning

CLEAN = {
    "LEARNINGS.md": learning(1) + learning(2, "Pin Node"),
    "lessons.md": "## 2026-03-04: Pin it\n**Mistake:** It moved.\n**Rule:** Use a lockfile.\n",
    "bullets.md": "- Pin versions\n- Read the logs\n",
    "self-review.md": "[ 2026-03-04 ]\nTAG: git\nMISS: Pushed early\nFIX: Test first\n",
    "learnings.jsonl": keenlycat() + keenlycat(context="Again"),
    "MEMORY.md": "## Rules\n- Ask first\n",
    "entry.md": "# 2026-03-04-omission-a-b-c\n## Meta\n- Status: raw\n## What Happened\nForgot.\n",
    "cron.md": cron("2026-03-04"),
}
LABEL = re.compile(r'\*\*[\w ]+:?\*\*|^###.*|^## Meta|^(?:- )?\w+:|"\w+":', re.MULTILINE)
CHANGES = {
    "a BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "upper case": lambda text: LABEL.sub(lambda label: label[0].upper(), text),
    "lower case": lambda text: LABEL.sub(lambda label: label[0].lower(), text),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "a title": lambda text: "# My notes\n\n" + text,
    "a plain title": lambda text: "My notes\n\n" + text,
    "no-break spaces": lambda text: text.replace("## ", "##\xa0").replace("- ", "-\xa0"),
    "no last newline": str.rstrip,
}


def result(path, text):
    return [
        replace(one, line=0, extras=[(name.lower(), value) for name, value in one.extras])
        for one in read_bytes(path, text.encode()).records
    ]


@pytest.mark.parametrize("path", CLEAN)
@pytest.mark.parametrize("change", CHANGES)
def test_the_same_entries_come_out(path, change):
    assert result(path, CHANGES[change](CLEAN[path])) == result(path, CLEAN[path]) != []


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-24T10:30Z",
        "2026-03-24t10:30:00z",
        "2026-03-24T18:30:00+0800",
        "2026-03-24 18:30 +08:00",
        "2026-03-24T05:30:00.0000000-05:00",
        "2026-03-24 18:30 GMT+8",
        "2026/3/24 16:00 IST",
        "24.03.2026 11:30 CET",
        "24/03/2026 10:30 UTC",
        "3/24/2026 10:30 AM UTC",
        "March 24th, 2026 at 3:30 am PDT",
        "Tue, 24 Mar 2026 10:30:00 +0000",
        "2026年3月24日 10:30 UTC",
        "1774348200",
    ],
)
def test_date_spellings(spelling):
    reading = read("a.md", learning(logged=spelling))
    assert reading.records[0].first_seen == datetime(2026, 3, 24, 10, 30, tzinfo=UTC)
    assert reading.skipped == []


def test_a_date_that_could_be_two_days_is_not_guessed():
    unsure = "## 04/03/2026: Pin it\nUse a lockfile.\n"
    reading = read("a.md", unsure)
    assert reading.records == []
    assert "'04/03/2026' could have its day or its month first" in reading.skipped[0].reason
    settled = read("a.md", unsure + "## 25/03/2026: Test it\nTwice.\n")
    assert [note.first_seen.month for note in settled.records] == [3, 3]


@pytest.mark.parametrize("logged", ["last week", "2026-02-30", "04/03/2026"])
def test_an_entry_outlives_its_unreadable_date(logged):
    reading = read("a.md", learning(logged=logged))
    assert reading.records[0].first_seen.isoformat() == "2026-03-04T00:00:00"  # from its id
    assert ("Logged", logged) in reading.records[0].extras
    assert [one.line for one in reading.skipped] == [3]


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 9), ("gbk", 9), ("utf-16", 1)])
def test_another_encoding_is_named_as_the_cause(encoding, line):
    reading = read_bytes("a.md", learning(summary="Café").encode(encoding))
    assert reading.records == []
    assert [(one.line, "UTF-8" in one.reason) for one in reading.skipped] == [(line, True)]


PIECES = st.sampled_from([
    "\n", "\n\n", "# ", "## ", "### ", "- ", "  ", "```", "---", "<!--", "-->", "> ", "|", "**",
    "[LRN-20260304-001]", "2026-03-04", "01/02/2026", "10:30", "99:99", "MISS: ", "FIX: ", "Rule:",
    "Summary", "Meta", "Resolution", "Slug: ", "Tag: ", "Content: ", "fire_once: ", '{"lesson":',
    '{"timestamp":"', '"', "}", "[", "word", "教训", "\\",
])  # fmt: skip
SOUP = st.lists(PIECES, max_size=40).map("".join)


@given(SOUP, st.sampled_from([*CLEAN, "errors/raw/x/entry.md"]))
def test_any_text_is_read_and_every_line_number_is_in_it(text, path):
    reading = read(path, text)
    lines = [one.line for one in (*reading.records, *reading.skipped)]
    assert all(0 <= line <= text.count("\n") + 1 for line in lines)


@given(SOUP.map(str.strip).filter(bool), st.sampled_from([quoting.protect, quoting.fence]))
def test_protected_text_comes_back_exactly(text, protect):
    first, second = read("a.md", learning(action=protect(text)) + learning(2)).records
    assert (first.lesson, second.source_id) == (text, "LRN-20260304-002")


@needs_corpus
def test_real_files_give_the_counts_in_their_manifest():
    with (DATA / "notes" / "MANIFEST.tsv").open(encoding="utf-8") as manifest:
        counts = {
            row["file"]: int(row["entries"])
            for row in csv.DictReader(manifest, dialect="excel-tab")
        }
    readings = [read_bytes(name, (DATA / "notes" / name).read_bytes()) for name in counts]
    assert {one.path: len(one.records) for one in readings} == counts
    assert all(note.title and note.first_seen for one in readings for note in one.records)
