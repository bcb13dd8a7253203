"""Records that are not understood are named, and a changed format is noticed."""

import os

import pytest

from selfimprove.client.transcripts import Scan
from selfimprove.core import limits
from tests.support.transcripts import (
    ClaudeSession,
    CodexSession,
    CopilotSession,
    GeminiSession,
    OpenCodeSession,
)


def read(path, cursor=None):
    scan = Scan(path, cursor)
    list(scan.events())
    return scan


def test_a_new_kind_of_record_is_counted_once_and_is_no_change(session, path):
    session.say("Go.").bash("ls").add(type="weather").add(type="weather", call_id="c1")
    first = read(session.write(path))
    second = read(session.add(type="news").write(path), first.cursor)
    assert (first.unknown, first.change, second.unknown) == ({"weather": 2}, "", {"news": 1})


def test_calls_in_a_new_kind_of_record_are_a_change(session, path):
    session.say("Go.").add(type="step", data={"tool_call_id": "c1"})
    assert "unknown kind" in read(session.write(path)).change


def test_opencodes_unknown_parts_are_counted_too(tmp_path):
    session = OpenCodeSession().message("assistant", type="invocation", callID="c1")
    scan = read(session.store(tmp_path / "opencode.db"))
    assert (scan.unknown, bool(scan.change)) == ({"invocation": 1}, True)


@pytest.mark.parametrize(
    "session",
    [
        CodexSession().call("exec_command", {"cmd": "make"}, "status=2\nbroken"),
        CopilotSession().call("bash", {"command": "make"}, "broken\n[status 2]"),
        GeminiSession().call("run_shell_command", {"command": "make"}, output="status=2"),
    ],
)
def test_commands_that_no_longer_show_their_exit_are_a_change(session, path):
    assert "no exit code" in read(session.write(path)).change


def test_calls_that_lose_their_ids_are_a_change(path):
    assert "no id" in read(ClaudeSession().use("Bash", {}, None).write(path)).change


def test_only_so_many_kinds_are_named_and_none_by_a_sentence(path):
    session = ClaudeSession().say("Go.").add(type="my password is long")
    for number in range(limits.UNKNOWN_KINDS + 4):
        session.add(type=f"kind{number}")
    unknown = read(session.write(path)).unknown
    assert (len(unknown), unknown["untyped"], unknown["other"]) == (limits.UNKNOWN_KINDS + 1, 1, 5)


@pytest.mark.slow
def test_doctor_warns_until_a_later_transcript_can_be_read(site):
    def check():
        checks = site.json("doctor", check=False)["checks"]
        return next(it for it in checks if it["name"] == "copilot transcripts")

    sessions = site.home / ".copilot/session-state"
    changed = CopilotSession().event("tool.run", toolCallId="c1").write(sessions / "a/events.jsonl")
    os.utime(changed, (1, 1))
    assert "Copilot CLI that were not understood: tool.run (1)" in site.run("scan").stderr
    assert (check()["state"], "tool.run (1)" in check()["detail"]) == ("warning", True)

    CopilotSession("s2").bash("ls").write(sessions / "b/events.jsonl")
    assert site.json("scan", "--rescan")["not_understood"] == {"copilot": {"tool.run": 1}}
    assert check()["state"] == "ok"

    (sessions / "b/events.jsonl").write_text('{"format": 2}\n')
    site.run("scan")
    assert check()["state"] == "warning"
