import json
from datetime import timedelta

import pytest

from selfimprove.api import throttling
from selfimprove.core import limits
from tests.support.team import api_path, failure


def post(api, body):
    return api.client.post(api_path("/events"), body, "application/json")


def nested(depth):
    event = json.dumps(failure())[:-1]
    return f'{{"events": [{event}, "junk": {"[" * (depth - 3)}{"]" * (depth - 3)}}}]}}'


@pytest.mark.parametrize("depth", [limits.REQUEST_DEPTH + 1, 1_000_000])
def test_a_deeply_nested_body_is_refused(team, depth):
    assert post(team.agent, nested(limits.REQUEST_DEPTH)).status_code == 200
    response = post(team.agent, nested(depth))
    assert (response.status_code, "32 levels" in response.json()["detail"]) == (422, True)
    assert team.project.events.count() == 1


def test_a_token_that_is_too_fast_is_told_when_to_return(team, settings, monkeypatch):
    settings.RATE_LIMIT, clock = 3, [0]
    monkeypatch.setattr(throttling, "monotonic", lambda: clock[0])

    def statuses(times):
        return [team.agent.call("GET", "/me").status_code for _ in range(times)]

    assert statuses(5) == [200, 200, 200, 429, 429]
    refusal = post(team.agent, {"events": [failure()]})
    assert (refusal["Retry-After"], team.project.events.count()) == ("20", 0)
    assert "3 requests a minute" in refusal.json()["detail"]
    assert team.teammate.agent.get("/me")

    clock[0] += 20
    assert statuses(2) == [200, 429]
    clock[0] += timedelta(days=1).total_seconds()
    assert statuses(4) == [200, 200, 200, 429]
    settings.RATE_LIMIT = 0
    assert statuses(1) == [200]
