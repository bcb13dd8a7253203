"""What is particular to Copilot CLI's sessions."""

import pytest

from selfimprove.client.transcripts.history import History
from tests.support.transcripts import CopilotSession, found, scanned


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.jsonl"


def test_a_success_with_an_exit_code_is_a_failure_without_what_hooks_added(path):
    added = '\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nTry again.'
    output = CopilotSession.printed("broken", 2) + added
    session = CopilotSession().call("bash", {"command": "make"}, output)
    assert found(session.write(path), "output", "exit_code") == [("broken", 2)]


def test_a_denied_call_is_no_failure_and_a_rejections_words_are_a_correction(path):
    rejected = "The user rejected this tool call. User feedback: use pnpm"
    session = CopilotSession()
    session.call("bash", {"command": "rm x"}, error={"message": "No.", "code": "denied"})
    session.call("bash", {"command": "npm i"}, error={"message": rejected, "code": "rejected"})
    assert found(session.write(path), "text", "command") == [("use pnpm", "npm i")]


def test_a_background_job_fails_once_under_its_own_command(path):
    session = CopilotSession()
    session.call("bash", {"command": "make"}, "<command started in background with shellId: 0>")
    for _ in range(2):
        session.call("read_bash", {"shellId": "0"}, CopilotSession.printed("broken", 2))
    assert found(session.write(path), "command", "output") == [("make", "broken")]


def test_tools_have_the_names_that_hooks_and_other_runtimes_give_them(path):
    error = {"message": "MCP server 'my-db': no such table", "code": "failure"}
    session = CopilotSession().call("view", {"path": "/a"}, error={"message": "Missing"})
    session.call("my-db-run", {}, error=error, mcpServerName="my-db", mcpToolName="run")
    assert found(session.write(path), "tool", "output") == [
        ("Read", "Missing"),
        ("mcp__my-db__run", "no such table"),
    ]


def test_only_a_person_corrects(path):
    session = CopilotSession().reply("Done.").say("No, that is wrong.", source="skill-pdf")
    session.reply("Done.").agent = {"agentId": "helper"}
    session.say("No, that is wrong.").bash("make", "broken", 2)
    assert [(it["type"], it["context"]) for it in scanned(session.write(path))] == [
        ("error", "helper")
    ]


@pytest.mark.parametrize(("mode", "messages"), [("non-interactive", 0), ("interactive", 1)])
def test_a_scripts_prompt_is_not_the_persons(path, mode, messages):
    session = CopilotSession().say("Never push to main.")
    session.event("system.message", content=f"You are an assistant. You are running in {mode} mode")
    assert len(list(History([session.write(path)]))) == messages
