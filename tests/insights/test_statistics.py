from tests.support.team import failure


def test_the_figures_follow_what_happened(team):
    asked = team.escalated()
    team.api.post(f"/escalations/{asked}/resolve", lesson="Stop the server.")
    team.api.record(lesson="Check it.", error_type="omission")
    team.api.record(type="request")
    team.agent.send(failure(occurred_at="2020-01-01T00:00:00Z"))
    team.outsider.api.record()
    team.review()

    figures = team.api.get("/statistics")
    totals = {"captured": 3, "events": 5, "self_fixed": 1, "escalated": 1, "promoted": 2}
    assert figures["totals"] == totals
    assert [(row["name"], row["captured"]) for row in figures["by_type"]] == [
        ("error", 2),
        ("request", 1),
    ]
    assert [row["self_fixed"] for row in figures["by_error_type"]] == [0, 1]
    assert [count for _, count in figures["daily_events"]] == [0] * 29 + [4]
    assert "at most 4 a day" in team.viewer.browser.get(team.url("statistics")).text
    assert "Stop the server." in team.viewer.browser.get(team.url("journal")).text
