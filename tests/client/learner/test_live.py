"""Learning through the real hook, scan and server."""

import random
from datetime import timedelta

import pytest

from selfimprove.client.guards import copy
from selfimprove.client.learner import live, replay, store
from selfimprove.client.transcripts import history
from tests.support import bad_servers
from tests.support.complaints import BLAMED
from tests.support.guarded import Session
from tests.support.transcripts import START, ClaudeSession, CodexSession

FAILURE = "oldtool build", "sh: 1: oldtool: not found", 127
LESSON = "There is no `oldtool` command here."


@pytest.fixture
def outage():
    with bad_servers.stopped() as server:
        yield server


def fail(agent, line, output):
    assert agent.run(line) is None
    agent.send("PostToolUseFailure", **agent.last, error=f"Exit code 127\n{output}")


def learned(site):
    return [it for it in site.api().get("/guards")["items"] if it["source"] == "learned"]


def test_a_failure_becomes_a_reminder_in_the_same_session_and_a_proposal(site):
    agent = Session(site)
    fail(agent, *FAILURE[:2])

    assert LESSON in agent.run("cd web && oldtool test")
    assert agent.run("oldtool test") is None
    [proposal] = learned(site)
    assert (proposal["lesson"], proposal["trust"]) == (LESSON, "observed")
    assert (proposal["history"]["failures"], proposal["history"]["good"]) == (1, 0)


def test_a_guard_that_stays_on_the_machine_is_listed_with_the_others(site, tmp_path):
    session = ClaudeSession(cwd=Session(site).repo).bash(*FAILURE)
    for name in ("first", "second"):
        session.bash("cat /opt/old/notes", "cat: /opt/old/notes: No such file or directory", 1)
        session.say(f"Try a {name} time")
    assert "2 learned guards" in site.run("scan", session.write(tmp_path / "s.jsonl")).stdout

    shared, _, own = site.run("guard", "list").stdout.partition("Only on this machine")
    assert ("oldtool" in shared, "oldtool" in own, "/opt/old/notes" in own) == (True, False, True)


@pytest.mark.parametrize(
    ("runtime", "kind"), [("claude-code", ClaudeSession), ("codex", CodexSession)]
)
def test_the_reminder_says_what_the_transcript_shows_to_have_worked_with_the_server_down(
    site, outage, runtime, kind
):
    agent = Session(site, runtime=runtime)
    site.env |= outage.env
    path = site.home / "s1.jsonl"
    written = kind("s1", agent.repo).bash(*FAILURE, call_id="c1")
    call = {"tool_name": "Bash", "tool_input": {"command": FAILURE[0]}, "tool_use_id": "c1"}
    call["transcript_path"] = str(written.write(path))
    if runtime == "codex":
        agent.send("PostToolUse", **call, tool_response=FAILURE[1])
    else:
        agent.send("PostToolUseFailure", **call, error=f"Exit code 127\n{FAILURE[1]}")
    written.bash("npx oldtool build").write(path)

    reason = agent.run("oldtool test", transcript_path=str(path))

    assert f"{LESSON} `npx oldtool` worked instead." in reason


def test_a_scan_learns_tests_the_servers_guards_and_retires_what_has_worked(site):
    agent = Session(site)
    number = agent.guard(command="git push main")
    path = site.home / "old.jsonl"
    old = ClaudeSession("old", agent.repo).bash(*FAILURE).bash("git push origin main").bash("ls")

    assert "1 learned guard in force" in site.run("scan", str(old.write(path))).stdout
    assert LESSON in agent.run("oldtool test")
    assert site.api().get(f"/guards/{number}")["history"] == {"calls": 3, "failures": 0, "good": 1}

    site.run("scan", str(old.bash("oldtool build").write(path)))

    assert [it["state"] for it in learned(site)] == ["retired"]
    assert Session(site, "s2").run("oldtool test") is None


def test_nothing_is_learned_in_an_excluded_repo(site):
    agent = Session(site)
    site.run("exclude", str(agent.repo))
    site.run(
        "scan", str(ClaudeSession("old", agent.repo).bash(*FAILURE).write(site.home / "a.jsonl"))
    )
    visit = ClaudeSession("visit", site.home).bash(f"cd {agent.repo} && oldtool", *FAILURE[1:])
    site.run("scan", str(visit.write(site.home / "b.jsonl")))
    site.run("include", str(agent.repo))

    assert (agent.run("oldtool test"), learned(site)) == (None, [])


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.parametrize("seed", range(5))
def test_reading_bit_by_bit_learns_what_replay_does(seed, tmp_path, own_home, monkeypatch):
    monkeypatch.setattr(history, "_ROUND_BYTES", 700)
    chance = random.Random(seed)
    rows = chance.sample(BLAMED, 8)
    for day in range(3):
        session = ClaudeSession(f"s{day}", "/repo", START + timedelta(days=day))
        for line, output, _ in chance.choices(rows, k=8):
            session.bash(*((line, output, 1) if chance.random() < 0.93 else (line,)))
            session.write(tmp_path / "all" / f"{day}.jsonl")
            if chance.random() < 0.3:
                live.learn_from([tmp_path / "all"])
        live.learn_from([tmp_path / "all"])

    expected = replay.run(history.History([tmp_path / "all"])).guards
    assert expected
    assert {it.name: it.lesson for it in copy.load()} == expected
    with store.opened(wait=0) as state:
        assert state.calls == {"/repo": 24}


def test_a_damaged_store_is_started_afresh(tmp_path, own_home):
    path = ClaudeSession().bash(*FAILURE).write(tmp_path / "s.jsonl")
    live.learn_from([path])
    [database] = own_home.glob("learner/*.sqlite3")
    database.write_bytes(b"junk" * 100)

    with pytest.raises(store.ClientError, match="Cannot keep learned guards"):
        live.learn_from([path])
    assert live.learn_from([path]) == 1
