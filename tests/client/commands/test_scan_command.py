import json

import pytest

from selfimprove.client.api import Server
from selfimprove.client.capture.outbox import Outbox
from selfimprove.core import limits
from selfimprove.core.vocabulary import BLOCK_END, BLOCK_START
from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, LOCKED, counts, teach
from tests.support.transcripts import ClaudeSession, CodexSession, OpenClawSession

NOT_FOUND = "python: command not found"


def failing(name="s1", times=1):
    session = ClaudeSession(name)
    for _ in range(times):
        session.bash("python x.py", NOT_FOUND, 127)
    return session


def summary(report):
    return [report[name] for name in ("files", "tool_calls", "failures", "corrections", "new")]


@pytest.mark.slow
def test_a_scan_sends_only_what_is_new(site, tmp_path):
    session = failing().reject("Bash", {"command": "npm install"}, "use pnpm")
    path = session.write(tmp_path / "s1.jsonl")
    assert summary(site.json("scan", path)) == [1, 2, 1, 1, 2]
    assert summary(site.json("scan", path)) == [1, 0, 0, 0, 0]

    session.bash("make", LOCKED, 2).write(path)
    assert site.json("scan", path)["new"] == 1
    assert summary(site.json("scan", "--rescan", path)) == [1, 3, 2, 1, 0]
    assert site.api().get("/insights", days=0)["total"]["calls"] == 3


@pytest.mark.slow
def test_with_no_path_it_reads_the_usual_places_and_shows_the_most_repeated_mistakes(site):
    failing(times=3).write(site.home / ".claude" / "projects" / "-work-api" / "s1.jsonl")
    markup = CodexSession().bash("deploy", "error: [/bold] [red]no such target", 1)
    markup.write(site.home / ".codex" / "sessions" / "rollout-1.jsonl")

    shown = site.run("scan").stdout
    assert "4 failures" in shown
    assert shown.index("command not found") < shown.index("[/bold] [red]")
    assert site.api().get("/me")["dashboard"] in shown
    assert "selfimprove review" in shown


def test_the_products_own_text_and_heartbeats_move_no_count(site, tmp_path):
    teach(site)
    block = f"{BLOCK_START}\nNo, that is wrong: {LOCKED}\n{LESSON}\n{BLOCK_END}"
    for number in range(25):
        claude = ClaudeSession(f"c{number}").reply("build finished").say(block)
        claude.entry(
            "attachment", attachment={"type": "hook_additional_context", "content": [block]}
        )
        claude.write(tmp_path / "junk" / f"c{number}.jsonl")
        claw = OpenClawSession(f"o{number}").say("[OpenClaw heartbeat poll]").reply("HEARTBEAT_OK")
        claw.say(block).bash("make", "build finished").write(tmp_path / "junk" / f"o{number}.jsonl")

    assert summary(site.json("scan", tmp_path / "junk")) == [50, 25, 0, 0, 0]
    assert counts(site) == [1]


def test_a_dry_run_needs_no_server_writes_nothing_and_lists_each_id_once(machine, tmp_path):
    session = failing()
    session.write(tmp_path / "copies" / "a.jsonl")
    session.bash("python3 x.py", "done").write(tmp_path / "copies" / "b.jsonl")
    failing().write(tmp_path / "copies" / "c.jsonl")

    report = machine.json("scan", "--dry-run", tmp_path / "copies")
    [event] = report["events"]
    assert (report["failures"], event["recovery"]["command"]) == (1, "python3 x.py")
    assert not list(machine.data.rglob("*"))


def test_a_dry_run_shows_exactly_what_the_next_scan_sends(site, tmp_path):
    path = failing().write(tmp_path / "s1.jsonl")
    previewed = site.json("scan", "--dry-run", path)["events"]
    with bad_servers.tap(site) as tap:
        site.run("scan", path, env=tap.env)
    assert tap.batches() == [previewed]
    assert site.json("scan", "--dry-run", path)["events"] == []


@pytest.mark.slow
def test_a_cursor_moves_only_when_all_of_its_files_events_are_acknowledged(site, tmp_path):
    failing("a").write(tmp_path / "all" / "a.jsonl")
    failing("b", limits.BATCH_EVENTS).write(tmp_path / "all" / "b.jsonl")
    with bad_servers.tap(site, lambda tap: len(tap.batches()) < 2) as tap:
        broken = site.run("scan", tmp_path / "all", env=tap.env, check=False)
    assert (broken.returncode, "HTTP 502" in broken.stderr) == (1, True)
    assert [len(batch) for batch in tap.batches()] == [limits.BATCH_EVENTS, 1]

    report = site.json("scan", tmp_path / "all")
    assert (report["failures"], report["new"]) == (limits.BATCH_EVENTS, 1)


def test_another_token_gets_its_own_scan(site, tmp_path):
    path = failing().write(tmp_path / "s1.jsonl")
    site.run("scan", path)
    again = site.run("scan", "--json", path, env={"SELFIMPROVE_TOKEN": site.token("agent", "ada")})
    assert json.loads(again.stdout)["failures"] == 1


def test_a_file_that_is_no_transcript_is_named_and_fails_the_scan_only_if_asked_for(site, tmp_path):
    folder = failing().write(tmp_path / "mixed" / "s1.jsonl").parent
    (folder / "prices.jsonl").write_text('{"apples": 3}\n')

    in_passing = site.run("scan", folder)
    assert "prices.jsonl: not a transcript" in in_passing.stderr
    assert counts(site) == [1]
    for named in (folder / "prices.jsonl", folder / "missing.jsonl"):
        done = site.run("scan", "--json", named, folder / "s1.jsonl", check=False)
        assert (done.returncode, json.loads(done.stdout)["files"]) == (1, 1)
        assert str(named) in done.stderr


def test_events_that_the_server_refuses_are_reported(site, tmp_path):
    path = failing().write(tmp_path / "s1.jsonl")
    with bad_servers.answering(200, b'{"results": [{"error": "too odd"}]}') as server:
        done = site.run("scan", "--json", path, env=server.env)
    assert "refused claude-code:call_s1_1: too odd" in done.stderr
    assert json.loads(done.stdout)["new"] == 0


def test_a_batch_stays_under_the_request_limit(site, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 5_000)
    with bad_servers.tap(site) as tap:
        outbox = Outbox(Server(tap.env["SELFIMPROVE_URL"], site.token("agent")))
        for number in range(5):
            outbox.add({"id": f"e{number}", "type": "error", "output": "错" * 300})
        outbox.flush()
    assert ([len(batch) for batch in tap.batches()], outbox.new) == ([2, 2, 1], 5)


def test_only_a_scan_that_named_nothing_is_told_to_name_something(machine):
    (machine.home / "notes.txt").write_text("Buy milk.\n")
    named = machine.run("scan", "--dry-run", "notes.txt", check=False)
    assert (named.stdout, "not a transcript" in named.stderr) == ("No transcripts found.\n", True)
    assert "Name a file or a folder" in machine.run("scan", "--dry-run").stdout
