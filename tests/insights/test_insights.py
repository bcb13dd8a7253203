from datetime import timedelta

import time_machine
from django.utils import timezone

from tests.support.scripted_agent import RULE
from tests.support.scripted_agent import found as said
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


def calls(name, number, days, **where):
    return {"id": name, "calls": number, "occurred_at": ago(days)} | where


def test_repeats_are_measured_against_the_calls_of_their_days_and_runtimes(team):
    team.agent.send(*failure.build_batch(4, occurred_at=ago(3), runtime="codex"))
    team.agent.send(failure(occurred_at=ago(3), runtime="a-script"), failure(occurred_at=ago(9)))
    assert team.api.get("/insights")["total"]["per_thousand_calls"] is None
    for number in (300, 500, 400):  # it grew, and then an older copy was scanned
        team.agent.post("/calls", counts=[calls("a", number, 3, runtime="codex")])
    team.teammate.agent.post("/calls", counts=[calls("a", 9_000, 3), calls("b", 1_500, 1)])
    found = team.api.get("/insights", days=30)
    assert (found["total"]["calls"], found["total"]["per_thousand_calls"]) == (2_000, 2.0)
    assert [row["per_thousand_calls"] for row in found["over_time"] if row["calls"]] == [8.0, 0.0]
    assert team.api.get("/insights", runtime="codex")["total"]["per_thousand_calls"] == 8.0

    team.teammate.api.post("/data/erase-person", username="teammate")
    assert team.api.get("/insights")["total"]["calls"] == 500
    assert team.outsider.api.get("/insights")["total"]["calls"] == 0


def test_lessons_and_guards_follow_the_repo_and_the_runtime(team):
    here, there = ({"repo": f"example.com/a/{it}", "runtime": it} for it in ("codex", "openclaw"))
    pk = team.agent.send(failure(**here), failure(**there))
    team.api.teach(pk, "Stop the server.")
    team.agent.pushed(failure(session="warned", **here))
    team.agent.send(failure(session="warned", **here), failure(**there))
    team.agent.briefing(session="quiet", repo=there["repo"])
    team.agent.post("/calls", counts=[calls("a", 5, 0, session="quiet", **there)])
    guard = team.api.post("/guards", lesson="Use pnpm.", command="npm install")["id"]
    stop = {"id": "r", "guard": guard, "kind": "stop", "session": "quiet"}
    team.agent.post("/guards/records", records=[stop])

    def figures(**narrowed):
        found = team.api.get("/insights", **narrowed)
        record = (found["failed"] + found["held"])[0]["record"]
        sessions = [record[name] for name in ("sessions", "repeated", "missed")]
        return *sessions, found["guards"]["total"]["stops"]

    assert figures() == (2, 1, 1, 1)
    assert figures(repo=here["repo"]) == figures(runtime="codex") == (1, 1, 0, 0)
    assert figures(repo=there["repo"]) == figures(runtime="openclaw") == (1, 0, 1, 1)


def test_an_undone_decision_is_not_counted_and_a_wait_is_told_in_days(team):
    undone, decided = team.escalated(), team.escalated(output="Error: the cluster is busy")
    team.api.post(f"/escalations/{undone}/dismiss")
    team.api.post(f"/escalations/{undone}/undo")
    with time_machine.travel(timezone.now() + timedelta(days=13.8)):
        team.api.post(f"/escalations/{decided}/dismiss")
        assert team.api.get("/insights")["waits"]["decided"] == 1
        assert "13.8\N{NO-BREAK SPACE}days" in team.viewer.browser.get(team.url("insights")).text


def test_of_another_persons_private_rules_only_a_count_shows(team):
    pk = team.api.record(lesson="Keep prices in cents.")
    for days, session in ((5, "s1"), (3, "s2"), (1, "s3")):
        team.teammate.agent.post("/reviewer/findings", findings=[said(RULE, session, days)])
    again = said("Use cents.", "s4", repeats=f"learning {pk}")
    team.agent.post("/reviewer/findings", findings=[again, said("Said only once.", "s4")])
    theirs, others = (it.api.get("/insights")["said_again"] for it in (team.teammate, team.admin))
    assert [(it["rules"], it["times"], it["others"]) for it in (theirs, others)] == [
        (2, 3, 0),
        (2, 3, 1),
    ]
    assert [(it["text"], it["times"]) for it in others["most"]] == [("Keep prices in cents.", 1)]
    assert RULE in team.teammate.browser.get(team.url("insights")).text
    assert RULE not in team.admin.browser.get(team.url("insights")).text


def test_every_repo_can_be_reached(team):
    team.agent.send(*(failure(repo=f"example.com/a/r{number:02}") for number in range(13)))
    first, whole = (
        team.viewer.browser.get(team.url("insights"), asked).text for asked in ({}, {"all": "repo"})
    )
    assert ("?all=repo#repo" in first, "a/r12" in first, "a/r12" in whole) == (True, False, True)
    assert len(team.api.get("/insights", limit=100)["by"]["repo"]) == 13


def test_a_small_learning_that_is_busy_now_is_listed_before_large_quiet_ones(team):
    for number in range(25):
        words = {"command": f"tool{chr(97 + number)} run", "output": f"Error: {'x' * (number + 3)}"}
        team.agent.send(*failure.build_batch(2, occurred_at=ago(1), **words))
        team.agent.send(*failure.build_batch(3, occurred_at=ago(200), **words))
    assert team.project.learnings.count() == 25
    busy = team.agent.send(*failure.build_batch(3))
    listed = team.api.get("/insights", days=30)["recurring"]
    assert (listed[0]["id"], [row["events"] for row in listed]) == (busy, [3] + [2] * 9)
