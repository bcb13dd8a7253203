import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import bad_servers
from tests.support.hook_payloads import (
    LOCKED,
    ask_client,
    counts,
    failed,
    hook,
    payload,
    repository,
    spooled,
)
from tests.support.transcripts import START, ClaudeSession


def work_in(site, cwd, env, start=START):
    """Fail in every way that is captured at once, and give a transcript of it."""
    session = ClaudeSession(cwd=cwd, start=start).bash("python migrate.py", LOCKED, 1)
    transcript = session.write(site.home / "s1.jsonl")
    for sent in (
        payload("SessionStart", cwd=cwd),
        payload("UserPromptSubmit", cwd=cwd, prompt="migrate the database"),
        failed(cwd=cwd),
        payload("Stop", cwd=cwd, transcript_path=str(transcript)),
    ):
        hook(site, sent, env=env)
    assert site.run("run", "--", "false", cwd=cwd, env=env, check=False).returncode == 1
    return transcript


def test_nothing_leaves_an_excluded_folder_until_it_is_included_again(site, tmp_path):
    repo = repository(site, tmp_path / "client")
    site.run("exclude", ".", cwd=repo)
    assert site.run("exclude").stdout == f"{repo}\n"
    with bad_servers.tap(site) as tap:
        transcript = work_in(site, repo / "src", tap.env)
    assert (tap.requests, spooled(site)) == ([], [])
    assert site.json("scan", transcript)["failures"] == 0

    site.run("include", repo)
    assert site.json("scan", "--rescan", transcript)["new"] == 1


@pytest.mark.parametrize("place", ["{repo}", "git@example.com:Acme/api.git", "example.com/acme"])
def test_an_exclusion_covers_worktrees_and_links_but_not_a_similar_name(machine, tmp_path, place):
    repo = repository(machine, tmp_path / "api", "https://example.com/acme/api")
    other = repository(machine, tmp_path / "api2", "https://example.com/acme2/api")
    (tmp_path / "link").symlink_to(repo)
    machine.run("exclude", place.format(repo=repo))

    folders = [f"{repo}/src", f"{repo}-worktree", f"{tmp_path}/link", str(other), str(tmp_path)]
    excluded = ask_client(machine, "capture.privacy", f"list(map(is_excluded, {folders}))")
    assert excluded == [True, True, True, False, False]


def test_a_spooled_event_is_dropped_when_its_place_has_been_excluded_since(site):
    with bad_servers.stopped() as server:
        hook(site, failed(cwd="/work/api"), env=server.env)
    site.run("exclude", "/work")
    site.run("scan")
    assert (counts(site), spooled(site)) == ([], [])


def test_a_mistaken_name_is_explained(machine):
    machine.run("exclude", "example.com/acme")
    assert "neither a folder nor a remote" in machine.run("exclude", "apu", check=False).stderr
    part = machine.run("include", "example.com/acme/api", check=False)
    assert "as a part of example.com/acme." in part.stderr


def test_what_happened_during_a_pause_is_never_captured(site, tmp_path):
    site.run("pause")
    assert ask_client(site, "capture.privacy", "is_paused()")
    with bad_servers.tap(site) as tap:
        transcript = work_in(
            site, tmp_path, tap.env, start=datetime.now(UTC) - timedelta(seconds=1)
        )
    assert (tap.requests, spooled(site)) == ([], [])

    site.run("resume")
    assert site.json("scan", "--rescan", transcript)["failures"] == 0
    hook(site, failed("toolu_2"))
    assert counts(site) == [1]


def test_events_beside_a_pause_do_not_quote_calls_made_in_it(machine, tmp_path):
    session = ClaudeSession().bash("python x.py", "python: command not found", 127)
    session.bash("python3 x.py --private", "done").interrupt().say("no, use the other script")
    start, end = (START + timedelta(seconds=seconds) for seconds in (1.5, 3.5))
    machine.data.mkdir(exist_ok=True)
    pauses = [[start.isoformat(), end.isoformat()]]
    (machine.data / "client.json").write_text(json.dumps({"pauses": pauses}))

    events = machine.json("scan", "--dry-run", session.write(tmp_path / "s1.jsonl"))["events"]
    assert sorted(event["type"] for event in events) == ["correction", "error"]
    assert "--private" not in json.dumps(events)


def test_nothing_is_captured_while_the_exclusions_cannot_be_read(site):
    settings = site.data / "client.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"excluded": "/work"}))
    hook(site, failed())
    assert counts(site) == []
    assert "damaged" in site.run("scan", check=False).stderr
