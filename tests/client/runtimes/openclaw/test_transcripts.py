import json
from datetime import timedelta

import pytest

from selfimprove.core.vocabulary import Trigger
from tests.support.transcripts import OpenClawSession, PiSession, found, scanned


def test_a_non_zero_exit_fails_though_it_is_not_flagged(path):
    OpenClawSession().bash("ls /x", "No such file", 2, "c1").write(path)

    assert found(path, "id", "output", "exit_code") == [("openclaw:s1:c1", "No such file", 2)]


@pytest.mark.parametrize("details", [{}, {"exitCode": None}, {"exitCode": 2.0}, {"exitCode": "2"}])
def test_the_trailer_gives_the_exit_code_when_the_details_do_not(path, details):
    text = "broken\n\n(Command exited with code 2)"
    OpenClawSession().call("exec", {"command": "make"}, text, details=details).write(path)

    assert found(path, "output", "exit_code") == [("broken", 2)]


@pytest.mark.parametrize(
    ("tool", "is_error", "details"),
    [
        ("exec", True, {"status": "failed", "exitCode": 127}),
        (
            "exec",
            True,
            {"status": "failed", "exitSignal": "SIGKILL", "failureKind": "overall-timeout"},
        ),
        ("read", True, {"status": "error", "error": "broken"}),
        ("read", False, {"status": "error"}),
        ("unknown", True, {}),
        ("web_search", False, {"error": "missing_brave_api_key"}),
        ("web_fetch", False, {"status": 404}),
    ],
)
def test_each_sign_of_failure_is_enough(path, tool, is_error, details):
    OpenClawSession().call(tool, {}, "broken", is_error, details=details).write(path)
    assert found(path, "tool", "output") == [(tool, "broken")]


@pytest.mark.parametrize(
    "details",
    [
        {"status": "running"},
        {"status": "yielded"},
        {"status": 200},
        {"status": "failed", "exitCode": 0},
    ],
)
def test_a_running_fetched_or_killed_call_is_not_a_failure(path, details):
    assert scanned(OpenClawSession().call("exec", {}, "text", details=details).write(path)) == []


def test_an_error_that_is_printed_as_json_is_unwrapped(path):
    details = {"status": "error", "tool": "read", "error": "ENOENT: a.py"}
    OpenClawSession().call("read", {"path": "a.py"}, json.dumps(details), details=details).write(
        path
    )

    assert found(path, "output") == ["ENOENT: a.py"]


@pytest.mark.parametrize("start_is_known", [True, False])
def test_a_job_that_is_polled_again_and_again_fails_once(path, start_is_known):
    session, running = OpenClawSession(), {"status": "running", "sessionId": "job"}
    if start_is_known:
        session.call("exec", {"command": "make"}, details=running)
    session.call("process", {"action": "poll"}, details=running)
    for _ in range(15):
        ended = {"status": "failed", "exitCode": 2, "sessionId": "job"}
        session.call("process", {"action": "poll"}, "broken", details=ended)

    assert found(session.write(path), "command") == ["make" if start_is_known else "poll"]


def test_a_jobs_failure_has_the_output_that_an_earlier_poll_showed(path):
    job = {"sessionId": "j1", "status": "running"}
    session = OpenClawSession().call("exec", {"command": "make"}, "Still running", details=job)
    session.call("process", {"action": "poll"}, "broken\n\nProcess still running.", details=job)
    ended = job | {"status": "failed", "exitCode": 2, "aggregated": "broken"}
    text = "(no new output)\n\nProcess exited with code 2."
    session.call("process", {"action": "poll"}, text, details=ended)

    assert found(session.write(path), "command", "output") == [("make", "broken")]


@pytest.mark.parametrize("inner_first", [True, False])
@pytest.mark.parametrize("outer_text", ["SECURITY NOTICE", "no such table"])
def test_of_a_wrapped_mcp_call_only_the_inner_one_counts(path, outer_text, inner_first):
    inner = {
        "parentToolCallId": "outer",
        "toolCallId": "inner",
        "toolName": "db__ask",
        "input": {"query": "select 1"},
        "result": {"content": [{"type": "text", "text": "no such table"}]},
        "isError": True,
    }
    session = OpenClawSession().call("tool_call", {}, outer_text, True, "outer")
    session.message("custom", customType="openclaw.nested-tool.v1", details=inner)
    if inner_first:
        session.records.append(session.records.pop(-2))

    assert found(session.write(path), "call_id", "tool") == [("inner", "db__ask")]


def test_a_wrapper_that_fails_before_any_inner_call_is_a_failure(path):
    session = OpenClawSession().call("tool_call", {"id": "nope"}, "Unknown tool id: nope", True)
    session.call("tool_call", {"id": "db__ask"}, "3 rows").write(path)

    assert found(path, "tool", "command", "output") == [
        ("tool_call", "nope", "Unknown tool id: nope")
    ]


def test_a_command_that_a_person_ran_and_a_failed_model_call_are_passed_over(path):
    session = OpenClawSession().message("bashExecution", command="make", exitCode=2)
    session.message("assistant", content=[], stopReason="error").add(type="compaction")

    assert scanned(session.write(path)) == []


@pytest.mark.parametrize(
    "label",
    [
        'Sender (untrusted metadata):\n```json\n{"label": "ann"}\n```\n\n',
        'Conversation info:\n```json\n{"chat": 1}\n```\n\n',
        'Sender: ⟦openclaw:ctx⟧\n```json\n{"label": "ann"}\n```\n',
        "System: [2026-04-02 23:09] Exec completed\n\n[Thu 2026-04-02 23:10 GMT+8] ",
    ],
)
def test_a_channels_labels_are_stripped_from_a_correction(path, label):
    OpenClawSession().reply("Done.").say(f"{label}No, use pnpm.").write(path)
    assert found(path, "text") == ["No, use pnpm."]


@pytest.mark.parametrize(
    "marker",
    [
        *["[OpenClaw heartbeat poll]", "[OpenClaw cron wake]", "[cron:1 nightly]"],
        *["[Subagent Context]", "A new session was started via /new", "Read HEARTBEAT.md"],
    ],
)
def test_a_message_with_a_programs_marker_is_not_a_persons(path, marker):
    session = OpenClawSession().reply("Done.").say(f"{marker} It is still broken.")
    assert scanned(session.write(path)) == []


def test_a_message_of_internal_provenance_is_not_a_persons(path):
    session = OpenClawSession().reply("Done.").say("No.", provenance={"kind": "internal_system"})
    assert scanned(session.write(path)) == []


def test_an_old_file_is_known_as_openclaws_by_its_place(tmp_path):
    path = tmp_path / "agents" / "ops" / "sessions" / "s1.jsonl.reset.2026-04-02T10-00-00.000Z"
    PiSession().call("read", {"path": "a.py"}, "ENOENT", True).write(path)

    assert found(path, "runtime", "agent") == [("openclaw", "ops")]


def test_pi_flags_a_failed_command_and_gives_its_code_in_the_text(path):
    PiSession().bash("make", "broken", 2, "c1").write(path)
    assert found(path, "id", "output", "exit_code") == [("pi:s1:c1", "broken", 2)]


def test_a_command_that_pi_aborted_is_not_a_failure(path):
    session = PiSession().call("bash", {"command": "make"}, "half\n\nCommand aborted", True)
    assert scanned(session.write(path)) == []


def test_pis_oldest_files_have_no_version_and_their_entries_no_ids(path):
    session = PiSession().bash("make", "broken", 2).say("No.").reply("Done.").say("Still broken.")
    del session.records[0]["version"]
    for record in session.records[1:]:
        del record["id"]

    assert found(session.write(path), "type") == ["error", "correction", "correction"]


@pytest.mark.parametrize(("is_owner", "expected"), [(True, {"correction", "fact"}), (False, set())])
def test_only_the_owners_words_count(path, is_owner, expected):
    sender = {"__openclaw": {"senderIsOwner": is_owner}}
    session = OpenClawSession().say("From now on, always deploy through staging.", **sender)
    session.reply("Deployed.").say("No, that's wrong. You forgot the tests.", **sender).write(path)
    assert {event["type"] for event in scanned(path, triggers=list(Trigger))} == expected


def test_a_call_that_a_plugin_blocked_is_no_failure(path):
    details = {"status": "blocked", "deniedReason": "plugin-before-tool-call"}
    session = OpenClawSession().call("exec", {"command": "git merge"}, "No.", True, details=details)
    assert scanned(session.write(path)) == []


def test_a_fork_counts_only_what_happened_after_it(path):
    parent = OpenClawSession().bash("make", "broken", 2, "c1")
    fork = OpenClawSession("s2", start=parent.start + timedelta(hours=1))
    fork.records[0]["parentSession"] = "s1"
    fork.records += parent.records[1:]
    fork.bash("make", "broken", 2, "c2").write(path)

    assert found(path, "id") == ["openclaw:s2:c2"]


def script(session, error, call_id="outer"):
    details = {"status": "failed", "error": error, "telemetry": {}}
    arguments = {"title": "A step", "code": "await edit({text: 'private code'})"}
    return session.call("exec", arguments, json.dumps(details), True, call_id, details)


def test_a_script_that_fails_with_its_inner_call_counts_as_that_call(path):
    inner = {"parentToolCallId": "outer", "toolCallId": "inner", "toolName": "edit"}
    inner |= {"input": {"path": "a.py"}, "result": {"content": "No such text"}, "isError": True}
    session = script(OpenClawSession(), "No such text")
    session.message("custom", customType="openclaw.nested-tool.v1", details=inner)
    session.records.append(session.records.pop(-2))
    ended = {"status": "failed", "error": "No such text", "telemetry": {}}
    session.call("wait", {"runId": "r1"}, json.dumps(ended), True, details=ended)

    assert found(session.write(path), "call_id", "tool", "command") == [("inner", "edit", "a.py")]


def test_a_script_that_fails_by_itself_is_a_failure_without_its_code(path):
    script(OpenClawSession(), "SyntaxError: missing )").write(path)

    assert found(path, "tool", "command", "output") == [
        ("code_mode_exec", "", "SyntaxError: missing )")
    ]
