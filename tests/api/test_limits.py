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


@pytest.mark.parametrize("depth", [limits.REQUEST_DEPTH + 1, 100_000])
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


@pytest.mark.parametrize("count", [900, 100_000, 500_000])
def test_many_wrong_tags_get_a_short_error(team, count):
    response = team.agent.call("POST", "/recall", {"tags": [0] * count})
    assert (response.status_code, len(response.content) < 400) == (422, True)


def test_values_are_counted_before_parsing_and_commas_in_text_are_none(team):
    refusal = post(team.agent, '{"events": [' + "[]," * limits.REQUEST_VALUES)  # not even JSON
    assert "250,000 values" in refusal.json()["detail"]
    assert team.agent.recalled(query='\\",[{' * limits.REQUEST_VALUES) == []


def test_a_bad_events_error_is_short_too(team):
    steps = [{"tool": [], "command": []}] * 5_000
    [result] = team.agent.post("/events", events=[failure(recovery={"steps": steps})])["results"]
    assert result["error"].endswith("and 35 more")


def test_every_list_in_a_request_has_a_limit(client):
    document = client.get("/api/v1/openapi.json").json()
    seen, unlimited = set(), set()

    def walk(node, path):
        if isinstance(node, list):
            for inner in node:
                walk(inner, path)
        elif isinstance(node, dict):
            if node.get("type") == "array" and "maxItems" not in node:
                unlimited.add(path)
            if (name := node.get("$ref", "").rpartition("/")[2]) and name not in seen:
                seen.add(name)
                walk(document["components"]["schemas"][name], name)
            for key, inner in node.items():
                walk(inner, f"{path}.{key}")

    for route, methods in document["paths"].items():
        for operation in methods.values():
            walk([operation.get("requestBody"), operation.get("parameters")], route)
    assert unlimited == {"Recovery.properties.steps"}  # cut to its last ones before they are read
