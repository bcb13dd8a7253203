"""The server's side of the evolver."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reviews.evolver import cycles
from reviews.models import Cycle
from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.evolution import DIFF, REPO, SKILL, begin, finish
from tests.support.team import failure

FAILING = {"intent": "repair", "symptom": "bad", "check": {"command": "make", "output": "boom"}}


@pytest.fixture
def learning(team):
    return team.agent.send(*failure.build_batch(2, repo=REPO))


def repair(team, learning, status=200):
    return begin(team.agent, status, intent="repair", learning=learning)


def brief(api, **place):
    return api.get("/evolver/brief", repo=REPO, **place)


def test_a_learning_gets_one_repair_and_only_from_somebody_who_met_it(team, learning):
    begin(team.teammate.agent, 409, intent="repair", learning=learning)
    finish(team.agent, repair(team, learning), outcome="declined")
    repair(team, learning, 409)
    assert brief(team.agent)["problems"] == []


def test_the_brief_has_only_ones_own_recent_words_from_this_repo(team, learning):
    long_ago = timezone.now() - timedelta(days=limits.EVOLVER_RECENT_DAYS + 1)
    team.teammate.agent.send(failure(repo=REPO, command="python theirs.py"))
    team.teammate.agent.record("Their report", repo=REPO)
    team.agent.send(
        failure(repo="example.com/other"),
        failure(repo=REPO, occurred_at=long_ago.isoformat()),
        failure(repo=REPO, command="pytest", output="E   AssertionError: assert 1 == 2"),
    )
    team.agent.send({"id": "c", "type": "correction", "text": "Not yet kept", "repo": REPO})
    [problem] = brief(team.agent)["problems"]
    assert (problem["learning"], problem["count"]) == (learning, 2)
    assert problem["examples"] == [f"{failure.command}\n{failure.output}"]


def test_a_check_gets_a_new_repair_only_for_a_new_failure(team):
    def state(base, symptom="bad"):
        return brief(team.agent, base=base * 40, symptom=symptom)["check_repair"]

    cycle = begin(team.agent, **FAILING)
    assert state("a") == "waiting"
    finish(team.agent, cycle, outcome="failed")
    begin(team.teammate.agent, 409, **FAILING)
    assert [state("a", "face"), state("b"), state("b", "face")] == ["spent", "spent", "untried"]
    begin(team.agent, base="c" * 40)  # the check passed there
    assert state("d") == "untried"


def test_the_review_leaves_a_learning_alone_until_its_patch_is_rejected(team, learning):
    [draft] = finish(team.agent, repair(team, learning))["drafts"]
    team.review()
    assert team.status(learning) == "reviewed"
    team.api.post(f"/drafts/{draft}/reject", revision=1)
    team.review()
    assert team.status(learning) == "escalated"


def test_a_repair_whose_machine_never_reports_escalates(team, learning):
    cycle = repair(team, learning)
    cycles.close_stale(timezone.now())
    assert team.api.escalations() == []
    cycles.close_stale(timezone.now() + timedelta(hours=limits.EVOLVER_STALE_HOURS))
    assert [one["repair"]["outcome"] for one in team.api.escalations()] == ["interrupted"]
    finish(team.agent, cycle, 409)


def test_only_its_person_ends_a_cycle_and_no_token_makes_its_work_approved(team):
    cycle = begin(team.api)
    finish(team.teammate.api, cycle, 403)
    finish(team.outsider.api, cycle, 404)
    [draft] = finish(team.api, cycle, lesson="Always add.")["drafts"]
    team.agent.expect(403, "POST", f"/drafts/{draft}/approve", {"revision": 1})
    assert [one["trust"] for one in team.api.post("/recall", query="add")["lessons"]] == [
        "unreviewed"
    ]


def test_a_patch_comes_only_from_a_cycle_and_cannot_be_edited(team):
    team.api.expect(422, "POST", "/drafts", {"kind": "patch", "content": DIFF})
    [draft] = finish(team.agent, begin(team.agent))["drafts"]
    for edit in ({"content": DIFF.replace("echo", "eval")}, {"content": DIFF, "repos": []}):
        team.api.expect(422, "PUT", f"/drafts/{draft}", edit | {"revision": 1})


def test_an_unverified_patch_cannot_be_recorded_as_applied(team):
    cycle = finish(team.agent, begin(team.agent), verified=False)
    team.agent.expect(422, "POST", f"/cycles/{cycle['id']}/land", {"branch": "b", "applied": True})


def test_a_result_is_taken_whole_or_not_at_all_and_a_copy_is_empty(team):
    assert finish(team.agent, begin(team.agent), skill="No front matter")["outcome"] == "failed"
    assert team.api.drafts() == []
    assert len(finish(team.agent, begin(team.agent), skill=SKILL)["drafts"]) == 2
    assert finish(team.agent, begin(team.agent))["outcome"] == "empty"
    assert len(team.api.drafts()) == 2


@pytest.mark.parametrize("outcome", ["proposed", "failed"])
def test_no_secret_is_stored_with_a_cycle(team, outcome):
    secret = fake_secrets.github_token()
    fields = dict.fromkeys(("summary", "log", "check_output"), secret)
    cycle = begin(team.agent, reason=secret)
    finish(team.agent, cycle, outcome=outcome, patch=DIFF.replace("echo", secret), **fields)
    assert (secret in str(list(Cycle.objects.values())), team.api.drafts()) == (False, [])


def test_only_an_owner_pauses_and_then_no_cycle_starts(team):
    team.agent.expect(403, "PUT", "/evolver", {"paused": True})
    assert team.viewer.browser.post(team.url("cycles-switch")).status_code == 403
    team.api.expect(200, "PUT", "/evolver", {"paused": True})
    begin(team.agent, 409)
    begin(team.outsider.agent)
    assert "Paused by owner" in team.viewer.browser.get(team.url("cycles")).text


def test_the_pages_show_a_failed_repairs_log_as_text(team, learning):
    cycle = finish(team.agent, repair(team, learning), outcome="failed", log="<b>Tried</b>")
    for url in (team.url("cycle", cycle["id"]), team.url("escalation", learning)):
        page = team.viewer.browser.get(url).text
        assert ("&lt;b&gt;Tried" in page, "The patch that failed" in page) == (True, True)
