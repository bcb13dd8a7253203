from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from learnings.models import Lesson
from selfimprove.core import limits
from tests.support.team import failure

LESSON = "Stop the server first."


@pytest.fixture
def taught(team):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/resolve", lesson=LESSON)
    return pk


def record(team, pk):
    return team.api.learning(pk)["deliveries"]


def rate(api, pk, verdict, session="", **more):
    api.post(f"/learnings/{pk}/feedback", verdict=verdict, session=session, **more)


def later(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


def test_the_record_counts_sessions_shown_repeated_and_never_shown(team, taught):
    team.agent.pushed(failure(session="held"))
    team.agent.pushed(failure(session="repeated"))
    team.agent.send(failure(session="repeated"), *failure.build_batch(2, session="unwarned"))
    team.agent.send(failure(occurred_at="2020-01-01T00:00:00Z"))  # before there was a lesson
    rate(team.agent, taught, "helpful")
    expected = {"sessions": 2, "repeated": 1, "missed": 1, "helpful": 1, "harmful": 0}
    assert record(team, taught) == expected


def test_new_words_start_a_new_record_and_a_wider_scope_does_not(team, taught):
    team.agent.pushed(failure())
    team.api.teach(taught, LESSON, repos=["example.com/a/b"])
    assert record(team, taught)["sessions"] == 1
    team.api.teach(taught, "Wait a little.")
    assert set(record(team, taught).values()) == {0}


def test_one_persons_agent_cannot_outvote_the_team(team, taught):
    for session in "abcdefgh":
        rate(team.agent, taught, "helpful", session)
    rate(team.agent, taught, "helpful", "a")
    assert record(team, taught)["helpful"] == 3


def test_feedback_decides_between_lessons_that_match_alike(team):
    texts = [f"Warm the walrus cache with {tool}." for tool in ("curl", "wget", "http")]
    first, _, third = (team.api.record(lesson=text) for text in texts)
    rate(team.agent, first, "helpful")
    rate(team.agent, third, "harmful")
    assert team.agent.recalled(query="walrus cache") == texts
    rate(team.agent, first, "harmful")
    rate(team.agent, third, "helpful")
    assert team.agent.recalled(query="walrus cache") == texts[::-1]


def test_a_harmful_lesson_goes_to_its_owner_who_can_confirm_it(team, taught):
    rate(team.teammate.agent, taught, "harmful", note="It killed production.")
    [escalation] = team.api.escalations()
    assert 'teammate\'s agent: "It killed production."' in escalation["question"]
    assert escalation["proposal"] == LESSON
    team.api.post(f"/escalations/{taught}/resolve", lesson=LESSON)
    team.review()
    assert team.status(taught) == "promoted"


def test_a_lesson_that_mostly_helps_survives_one_complaint(team, taught):
    for session in "abc":
        rate(team.agent, taught, "helpful", session)
    rate(team.teammate.agent, taught, "harmful")
    assert team.api.escalations() == []


def test_an_unused_lesson_is_offered_and_an_archived_one_is_not_served(team, taught):
    used = team.api.record(lesson="Feed the walrus.")
    with later(60):
        assert team.agent.recalled(query="walrus")
        assert team.api.get("/lessons/unused")["count"] == 0
    with later(limits.UNUSED_DAYS + 1):
        assert [one["id"] for one in team.api.get("/lessons/unused")["items"]] == [taught]
        assert LESSON in team.owner.browser.get(team.url("unused")).text
        team.owner.browser.post(team.url("unused-decide"), {"learning": [taught]})
        assert team.agent.pushed(failure()) == team.agent.recalled(query="stop server") == []
        assert LESSON not in team.agent.briefing()
        team.api.post(f"/learnings/{taught}/restore")
        assert team.agent.pushed(failure()) == [LESSON]
    assert team.api.learning(used)["archived_at"] is None


def test_recording_a_lesson_again_adds_to_it(team):
    pk = team.api.record("First time", lesson=LESSON, tags=["db"], repo="example.com/a/a")
    more = {"tags": ["lock"], "severity": "high", "repo": "example.com/a/b"}
    assert team.api.record("Second time", lesson="stop the server first", **more) == pk
    learning = team.api.learning(pk)
    assert (learning["count"], learning["severity"]) == (2, "high")
    assert (learning["tags"], learning["context"]) == (["db", "lock"], "First time\n\nSecond time")
    assert learning["lesson"]["repos"] == ["example.com/a/a", "example.com/a/b"]


def test_an_agent_that_repeats_a_lesson_counts_it_but_neither_rewords_nor_widens_it(team):
    pk = team.api.record("Ours", lesson=LESSON, repo="example.com/a/a")
    assert team.agent.record("Theirs", lesson=LESSON, repo="example.com/a/a") == pk
    assert team.agent.record("Theirs", lesson=LESSON) != pk
    learning = team.api.learning(pk)
    assert (learning["count"], learning["context"]) == (2, "Ours")
    assert Lesson.objects.filter(learning=pk).count() == 1
