import json

import pytest

from selfimprove.client.hooks.payload import HookEvent
from selfimprove.client.runtimes.codex import hooks
from selfimprove.client.transcripts.history import History
from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.hook_payloads import payload
from tests.support.transcripts import CodexSession, found, scanned

chunk = CodexSession.chunk
RUNNING = chunk("Process running with session ID 7")
EXITED = chunk("Process exited with code 2", "broken")
PATCH = "*** Begin Patch\n*** Update File: a.py\n-private code\n*** End Patch"


def wrapped(output, exit_code):
    return json.dumps({"output": output, "metadata": {"exit_code": exit_code}})


def command_execution(call_id, command, exit_code, output=""):
    return {
        "type": "CommandExecution",
        "id": call_id,
        "command": ["/bin/bash", "-c", command],
        "status": "failed",
        "exit_code": exit_code,
        "aggregated_output": output,
    }


@pytest.mark.parametrize(
    ("tool", "arguments", "output", "expected"),
    [
        ("exec_command", {"cmd": "make"}, EXITED, ("make", "broken", 2)),
        (
            "exec_command",
            {"cmd": "make"},
            [{"type": "input_text", "text": EXITED}],
            ("make", "broken", 2),
        ),
        (
            "shell_command",
            {"command": "make"},
            "Exit code: 2\nWall time: 1 seconds\nOutput:\nbroken",
            ("make", "broken", 2),
        ),
        (
            "shell",
            {"command": ["bash", "-lc", "make"]},
            wrapped("broken", 2),
            ("make", "broken", 2),
        ),
        ("apply_patch", PATCH, '{"metadata":{"exit_code":1},"output":"bad"}', ("a.py", "bad", 1)),
        ("shell", {"command": "make"}, "Exit code: 2\nmake: no rule", ("make", "make: no rule", 2)),
        ("shell", {"command": "make"}, "Exit code: 2\nOutput: none", ("make", "none", 2)),
        ("exec", "run()", "Script failed\nTypeError", ("run()", "TypeError", None)),
        (
            "exec_command",
            {"cmd": "git push"},
            chunk("Process exited with code 1", "remote: push rejected by user policy hook"),
            ("git push", "remote: push rejected by user policy hook", 1),
        ),
        ("apply_patch", PATCH, wrapped("no such line", 1), ("a.py", "no such line", 1)),
        (
            "exec",
            "run()",
            "Script failed\nWall time 1 seconds\nOutput:\nScript error:\nbroken",
            ("run()", "broken", None),
        ),
    ],
)
def test_a_failure_is_read_from_each_kind_of_header(path, tool, arguments, output, expected):
    CodexSession().call(tool, arguments, output).write(path)
    assert found(path, "command", "output", "exit_code") == [expected]


@pytest.mark.parametrize(
    ("tool", "output"),
    [
        ("apply_patch", "apply_patch verification failed: no such line"),
        ("browse", "unsupported call: browse"),
        ("write_stdin", "write_stdin failed: Unknown process id 7"),
    ],
)
def test_a_call_that_codex_refuses_is_a_failure(path, tool, output):
    CodexSession().call(tool, {}, output).write(path)
    assert found(path, "tool", "output") == [(tool, output)]


@pytest.mark.parametrize(
    ("tool", "output"),
    [
        ("exec_command", chunk("Process exited with code 0", "Process exited with code 1")),
        ("exec_command", RUNNING),
        ("exec_command", "aborted by user"),
        ("exec_command", "Wall time: 3.0 seconds\naborted by user"),
        ("exec_command", "exec_command failed: rejected by user"),
        ("shell", wrapped("exec command rejected by user", 1)),
        ("write_stdin", "Wall time: 3.0 seconds\naborted by user"),
        ("apply_patch", wrapped("Success.", 0)),
        ("exec", "Script completed\nWall time 1 seconds\nOutput:\nerror: printed, not raised"),
        ("exec", "Script running with cell ID 3\nWall time 1 seconds\nOutput:\n"),
        ("update_plan", "Plan updated"),
    ],
)
def test_successes_running_jobs_aborts_and_rejections_are_not_failures(path, tool, output):
    assert scanned(CodexSession().call(tool, {"cmd": "make"}, output).write(path)) == []


def test_a_jobs_failure_counts_once_with_its_command_and_not_what_was_typed_into_it(path):
    session = CodexSession().call("exec_command", {"cmd": "make"}, RUNNING)
    for output in (RUNNING, EXITED, EXITED):
        session.call("write_stdin", {"session_id": 7, "chars": "typed\n"}, output)

    assert found(session.write(path), "command", "output") == [("make", "broken")]


def job_that_prints(*outputs):
    """Each output comes with a poll of its own, and the job then fails without another word."""
    session = CodexSession().call("exec_command", {"cmd": "make"}, RUNNING + outputs[0])
    for output in outputs[1:]:
        session.call("write_stdin", {"session_id": 7}, RUNNING + output)
    return session.call("write_stdin", {"session_id": 7}, chunk("Process exited with code 2"))


def test_a_job_keeps_what_it_printed_before_its_last_poll(path):
    token = fake_secrets.github_token()
    job_that_prints("ECONNREFUSED\n", f"sent {token[:9]}", token[9:]).write(path)
    assert found(path, "output") == ["ECONNREFUSED\nsent [REDACTED]"]


def test_a_talkative_job_keeps_its_start_and_its_end(path):
    noise = ["compiling\n" * (limits.HELD_LENGTH // 25)] * 10
    [output] = found(job_that_prints("first\n", *noise, "last").write(path), "output")
    assert (output[:5], output[-4:]) == ("first", "last")
    assert len(output) <= limits.OUTPUT_LENGTH


def test_a_script_that_fails_while_it_is_waited_for_is_a_failure(path):
    session = CodexSession().call("exec", "run()", "Script running with cell ID 3\nOutput:\n")
    session.call("wait", {"cell_id": "3"}, "Script failed\nOutput:\nbroken")

    assert found(session.write(path), "command", "output") == [("run()", "broken")]


@pytest.mark.parametrize("event_first", [True, False])
def test_a_job_whose_end_comes_as_an_event_and_in_a_poll_counts_once(path, event_first):
    session = CodexSession().call("exec_command", {"cmd": "make"}, RUNNING, "start")
    reports = [
        lambda: session.call("write_stdin", {"session_id": 7}, EXITED),
        lambda: session.event("item_completed", item=command_execution("start", "make", 2)),
    ]
    for report in reversed(reports) if event_first else reports:
        report()

    assert found(session.write(path), "command", "exit_code") == [("make", 2)]


def test_a_structured_event_is_preferred_to_the_output_of_the_same_call(path):
    session = CodexSession().use("exec_command", {"cmd": "make"}, "c1")
    session.event("item_completed", item=command_execution("c1", "make", 2, "all of it"))

    assert found(session.result("c1", EXITED).write(path), "id", "output") == [
        ("codex:s1:c1", "all of it")
    ]


def test_a_search_that_finds_nothing_is_benign_though_it_is_marked_failed(path):
    item = command_execution("c1", "grep -r needle .", 1)
    assert scanned(CodexSession().event("item_completed", item=item).write(path)) == []


@pytest.mark.parametrize(
    ("kind", "fields", "tool"),
    [
        (
            "exec_command_end",
            {"command": ["make"], "exit_code": 2, "stderr": "broken"},
            "exec_command",
        ),
        ("patch_apply_end", {"success": False, "stderr": "broken"}, "apply_patch"),
        (
            "mcp_tool_call_end",
            {"invocation": {"server": "db", "tool": "ask"}, "result": {"Err": "broken"}},
            "mcp__db__ask",
        ),
    ],
)
def test_older_events_report_failures_too(path, kind, fields, tool):
    CodexSession().event(kind, call_id="c1", **fields).write(path)
    assert found(path, "tool", "output") == [(tool, "broken")]


def test_an_mcp_error_shows_only_in_its_event(path):
    result = {"content": [{"type": "text", "text": "no such table"}]}
    item = {"type": "McpToolCall", "id": "c1", "status": "failed", "result": result}
    session = CodexSession().item("function_call", namespace="mcp__db", name="ask", call_id="c1")
    session.event("item_completed", item=item).result("c1", "no such table")

    assert found(session.write(path), "tool", "output") == [("mcp__db__ask", "no such table")]


@pytest.mark.parametrize("fields", [{"status": "declined"}, {"source": "user_shell"}])
def test_a_command_that_a_person_declined_or_ran_is_not_the_agents_failure(path, fields):
    item = command_execution("c1", "make", 2) | fields
    assert scanned(CodexSession().event("item_completed", item=item).write(path)) == []


def test_a_persons_message_counts_once_in_either_mode(path):
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "Still broken."}]}
    session = CodexSession().reply("Done.").say("No, use pnpm.").reply("Done.")

    session.event("item_completed", item=item).write(path)

    assert found(path, "text") == ["No, use pnpm.", "Still broken."]


def test_the_editors_context_is_stripped_from_a_correction(path):
    message = "# Context from my IDE setup:\nprivate code\n## My request for Codex:\nNo, use pnpm."
    assert found(CodexSession().reply("Done.").say(message).write(path), "text") == [
        "No, use pnpm."
    ]


def test_a_subagents_failures_count_but_its_prompts_are_not_a_persons(path):
    session = CodexSession(source={"subagent": {"depth": 1}}).bash("make", "broken", 2)
    assert found(session.say("No, wrong.").write(path), "type", "agent") == [("error", "subagent")]


@pytest.mark.parametrize(
    "output",
    [
        "Command blocked by PreToolUse hook: No merges. Command: git merge",
        "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: No merges.",
        "exec_command failed: `git merge` rejected: Rejected(blocked by policy)",
        "patch rejected: writing outside of the project",
    ],
)
def test_a_refused_call_is_no_failure(path, output):
    assert (
        scanned(CodexSession().call("exec_command", {"cmd": "git merge"}, output).write(path)) == []
    )


def test_a_forks_copy_of_a_failure_has_the_originals_id(tmp_path):
    parent = CodexSession("parent").bash("make", "broken", 2)
    fork = CodexSession("fork")
    fork.records += parent.records
    fork.bash("make", "broken again", 2)
    [original] = found(parent.write(tmp_path / "a.jsonl"), "id")
    assert [name == original for name in found(fork.write(tmp_path / "b"), "id")] == [True, False]


def test_a_subagents_rollout_is_scanned_with_its_parents_session(tmp_path):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "s1"}}}
    parent = CodexSession("s1").write(tmp_path / "rollout-s1.jsonl")
    child = CodexSession("a1", source=source).bash("make", "broken", 2)
    child = child.write(tmp_path / "rollout-a1.jsonl")
    CodexSession("s2").write(tmp_path / "rollout-s2.jsonl")
    ended = hooks.parse(payload("Interrupt", transcript_path=str(parent)))
    assert (ended.event, hooks.transcripts(ended)) == (HookEvent.TURN_END, [parent, child])
    assert found(child, "session", "context") == [("s1", "a1")]


def test_a_forks_copy_of_a_correction_is_not_said_again(path):
    fork = CodexSession("fork")
    copied = CodexSession("parent").reply("Done.").say("No, that's wrong. Use pnpm.").records
    fork.records += [record | {"timestamp": fork.records[0]["timestamp"]} for record in copied]
    fork.reply("Done.").say("No, that's wrong. Use yarn.").write(path)
    assert found(path, "text") == ["No, that's wrong. Use yarn."]


def test_a_gone_folder_has_the_repo_that_its_rollout_records(path):
    session = CodexSession(cwd="/gone/api").bash("make", "broken", 2)
    session.records[0]["payload"]["git"] = {"repository_url": "git@example.com:Acme/api.git"}
    assert found(session.write(path), "repo") == ["example.com/acme/api"]
    assert list(History([path], excluded=lambda place: place == "example.com/acme/api")) == []


def test_a_scripts_commands_have_their_own_repo_and_recovery(path, tmp_path):
    (repo := tmp_path / "my api").joinpath(".git").mkdir(parents=True)
    session = CodexSession(cwd=tmp_path)
    for code, line in [(1, "seed --al"), (0, "seed --all")]:
        item = {"type": "CommandExecution", "id": f"exec-{code}", "exit_code": code}
        item |= {"command": ["bash", "-c", line], "cwd": repo.as_uri(), "aggregated_output": "x"}
        session.use("exec", "await run()", f"c{code}").event("item_completed", item=item)
        session.result(f"c{code}", "Script completed\nOutput:\n")
    [event] = scanned(session.write(path))
    assert (event["repo"], event["recovery"]["command"]) == (str(repo), "seed --all")


def test_a_scripts_failed_patch_is_a_patch_without_its_contents(path):
    patch = "*** Begin Patch\n*** Update File: a.py\n+private code\n*** End Patch"
    error = "Script failed\nOutput:\nScript error:\napply_patch verification failed: No such line"
    CodexSession().call("exec", f"await tools.apply_patch({json.dumps(patch)})", error).write(path)
    assert found(path, "tool", "command") == [("apply_patch", "a.py")]


def test_the_commands_of_one_replys_scripts_were_chosen_together(path):
    session = CodexSession().use("exec", "a()", "c1").use("exec", "b()", "c2")
    for name in ("c1", "c2"):
        item = {"type": "CommandExecution", "id": f"exec-{name}", "command": name, "exit_code": 1}
        session.event("item_completed", item=item).result(name, "Script completed\nOutput:\n")
    first, second, later = found(session.bash("make", "broken", 2).write(path), "chosen_at")
    assert first == second < later


@pytest.mark.parametrize(
    ("exit_code", "failures"), [(-1, []), (137, []), (143, []), (3, ["serve"])]
)
@pytest.mark.parametrize("from_a_script", [False, True])
def test_a_job_that_is_killed_is_no_failure(path, from_a_script, exit_code, failures):
    session, running = CodexSession(), CodexSession.chunk("Process running with session ID 7")
    if from_a_script:
        session.call("exec", "await serve()", "Script completed\nOutput:\n")
    else:
        session.call("exec_command", {"cmd": "serve"}, running, "c1")
    ended = command_execution("exec-1" if from_a_script else "c1", "serve", exit_code)
    session.reply("Done.").event("item_completed", item=ended)
    assert found(session.write(path), "command") == failures


def test_a_command_that_is_killed_while_the_agent_waits_is_a_failure(path):
    session = CodexSession().use("exec_command", {"cmd": "make"}, "c1")
    session.event("item_completed", item=command_execution("c1", "make", 137, "Killed"))
    assert found(session.write(path), "command") == ["make"]
