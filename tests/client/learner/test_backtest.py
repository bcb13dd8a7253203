from selfimprove.client.learner import backtest
from selfimprove.client.transcripts.history import History
from selfimprove.core.guards.fields import Guard
from tests.support.transcripts import ClaudeSession


def result(guard, session, tmp_path, repo=""):
    steps = History([session.write(tmp_path / "s.jsonl")])
    return backtest.run({"it": guard}, steps, repo)["it"]


def test_failures_and_good_calls_are_counted_apart(session, tmp_path):
    session.bash("python a.py", "sh: 1: python: not found", 127)
    session.bash("python a.py | tail", "sh: 1: python: not found")
    session.bash("python3 a.py").bash("echo python")

    found = result(Guard(command="python"), session, tmp_path)

    assert found.sentence() == "Would have stopped 2 failures and none of 2 good calls."
    assert [it.command for it in found.examples] == ["python a.py", "python a.py | tail"]


def test_a_rules_matches_are_its_breaches_in_its_own_repo(tmp_path):
    session = ClaudeSession().call("Edit", {"file_path": "a.py"}).bash("git push")
    session.bash("pytest").bash("git push")
    guard = Guard(command="git push", unless_ran="pytest")

    found = result(guard, session, tmp_path, "/work/api")

    assert found.sentence(is_rule=True) == "Would have stopped 1 past breach in 4 calls."
    assert result(guard, session, tmp_path, "/work/web").counts()["calls"] == 0


def test_what_is_owed_counts_once_for_each_turn_that_ended_without_it(tmp_path):
    session = ClaudeSession().call("Edit", {"file_path": "a.py"}).say("next")
    session.bash("ls").say("next").call("Edit", {"file_path": "a.py"}).bash("pytest")

    assert result(Guard(when="turn-end", unless_ran="pytest"), session, tmp_path).good == 1
