"""What a client serves from its copy, and the repeats that only it can see."""

from datetime import timedelta

import pytest
from django.utils import timezone

from selfimprove.client.hooks import local_copy
from tests.support.team import failure, missing

LESSON = "Use the venv."


@pytest.mark.parametrize("subjects", [["yaml"], []])
def test_the_copy_serves_a_written_lesson_where_the_server_does(
    team, subjects, monkeypatch, tmp_path
):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(tmp_path))
    team.api.teach(team.api.record(issue=missing("yaml")["output"]), LESSON, subjects=subjects)
    local_copy.refresh(team.agent)
    events = [missing("yaml"), missing("zmq"), failure(output="zmq: command not found")]
    copied = [local_copy.on_failure(team.agent.token, {"repo": ""} | one) for one in events]
    served = [LESSON in team.agent.pushed(one) for one in events]
    assert [LESSON in str(one) for one in copied] == served == [True, not subjects, False]


@pytest.mark.parametrize(
    ("earlier", "chosen", "repeats"),
    [("failure", 1, 1), ("failure", 3, 0), ("failure", None, 0), ("briefing", None, 1)],
)
def test_a_hidden_failure_repeats_a_lesson_from_before_its_reply(team, earlier, chosen, repeats):
    def ago(minutes):
        return (timezone.now() - timedelta(minutes=minutes)).isoformat()

    pk = team.agent.send(failure())
    team.api.teach(pk, LESSON)
    given = team.agent.post("/briefing", session="s", confirms=True)["receipt"] | {"session": "s"}
    hidden = {
        "moment": "failure",
        "at": ago(0),
        "hidden": True,
        "chosen_at": chosen and ago(chosen),
    }
    sent = [given | {"moment": earlier, "at": ago(2)}, given | hidden]
    team.agent.post("/deliveries", deliveries=sent)
    assert team.api.learning(pk)["deliveries"]["repeated"] == repeats
