from datetime import timedelta

import time_machine
from django.utils import timezone

from tests.support.team import failure, missing


def ago(days):
    return (timezone.now() - timedelta(days=days)).isoformat()


def rates(rows):
    return {row["name"]: (row["failures"], row["repeats"]) for row in rows}


def test_repeats_are_counted_over_time_and_by_repo_and_runtime(team):
    pk = team.agent.send(
        failure(occurred_at=ago(40), repo="example.com/a/a", runtime="codex"),
        failure(occurred_at=ago(9), repo="example.com/a/a", runtime="codex"),
        failure(occurred_at=ago(2), repo="example.com/a/b", runtime="openclaw"),
        missing("yaml", occurred_at=ago(2), repo="example.com/a/b", runtime="codex"),
        *failure.build_batch(
            2, command="pytest", output="FAILED test_a.py::test_b - assert 1 == 2"
        ),
    )
    found = team.viewer.api.get("/insights", days=30)
    assert rates([found["total"]]) == {"all": (3, 2)}
    assert len(found["over_time"]) == 31
    assert [pair for pair in rates(found["over_time"]).values() if pair[0]] == [(1, 1), (2, 1)]
    assert rates(found["by"]["repo"]) == {"example.com/a/b": (2, 1), "example.com/a/a": (1, 1)}
    assert rates(found["by"]["runtime"]) == {"codex": (2, 1), "openclaw": (1, 1)}
    assert [(row["id"], row["events"]) for row in found["recurring"]] == [(pk, 2)]
    assert team.api.get("/insights", days=0, runtime="codex")["total"]["failures"] == 3
    assert team.outsider.api.get("/insights")["total"]["failures"] == 0


def test_lessons_are_listed_by_what_followed_them(team):
    locked, absent = team.agent.send(failure()), team.agent.send(missing("yaml"))
    team.api.teach(locked, "Stop the server.")
    team.api.teach(absent, "Install <b>yaml</b>.")
    team.agent.pushed(missing("yaml"))
    team.agent.pushed(failure(session="s"))
    team.agent.send(failure(session="s"), missing("yaml"))
    found = team.api.get("/insights")
    listed = [[row["id"] for row in found[name]] for name in ("held", "failed", "missed")]
    assert listed == [[absent], [locked], [absent]]
    assert "Install &lt;b&gt;yaml" in team.viewer.browser.get(team.url("insights")).text


def test_time_to_resolve_runs_from_the_question_to_the_last_decision(team):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/dismiss")
    team.api.post(f"/escalations/{pk}/undo")
    with time_machine.travel(timezone.now() + timedelta(hours=5)):
        team.api.post(f"/escalations/{pk}/resolve", lesson="Stop it.")
        waits = team.api.get("/insights")["waits"]
    assert (waits["decided"], round(waits["median_seconds"] / 3600)) == (1, 5)


def test_the_page_opens_on_all_time_when_every_mistake_is_old(team):
    team.agent.send(*failure.build_batch(2, occurred_at=ago(400)))
    page = team.viewer.browser.get(team.url("insights"), {"days": "junk", "repo": "\0"})
    assert (page.context["days"], page.context["found"].total.percent) == ("0", 50)
