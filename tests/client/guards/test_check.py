import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfimprove.core import limits
from tests.support import bad_servers
from tests.support.guarded import REMOTE, Session
from tests.support.hook_payloads import ask_client, payload, repository
from tests.support.installation import REAL_HOOKS, wait_until


def learn(site, *programs):
    entries = [
        {"key": name, "lesson": f"No {name}.", "command": name, "repos": [REMOTE]}
        for name in programs
    ]
    ask_client(site, "guards.copy", f"set_learned({entries!r})")


def complaint(site):
    checks = site.json("doctor", check=False)["checks"]
    return next(it["detail"] for it in checks if it["name"] == "guards" and it["state"] != "ok")


def test_a_block_refuses_every_time_and_tells_only_the_person_how_to_lift_it(session):
    number = session.guard("Open a pull request.", command="git push main", action="block")
    for _ in range(2):
        reason = session.run("git push")
        assert "Open a pull request." in reason
        assert "allow" not in reason
    assert f"guard allow {number}" in session.reply["systemMessage"]
    session.git("checkout", "-b", "feature")
    assert session.run("git push") is None


@pytest.mark.slow
def test_a_reminder_comes_once_in_a_context_and_again_after_compaction(session):
    number = session.guard(command="npm install")
    assert session.run("npm install")
    assert session.run("npm install") is None
    assert session.run("npm install", agent_id="helper")
    session.send("SessionStart", source="compact")
    assert session.run("npm install")
    assert session.run("npm install", agent_id="helper") is None
    counts = session.counts(number)
    assert (counts["stops"], counts["overrides"]) == (3, 2)


def test_parallel_calls_get_one_reminder(session):
    session.guard(command="npm install")
    sent = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: session.send("PreToolUse", **sent), range(4)))
    assert sum(map(bool, replies)) == 1


def test_a_call_chosen_beside_the_refused_one_is_no_override(session, site):
    number, transcript = session.guard(command="npm install"), site.home / "session.jsonl"
    uses = [{"type": "tool_use", "id": name} for name in ("first", "second")]
    message = {"id": "reply", "content": uses}
    record = {"type": "assistant", "timestamp": "2026-03-06T10:30:00Z", "message": message}
    transcript.write_text(json.dumps(record))
    for use in uses:
        session.run("npm install", tool_use_id=use["id"], transcript_path=str(transcript))
    counts = session.counts(number)
    assert (counts["stops"], counts["overrides"]) == (1, 0)


def test_a_change_arrives_with_the_next_prompt_and_holds_with_the_server_down(session, site):
    number = site.api().post("/guards", {"lesson": "No.", "command": "make", "action": "block"})[
        "id"
    ]
    assert session.run("make") is None
    session.send("UserPromptSubmit", prompt="Build it")
    site.env["SELFIMPROVE_URL"] = "http://127.0.0.1:1"
    session.send("SessionStart", source="startup")
    assert session.run("make")
    del site.env["SELFIMPROVE_URL"]
    site.api().post(f"/guards/{number}/off", {})
    session.send("UserPromptSubmit", prompt="Build it")
    assert session.run("make") is None
    assert site.api().get(f"/guards/{number}")["counts"]["stops"] == 1


def test_a_slow_servers_guards_arrive_after_the_hook_has_given_up(session, site):
    site.api().post("/guards", {"lesson": "No.", "command": "make", "action": "block"})
    with bad_servers.tap(site, lambda stub: stub.released.wait()) as slow:
        site.env |= slow.env | REAL_HOOKS
        session.send("SessionStart", source="startup")
        slow.released.set()
        assert wait_until(lambda: session.run("make"))


def test_a_broken_copy_lets_the_call_through_until_a_prompt_mends_it(session, site):
    session.guard(command="make", action="block")
    for path in (site.data / "guards").rglob("*.json"):
        path.write_text('{"guards": [')
    assert session.run("make") is None
    assert "damaged" in complaint(site)
    session.send("UserPromptSubmit", prompt="Build it")
    assert session.run("make")


def test_a_guard_that_crashes_is_reported_and_the_others_hold(session, site):
    session.guard(staged=".env")
    session.guard("Sign it.", command="git commit")
    (session.repo / ".git/index").write_text("no index")
    assert "Sign it." in session.run("git commit")
    assert "index" in complaint(site)


def test_while_a_guard_blocks_an_agent_cannot_make_itself_an_owner(session):
    session.guard(command="make", action="block")
    assert session.run("selfimprove token create --project default --role owner")
    assert session.run("selfimprove login-link")


def test_pause_and_exclusions_apply(session, site):
    session.guard(command="make", action="block")
    site.run("pause")
    assert session.run("make") is None
    site.run("resume")
    assert session.run("make")
    site.run("exclude", session.repo)
    assert session.run("make") is None


@pytest.mark.slow
def test_a_guard_holds_where_the_call_runs_in_its_repo(session, site):
    other = repository(site, site.home / "other", "https://example.com/acme/other")
    session.guard(command="make", repo=REMOTE, action="block")
    session.guard(edits="/src/api.ts", repo=REMOTE, action="block")
    assert session.run(f"cd {other} && make") is None
    assert session.run("mkdir ../scratch && cd ../scratch && make") is None
    assert session.run("cd ../api/src && make", cwd=str(other))
    assert session.edit(site.home / "api-worktree/src/api.ts")
    assert session.edit(other / "src/api.ts") is None


def test_a_commit_is_checked_against_what_git_holds(session):
    session.guard(staged="*.sqlite3", action="block")
    (session.repo / "src/my db.sqlite3").write_text("x")
    assert session.run("git commit -am x") is None
    assert session.run("cd src && git add . && git commit -m x")
    session.git("add", ".")
    assert session.run("git commit -m x")


def test_unapproved_guards_remind_three_times_in_a_session(session, site):
    programs = [f"tool{number}" for number in range(limits.UNAPPROVED_REMINDERS + 1)]
    learn(site, *programs)
    assert [bool(session.run(name)) for name in programs] == [True, True, True, False]
    assert Session(site, "s2").run(programs[-1])


def test_a_learned_guard_retires_when_its_call_works(session, site):
    learn(site, "tool")
    assert session.run("tool")
    assert session.run("tool") is None
    session.failed()
    later = Session(site, "s2")
    assert later.run("tool")
    assert later.run("tool") is None
    later.worked()
    assert Session(site, "s3").run("tool") is None


def test_what_the_agent_did_instead_is_counted(session):
    number = session.guard(command="npm install")
    session.run("npm install")
    session.run("pnpm install")
    session.worked()
    assert session.counts(number)["heeded"] == 1


@pytest.mark.slow
def test_tests_must_have_passed_since_the_last_edit(session):
    session.guard(command="git push", unless_ran="make test", action="block")
    session.run("make test")
    session.failed()
    session.run("make test | tail -1")
    session.worked("2 failed, 7 passed")
    assert session.run("git push")
    session.run("make test")
    session.worked()
    session.edit("../notes.md")
    assert session.run("git push") is None
    session.edit("src/a.py")
    assert session.run("git push")


def test_codexs_rollout_tells_whether_the_tests_passed(site):
    session, rollout = Session(site, runtime="codex"), site.home / "rollout.jsonl"
    session.guard(command="git push", unless_ran="make test", action="block")
    for code in (2, 0):
        session.run("make test")
        session.send("PostToolUse", **session.last, tool_response="Some output")
        output = f"Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\nSome output"
        result = {"call_id": session.last["tool_use_id"], "output": output}
        with rollout.open("a") as file:
            print(json.dumps({"type": "response_item", "payload": result}), file=file)
        assert bool(session.run("git push", transcript_path=str(rollout))) is bool(code)


def test_what_is_owed_sends_the_agent_back_once(session):
    session.guard("Add a line to the news.", edits="src/", companion="NEWS", action="block")
    assert session.send("Stop") == {}
    session.edit("src/a.py")
    reply = session.send("Stop")
    assert reply["decision"] == "block"
    assert "Add a line to the news." in reply["reason"]
    assert session.send("Stop", stop_hook_active=True) == {}
    assert session.send("Stop") == {}
    session.run("echo x >> src/b.py")
    assert session.send("Stop")["decision"] == "block"
    session.edit("src/c.py")
    session.edit("NEWS")
    assert session.send("Stop") == {}


def test_a_call_that_no_guard_names_imports_next_to_nothing(session, site):
    session.guard(command="git push", unless_ran="make test")
    site.env |= REAL_HOOKS
    edit = {"file_path": "src/a.py", "content": "git push"}
    sent = payload("PreToolUse", cwd=session.repo, tool_name="Write", tool_input=edit)
    sent["tool_use_id"] = "toolu_1"
    script = (
        "import json, sys; before = set(sys.modules); from selfimprove.client import hooks;"
        "assert hooks.fast.clears(sys.stdin.buffer.read()); print(*set(sys.modules) - before)"
    )
    command = [sys.executable, "-c", script]
    loaded = subprocess.check_output(command, input=json.dumps(sent), env=site.env, text=True)
    assert {it for it in loaded.split() if not it.startswith("selfimprove")} <= {"gc", "signal"}
