"""What is particular to Gemini CLI's sessions."""

import json

import pytest

from selfimprove.client.transcripts import Scan, find
from tests.support.transcripts import GeminiSession, found, scanned

ADDED = "<hook_context>&lt;selfimprove&gt;No, never use make.&lt;/selfimprove&gt;</hook_context>"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "api/chats/session-1.jsonl"


def test_a_reply_that_is_written_again_counts_its_calls_once(path):
    session = GeminiSession().bash("make", "broken", 2)
    reply = session.records[-1]
    second = {"id": "c2", "name": "read_file", "args": {"file_path": "a"}}
    session.use(*reply["toolCalls"], second, id=reply["id"])
    first_scan = Scan(session.write(path), None)
    assert [event["output"] for event in first_scan.events()] == ["broken"]

    result = [{"functionResponse": {"response": {"error": "File not found"}}}]
    session.use(*reply["toolCalls"], second | {"result": result}, id=reply["id"])
    next_scan = Scan(session.write(path), first_scan.cursor)

    assert [event["output"] for event in next_scan.events()] == ["File not found"]
    assert (first_scan.tool_calls, next_scan.tool_calls) == (2, 0)


@pytest.mark.parametrize(
    "error",
    [
        "Tool execution blocked: Not on Fridays.",
        "Tool execution denied by policy.",
        "[Operation Cancelled] Reason: User denied execution.",
        "[Operation Cancelled] Operation cancelled by user",
    ],
)
def test_a_refused_or_cancelled_call_is_no_failure(path, error):
    session = GeminiSession().call("run_shell_command", {"command": "make"}, error=error)
    assert scanned(session.write(path)) == []


def test_a_command_that_prints_an_exit_code_has_not_failed(path):
    assert scanned(GeminiSession().bash("cat log", "Exit Code: 1\nDone").write(path)) == []


def test_an_mcp_error_is_kept_without_the_calls_arguments(path):
    response = [{"functionResponse": {"response": {"content": [{"text": "no such table"}]}}}]
    error = (
        'MCP tool \'run_sql\' reported tool error for function call: {"args":{"rows":"private"}} '
        f"with response: {json.dumps(response)}"
    )
    session = GeminiSession().call("mcp_my-db_run_sql", {}, error=error)
    assert found(session.write(path), "tool", "output") == [
        ("mcp__my-db__run_sql", "no such table")
    ]


def test_what_hooks_added_is_neither_output_nor_a_correction(path):
    output = f"{GeminiSession.printed('broken', 2)}\n\n{ADDED}"
    session = GeminiSession().call("run_shell_command", {"command": "make"}, output=output)
    session.say(f"{ADDED}\n\nThanks.")
    assert found(session.write(path), "output", "exit_code") == [("broken", 2)]


def test_a_subagent_belongs_to_its_parents_session_and_folder(path):
    helper = GeminiSession("helper", kind="subagent").reply("Done.").say("No, that is wrong.")
    written = helper.bash("make", "broken", 2).write(path.parent / "s1/helper.jsonl")
    assert found(written, "session", "context", "repo") == [("s1", "helper", "/work/api")]
    assert scanned(written, excluded="/work/api".__eq__) == []


def test_an_older_session_is_one_json_object(path):
    session = GeminiSession().bash("make", "broken", 2)
    start, _, ended = session.records
    del start["timestamp"]
    old = session.write(path.with_suffix(".json"))
    old.write_text(json.dumps(start | {"messages": [ended]}, indent=2))
    assert find([path.parent]) == [old]
    assert found(old, "runtime", "output") == [("gemini", "broken")]
