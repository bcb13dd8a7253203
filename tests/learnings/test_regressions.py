import pytest

from tests.support.team import failure, missing

LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
def taught(team):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/resolve", lesson="Stop the server.")
    return pk


def repeat_anyway(team, session):
    assert team.agent.pushed(failure(session=session))
    team.agent.send(failure(session=session))


def shown_and_repeated(team, learning):
    record = team.api.learning(learning)["deliveries"]
    return record["sessions"], record["repeated"]


def test_two_sessions_that_repeat_anyway_are_a_regression(team, taught):
    repeat_anyway(team, "a")
    repeat_anyway(team, "a")
    assert team.status(taught) == "promoted"
    repeat_anyway(team, "b")
    [question] = team.api.escalations()
    assert (question["learning"], question["regression"]) == (taught, True)
    assert question["failed_lesson"] == question["proposal"] == "Stop the server."
    assert shown_and_repeated(team, taught) == (2, 2)


def test_the_call_that_triggered_a_delivery_is_no_repeat(team, taught):
    event = failure(session="a")
    team.agent.recalled(failure=event, session="a", call_id=event["call_id"], mode="push")
    team.agent.send(event)
    assert shown_and_repeated(team, taught) == (1, 0)


def test_what_happened_before_the_delivery_is_no_repeat_however_late_it_arrives(team, taught):
    team.agent.pushed(failure(session="a"))
    team.agent.send(failure(session="a", occurred_at=LONG_AGO))
    assert team.api.learning(taught)["deliveries"]["repeated"] == 0


def test_sessions_that_never_saw_the_lesson_do_not_count_against_it(team, taught):
    team.agent.send(*failure.build_batch(5))
    assert team.status(taught) == "promoted"


def test_another_subject_is_no_repeat(team):
    pk = team.agent.send(missing("yaml"))
    team.api.teach(pk, "Install pyyaml.")
    team.agent.pushed(missing("yaml", session="a"))
    team.agent.send(missing("requests", session="a"))
    assert shown_and_repeated(team, pk) == (1, 0)


def test_answering_a_regression_starts_the_count_again(team, taught):
    repeat_anyway(team, "a")
    repeat_anyway(team, "b")
    team.api.post(f"/escalations/{taught}/resolve", lesson="Stop the server.")
    repeat_anyway(team, "c")
    assert team.status(taught) == "promoted"
    repeat_anyway(team, "a")
    assert team.status(taught) == "escalated"


def test_a_fix_at_the_source_regresses_on_the_next_event_but_not_on_an_old_one(team):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/resolve")
    team.agent.send(failure(occurred_at=LONG_AGO))
    assert team.status(pk) == "resolved"
    team.agent.send(failure())
    assert team.status(pk) == "escalated"


def test_an_event_from_a_fast_clock_does_not_make_old_events_a_regression(team):
    pk = team.escalated(occurred_at="2999-01-01T00:00:00Z")
    team.api.post(f"/escalations/{pk}/resolve")
    team.agent.send(failure(occurred_at=LONG_AGO))
    assert team.status(pk) == "resolved"
