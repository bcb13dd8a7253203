"""What reaches an agent through its hooks, and what the server then counts as delivered."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import bad_servers
from tests.support.hook_payloads import (
    LESSON,
    LOCKED,
    counts,
    failed,
    hook,
    payload,
    repository,
    teach,
)
from tests.support.installation import wait_until
from tests.support.transcripts import ClaudeSession

START = payload("SessionStart", source="startup")


def record(site, learning):
    found = site.api().get(f"/learnings/{learning}")["deliveries"]
    return found["sessions"], found["repeated"]


def succeeded(command, output):
    response = {"stdout": output, "stderr": ""}
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_9"}
    return payload("PostToolUse", **call, tool_response=response)


def losing_answers(site):
    """A proxy that lets the server do the work, and then answers 503."""
    tap = bad_servers.tap(site)
    forward = tap.behave

    def lose(handler, body):
        answer, handler.answer = handler.answer, lambda *_: answer(503, b"{}")
        forward(handler, body)

    tap.behave = lose
    return tap


def test_lessons_come_once_to_each_context_and_again_after_compaction(site):
    teach(site)
    assert LESSON in hook(site, START)
    assert hook(site, payload("SessionStart", source="resume")) is None
    assert LESSON in hook(site, payload("SubagentStart", agent_id="a1"))
    assert LESSON in hook(site, payload("SessionStart", source="compact"))
    assert hook(site, payload("SessionStart", source="resume")) is None


def test_a_subagent_that_was_never_told_repeats_nothing(site):
    learning = teach(site)
    hook(site, START)
    assert LESSON in hook(site, failed("toolu_1", agent_id="a1"))
    assert record(site, learning) == (1, 0)
    hook(site, failed("toolu_2", agent_id="a1"))
    assert record(site, learning) == (1, 1)


def test_an_answer_that_never_reached_the_hook_is_no_delivery(site):
    learning = teach(site)
    with losing_answers(site) as proxy:
        assert hook(site, START, env=proxy.env) is None
        assert hook(site, failed("toolu_1"), env=proxy.env) is None
    assert record(site, learning) == (0, 0)
    assert LESSON in hook(site, START)


@pytest.mark.slow
@pytest.mark.parametrize("is_written_yet", [True, False])
def test_two_calls_of_one_reply_are_no_repeat(site, tmp_path, is_written_yet):
    learning, path = teach(site), tmp_path / "s1.jsonl"
    session = ClaudeSession(start=datetime.now(UTC) - timedelta(seconds=2)).say("Migrate")
    session.write(path)
    for call_id in ("toolu_1", "toolu_2"):
        block = {"type": "tool_use", "id": call_id, "name": "Bash"}
        block["input"] = {"command": "python migrate.py"}
        session.entry("assistant", message={"id": "m1", "role": "assistant", "content": [block]})
        session.result(call_id, f"Exit code 1\n{LOCKED}", error=True)
        session.start += timedelta(minutes=1)
        if is_written_yet:
            session.write(path)
        hook(site, failed(call_id, transcript_path=str(path)))
    site.run("scan", session.write(path))
    assert record(site, learning) == (1, 0)

    hook(site, failed("toolu_3", transcript_path=str(path)))
    site.run("scan", session.bash("python migrate.py", LOCKED, 1, "toolu_3").write(path))
    assert record(site, learning) == (1, 1)


def test_an_outage_is_served_from_the_copy_told_once_and_counted_afterwards(site):
    learning = teach(site)
    teach(site, "Only elsewhere.", "example.com/a/b", "make", "make: no rule", name="other")
    hook(site, payload("SessionStart", "earlier", source="startup"))
    with bad_servers.stopped() as away:
        replies = [
            json.loads(site.run("hook", stdin=json.dumps(sent), env=away.env).stdout)
            for sent in (START, failed("toolu_1"))
        ]
        assert hook(site, failed("toolu_2", "make", "make: no rule"), env=away.env) is None
    assert [LESSON in str(reply["hookSpecificOutput"]) for reply in replies] == [True, True]
    assert ["systemMessage" in reply for reply in replies] == [True, False]
    site.run("scan")
    assert record(site, learning) == (2, 1)


def test_a_refused_token_loses_its_copy(site):
    teach(site)
    hook(site, START)
    with bad_servers.answering(401, b'{"detail": "Revoked."}') as server:
        assert hook(site, START, env=server.env) is None
    with bad_servers.stopped() as away:
        assert hook(site, START, env=away.env) is None


def test_a_due_task_waits_until_the_main_agent_has_it(site):
    job = site.api().post("/crons", {"purpose": "Rotate the key", "at": "now", "action": "task"})
    wait_until(lambda: site.api().get(f"/crons/{job['id']}")["runs"])
    prompt = payload("UserPromptSubmit", prompt="hello")
    with losing_answers(site) as proxy:
        assert hook(site, prompt, env=proxy.env) is None
    assert hook(site, prompt | {"agent_id": "a1", "turn_id": "t1"}) is None
    with bad_servers.tap(site, lambda stub: stub.requests[-1][0] != "/deliveries") as tap:
        assert "Rotate the key" in hook(site, prompt, env=tap.env)
    assert hook(site, prompt) is None


def test_a_failure_behind_a_pipe_gets_its_lesson(site):
    teach(site)
    assert LESSON in hook(site, succeeded("python migrate.py 2>&1 | tail -5", LOCKED))
    assert hook(site, succeeded("cat old.log | tail -5", LOCKED)) is None
    assert hook(site, succeeded("cd api; python migrate.py", LOCKED)) is None


def test_an_edit_that_fails_its_own_checks_gets_its_lesson_with_the_batch(site):
    error = "The file has a lock note. Ask its holder first."
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "/work/api/a.py"}}
    hook(site, failed("toolu_1", error=error, **edit))
    [learning] = site.api().get("/learnings")["items"]
    site.api().request("PUT", f"/learnings/{learning['id']}/lesson", {"text": LESSON})
    calls = [
        edit | {"tool_use_id": "toolu_2", "tool_response": "Done."},
        edit
        | {"tool_use_id": "toolu_3", "tool_response": f"<tool_use_error>{error}</tool_use_error>"},
    ]
    assert LESSON in hook(site, payload("PostToolBatch", tool_calls=calls))
    assert counts(site) == [2]


def test_a_call_belongs_to_the_repo_that_it_runs_in(site, tmp_path):
    repository(site, tmp_path / "api", "git@example.com:acme/api.git")
    teach(site, repo="example.com/acme/api")
    assert hook(site, failed("toolu_1", cwd=tmp_path)) is None
    inside = "cd api && python migrate.py"
    assert LESSON in hook(site, failed("toolu_2", inside, cwd=tmp_path))
    given = {"command": "python migrate.py", "workdir": "api/src"}
    assert LESSON in hook(site, failed("toolu_3", cwd=tmp_path, tool_input=given))

    transcript = ClaudeSession(cwd=tmp_path).bash(inside, LOCKED, 1).write(tmp_path / "s1.jsonl")
    [event] = site.json("scan", "--dry-run", transcript)["events"]
    assert event["repo"] == "example.com/acme/api"
    site.run("exclude", "example.com/acme/api")
    assert hook(site, failed("toolu_4", inside, cwd=tmp_path)) is None
    assert site.json("scan", "--dry-run", transcript)["events"] == []


@pytest.mark.parametrize("entry", ["No, don't push to main", "Never push to main. Open a PR."])
def test_a_rule_that_is_a_lesson_and_in_memory_is_briefed_once(site, entry):
    api = site.api("admin")
    api.post("/learnings", {"type": "insight", "context": "Git", "lesson": "Never push to main."})
    api.post("/memory", {"text": entry, "category": "rules"})
    assert hook(site, START).lower().count("push to main") == 1


def test_a_rule_is_not_measured_until_a_guard_can_see_its_breach(site):
    api, rule = site.api(), "Never push to main."
    learning = api.post("/learnings", {"type": "insight", "context": "Git", "lesson": rule})["id"]
    hook(site, START)
    insights = api.get("/insights")
    assert (insights["held"], [one["id"] for one in insights["not_measured"]]) == ([], [learning])

    guard = api.post("/guards", {"learning": learning, "command": "git push main"})["id"]
    stop = {"id": "r1", "guard": guard, "kind": "stop", "session": "s1"}
    site.api("agent").post("/guards/records", {"records": [stop]})
    assert record(site, learning) == (1, 1)


def test_a_failure_behind_a_pipe_repeats_only_a_lesson_from_before_its_reply(site, tmp_path):
    learning, path = teach(site), tmp_path / "s1.jsonl"
    command = "python migrate.py 2>&1 | tail -5"

    def repeats_after(call_id, chosen):
        ClaudeSession(start=chosen).bash(command, LOCKED, 0, call_id).write(path)
        sent = succeeded(command, LOCKED) | {"tool_use_id": call_id, "transcript_path": str(path)}
        assert LESSON in hook(site, sent)
        return record(site, learning)[1]

    before = datetime.now(UTC) - timedelta(minutes=1)
    assert [repeats_after("toolu_1", before), repeats_after("toolu_2", before)] == [0, 0]
    assert repeats_after("toolu_3", datetime.now(UTC)) == 1
