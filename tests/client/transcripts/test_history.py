from datetime import timedelta

from selfimprove.client.capture.outcomes import Outcome
from selfimprove.client.transcripts.history import History
from selfimprove.client.transcripts.steps import Message, ToolCall
from tests.support.transcripts import START, ClaudeSession, CodexSession


def typed(path, **options):
    return [step.text for step in History([path], **options) if isinstance(step, Message)]


def test_every_runtime_gives_its_calls_and_messages(session, tmp_path):
    session.bash("make", "no rule", exit_code=2)
    session.bash("ls")
    session.say("use just")

    failed, worked, message = History([session.write(tmp_path / "s.jsonl")])

    assert (failed.command, failed.verdict.outcome) == ("make", Outcome.FAILURE)
    assert (worked.command, worked.verdict.outcome) == ("ls", Outcome.SUCCESS)
    assert failed.time < failed.ended < worked.time
    assert (message.text, message.calls_before) == ("use just", (failed, worked))


def test_sessions_are_interleaved_by_time_and_a_copy_counts_once(tmp_path):
    first = ClaudeSession("z")
    first.bash("one")
    first.write(tmp_path / "resumed.jsonl")
    second = CodexSession("a", start=START + timedelta(hours=1))
    second.bash("two")
    first.add(type="system", timestamp="")
    first.bash("three")
    first.records[-2]["timestamp"] = (START + timedelta(hours=2)).isoformat()
    first.write(tmp_path / "z.jsonl")
    second.write(tmp_path / "a.jsonl")

    calls = [step for step in History([tmp_path]) if isinstance(step, ToolCall)]

    assert [call.command for call in calls] == ["one", "two", "three"]


def test_only_what_the_person_typed_is_a_message(tmp_path):
    session = ClaudeSession()
    session.say("<command-name>/fix</command-name><command-args>keep it small</command-args>")
    session.say("You are fixing a bug. Always run the tests.", isMeta=True)
    session.say("<task-notification>done</task-notification>")
    session.say("Find the bug.", isSidechain=True)
    session.say("The summary so far", isCompactSummary=True)
    session.say("Review this diff.", entrypoint="sdk-cli")
    session.reject("Bash", {"command": "git push"}, "not to main")
    path = session.write(tmp_path / "s.jsonl")

    assert typed(path) == ["keep it small", "not to main"]
    assert "Review this diff." in typed(path, scripted=True)
    assert typed(path, excluded=lambda cwd: cwd == "/work/api") == []
