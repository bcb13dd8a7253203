"""A guard and a lesson hold in each runtime, in the payloads that its real program sends."""

import json

import pytest

from selfimprove.core import own_text
from tests.support.guarded import Session
from tests.support.hook_payloads import LESSON, LOCKED, counts, teach
from tests.support.transcripts import CopilotSession, GeminiSession

PATCH = "*** Begin Patch\n*** Add File: generated/a.ts\n+x\n*** End Patch"
PUSH, TIME = {"command": "git push origin main"}, "2026-03-06T10:30:00.000Z"
STOPPED = {
    "gemini": [
        ("run_shell_command", PUSH),
        ("write_file", {"file_path": "generated/a.ts", "content": "x"}),
        ("mcp_my-db_drop_table", {}),
    ],
    "opencode": [
        ("bash", PUSH),
        ("edit", {"filePath": "generated/a.ts", "oldString": "x", "newString": "y"}),
        ("apply_patch", {"patchText": PATCH}),
        ("my-db_drop_table", {}),
    ],
    "copilot": [
        ("Bash", PUSH),
        ("Write", {"path": "generated/a.ts", "file_text": "x"}),
        ("Edit", PATCH),
        ("Edit", {"input": PATCH}),
        ("my-db-drop_table", {}),
    ],
}


def send(site, runtime, event, **fields):
    sent = {"hook_event_name": event, "session_id": "s1", "timestamp": TIME, "cwd": "/work/api"}
    done = site.run("hook", "--runtime", runtime, stdin=json.dumps(sent | fields))
    return json.loads(done.stdout or "{}")


@pytest.mark.slow
@pytest.mark.parametrize("runtime", STOPPED)
def test_one_guard_holds_whatever_the_tool_is_called(site, runtime):
    session, event = Session(site), "BeforeTool" if runtime == "gemini" else "PreToolUse"
    for fields in ({"command": "git push main"}, {"edits": "generated/**"}):
        site.api().post("/guards", {"lesson": "Ask first.", "action": "block"} | fields)
    session.guard(tool="my-db/drop_table", action="block")

    def is_stopped(tool, arguments):
        call = {"tool_name": tool, "tool_input": arguments, "cwd": str(session.repo)}
        return own_text.REFUSAL in json.dumps(send(site, runtime, event, **call))

    assert [call for call in STOPPED[runtime] if not is_stopped(*call)] == []
    assert not is_stopped(STOPPED[runtime][0][0], {"command": "git push origin main:topic"})


def test_gemini_captures_a_failure_under_the_id_in_its_transcript(site):
    teach(site)
    arguments, path = {"command": "python migrate.py"}, site.home / "chats/session-1.jsonl"
    made = {"id": "c1", "name": "run_shell_command", "args": arguments}
    GeminiSession().use(made).write(path)
    response = {"llmContent": GeminiSession.printed(LOCKED, 1)}
    call = {"tool_name": made["name"], "tool_input": arguments, "tool_response": response}

    reply = send(site, "gemini", "AfterTool", transcript_path=str(path), **call)

    assert LESSON in reply["hookSpecificOutput"]["additionalContext"]
    assert counts(site) == [2]
    ended = GeminiSession().bash(arguments["command"], LOCKED, 1, call_id="c1")
    assert site.json("scan", ended.write(path))["new"] == 0


def test_gemini_shows_a_tools_lesson_with_its_error(site):
    error = "File not found: /work/api/settings.toml"
    failure = {"id": "e", "type": "error", "tool": "read_file", "command": "a", "output": error}
    [stored] = site.api().post("/events", {"events": [failure]})["results"]
    site.api().request("PUT", f"/learnings/{stored['learning']}/lesson", {"text": LESSON})
    call = {"tool_name": "read_file", "tool_input": {"file_path": "a"}}

    reply = send(site, "gemini", "AfterTool", tool_response={"error": {"message": error}}, **call)

    assert reply["reason"].startswith(error)
    assert LESSON in reply["reason"]


def test_copilot_gets_the_lesson_once_through_either_runtimes_hooks(site):
    teach(site)
    result = {"result_type": "success", "text_result_for_llm": CopilotSession.printed(LOCKED, 1)}
    call = {"tool_name": "Bash", "tool_input": {"command": "python migrate.py"}}

    def lessons(session):
        sent = call | {"tool_result": result, "session_id": session}
        hooks = ("claude-code", "copilot") if session == "both" else ("claude-code",)
        replies = [send(site, runtime, "PostToolUse", **sent) for runtime in hooks]
        return [LESSON in reply.get("additionalContext", "") for reply in replies]

    assert lessons("borrowed") == [True]
    site.run("install", "copilot")
    assert lessons("both") == [False, True]
    assert counts(site) == [1]  # with no id, the scan would count it again
