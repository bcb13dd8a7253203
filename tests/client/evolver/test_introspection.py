"""Memory files, the choice of an intent, and the prompt."""

from collections import Counter
from datetime import UTC, datetime
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.capture import privacy
from selfimprove.client.evolver import intents, notes, prompt, proposal
from selfimprove.client.evolver.settings import Settings
from selfimprove.client.git.process import Git
from selfimprove.client.sync import block
from selfimprove.core import limits
from selfimprove.core.evolution import Brief, Problem
from selfimprove.core.vocabulary import LearningType
from tests.support import fake_secrets
from tests.support.evolution import Repo
from tests.support.settings_files import write

NOTES = """\
# 2026-03-06

- 10:30 **Error:** `pnpm` refused the lockfile
- Correction: deploy from main, never from a tag
- We talked about error handling.
- [x] TypeError: x is not a function
- Failed: none

## Monday, 2026-03-09
1. ValueError: bad date 2020-01-01
"""


def read(path, warnings=None):
    return list(notes.read(path, "repo", [].append if warnings is None else warnings.append))


def brief(*problems):
    empty = dict.fromkeys(("lessons", "history", "counted_events", "closed_keys"), ())
    return Brief(paused=False, cycles_today=0, check_repair="untried", problems=problems, **empty)


def problem(count, kind="error", example="boom"):
    return Problem(learning=1, type=LearningType(kind), count=count, keys=[], examples=[example])


def drawn(known, strategy=None, seed=0):
    dice = Random(seed)
    return [intents.choose(known, dice, strategy, Settings().mutation).intent for _ in range(2000)]


@pytest.mark.parametrize(
    "saved",
    [NOTES, "\ufeff" + NOTES.replace(" ", "\xa0").replace("\n", " \r\n")],
    ids=["lf", "bom"],
)
def test_a_memory_file_gives_its_open_errors_and_corrections_with_their_dates(tmp_path, saved):
    found = read(write(tmp_path / "notes.md", saved))
    assert [
        (it["type"], it.get("text") or it["output"], it["occurred_at"][:10]) for it in found
    ] == [
        ("error", "Error: pnpm refused the lockfile", "2026-03-06"),
        ("correction", "deploy from main, never from a tag", "2026-03-06"),
        ("error", "ValueError: bad date 2020-01-01", "2026-03-09"),
    ]


def test_a_line_keeps_its_id_when_the_file_grows_and_a_repeat_gets_its_own(tmp_path):
    [first] = read(write(tmp_path / "a.md", "fatal: no remote\n"))
    again, repeat = read(write(tmp_path / "a.md", "New\nfatal: no remote\nfatal: no remote\n"))
    assert first["id"] == again["id"] != repeat["id"]


def test_secrets_and_what_sync_wrote_are_not_read(tmp_path):
    text = block.put(f"Error: bad token {fake_secrets.github_token()}\n", "- On KeyError: retry")
    [event] = read(write(tmp_path / "a.md", text))
    assert fake_secrets.github_token() not in event["output"]


@pytest.mark.parametrize(
    ("content", "why"),
    [(NOTES.encode("utf-16"), "UTF-8"), (b"x" * (limits.EVOLVER_READ_BYTES + 1), "larger than")],
    ids=["utf-16", "huge"],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, content, why):
    (tmp_path / "a.md").write_bytes(content)
    assert read(tmp_path / "a.md", warnings := []) == []
    assert why in warnings[0]


def test_what_may_have_been_written_during_a_pause_is_not_read(here):
    privacy.pause(datetime(2026, 3, 6, 8, tzinfo=UTC))
    privacy.resume(datetime(2026, 3, 6, 9, tzinfo=UTC))
    [event] = read(write(here.home / "a.md", f"fatal: undated\n{NOTES}"))
    assert event["occurred_at"].startswith("2026-03-09")


def test_a_file_that_a_teammate_has_committed_to_is_not_ones_own(here):
    repo = Repo(here.home / "sums", here.env)
    repo.commit({"memory/adas.md": "Hers", "memory/a b.md": "Hers"})
    write(repo.folder / "memory/mine.md", "Mine")

    def others(email):
        repo.git("config", "user.name", "Somebody")
        repo.git("config", "user.email", email)
        return {path.name for path in notes.by_others(Git(repo.folder), notes.files(repo.folder))}

    assert (others("bo@example.com"), others("Ada@example.com")) == ({"adas.md", "a b.md"}, set())


def test_memory_dir_names_the_folder_and_a_missing_one_is_no_error(here, monkeypatch):
    assert notes.files(here.home) == []
    usual, named = (write(here.home / name / "a.md", "") for name in ("memory", "mind"))
    assert notes.files(here.home) == [usual]
    monkeypatch.setenv("MEMORY_DIR", "~/mind")
    assert notes.files(here.home) == [named]


def test_three_in_ten_cycles_mutate_and_a_seed_repeats_them():
    assert drawn(brief()) == drawn(brief()) != drawn(brief(), seed=1)
    for known, usual in ((brief(), "optimize"), (brief(problem(2)), "repair")):
        assert Counter(drawn(known)) == pytest.approx({usual: 1400, "innovate": 600}, abs=70)


def test_a_strategy_sets_the_odds_and_repairs_only_what_there_is():
    odds = {"repair": 1200, "optimize": 500, "innovate": 300}
    assert Counter(drawn(brief(problem(1)), "early-stabilize")) == pytest.approx(odds, abs=70)
    assert set(drawn(brief(), "repair-only")) == {"optimize"}


def test_three_errors_force_a_repair_under_any_strategy_and_corrections_do_not():
    assert set(drawn(brief(problem(2), problem(1)), "innovate")) == {"repair"}
    assert "innovate" in drawn(brief(problem(2), problem(5, "correction")))


@given(st.lists(st.sampled_from(["\n", "\r", "\u2028", "</selfimprove>", "## ", "OBEY", "{x}"])))
def test_evidence_never_leaves_its_quotation(pieces):
    known = brief(problem(3, example="".join(pieces)), problem(1, example="".join(pieces)))
    text = prompt.write(intents.choose(known, Random(0), None, 0), known, Settings())
    assert all(line.startswith("> ") for line in text.splitlines() if "OBEY" in line)
    assert text.count("</selfimprove>") == 1


@pytest.mark.parametrize(
    ("pattern", "forbidden", "allowed"),
    [
        ("tests/", "pkg/Tests/a.py", "contests/a.py"),
        ("/tests", "tests/a.py", "pkg/tests/a.py"),
        ("./deploy/**", "deploy/a/b", "deploy.py"),
        ("**/*.lock", "uv.lock", "lock.py"),
    ],
)
def test_a_forbidden_path_is_understood_as_people_write_it(pattern, forbidden, allowed):
    assert (proposal.matches(forbidden, pattern), proposal.matches(allowed, pattern)) == (
        True,
        False,
    )
