from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.support.team import failure


def patterns_after_review(team):
    team.review()
    return team.api.get("/patterns")["items"]


def urgent_notices(team):
    return team.project.notifications.filter(is_urgent=True).count()


def test_three_of_one_error_type_or_in_one_area_are_a_pattern(team):
    omissions = [team.api.record(error_type="omission", area=area) for area in ("CI", "ci", "web")]
    third_in_ci = team.api.record(error_type="logic-error", area="ci")
    found = {(one["kind"], one["name"]): one["learnings"] for one in patterns_after_review(team)}
    assert found == {
        ("error_type", "omission"): omissions,
        ("area", "ci"): [*omissions[:2], third_in_ci],
    }
    assert "of the type omission" in team.viewer.browser.get(team.url("patterns")).text


@pytest.mark.parametrize(
    "events",
    [
        failure.build_batch(9, session="one"),
        [failure(), failure(), failure(occurred_at="2020-01-01T00:00:00Z")],
        failure.build_batch(9, output="FAILED tests/a.py::test_b"),
        failure.build_batch(9, type="success"),
    ],
    ids=["one session", "too old", "churn", "no mistake"],
)
def test_these_are_not(team, events):
    team.api.send(*events)
    assert patterns_after_review(team) == []


def test_a_pattern_is_updated_closes_when_quiet_and_notifies_only_when_new(team):
    team.agent.send(*failure.build_batch(3))
    [found] = patterns_after_review(team)
    team.agent.send(failure())
    [updated] = patterns_after_review(team)
    assert (updated["id"], updated["count"], urgent_notices(team)) == (found["id"], 4, 1)

    with time_machine.travel(timezone.now() + timedelta(days=31)):
        assert patterns_after_review(team)[0]["closed_at"]
        team.agent.send(*failure.build_batch(3))
        [back] = patterns_after_review(team)
    assert (back["id"], back["count"], back["closed_at"]) == (found["id"], 3, None)
    assert urgent_notices(team) == 2
