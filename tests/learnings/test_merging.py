import pytest
from django.apps import apps

from learnings.models import TOTALS, Learning
from tests.support.team import failure, missing

BUSY = {"command": "deploy", "output": "Error: the cluster is busy"}


def everything():
    """Every row of ours, but for the timeline's lines about the merge."""
    rows = {
        model.__name__: list(model._base_manager.order_by("pk").values())
        for app in ("learnings", "reviews", "transfer")
        for model in apps.get_app_config(app).get_models(include_auto_created=True)
    }
    rows["Activity"] = [one for one in rows["Activity"] if "erged" not in one["note"]]
    for links in (
        "Attempt_evidence",
        *(model.__name__ for model in TOTALS),
    ):  # made again, so under other ids
        rows[links] = sorted(tuple(one.values())[1:] for one in rows[links])
    return rows


def taught(team, lesson, task, **fields):
    """A learning with events, a lesson, a comment, a tag, a task and an approved skill."""
    pk = team.agent.send(*failure.build_batch(3, **fields))
    team.review()
    team.api.post(f"/escalations/{pk}/resolve", lesson=lesson)
    words = {"cause": f"Because of {task}", "task_slug": task, "tags": [task, "both"]}
    team.api.expect(200, "PATCH", f"/learnings/{pk}", words)
    team.owner.browser.post(team.url("comment", pk), {"text": f"On {task}"})
    team.review()
    for draft in team.api.drafts(status="draft"):
        team.api.post(f"/drafts/{draft['id']}/approve", revision=draft["revision"])
    return pk


@pytest.fixture
def pair(team):
    source = taught(team, "Wait for the cluster.", "ship", **BUSY, repo="example.com/a/b")
    return source, taught(team, "Stop the server.", "move", repo="example.com/c/d")


def test_an_undone_merge_leaves_every_row_as_it_was(team, pair):
    source, into = pair
    before = everything()
    team.api.post(f"/learnings/{source}/merge", into=into)
    assert everything() != before
    assert team.api.post(f"/learnings/{source}/unmerge")["id"] == source
    assert everything() == before
    team.api.expect(404, "POST", f"/learnings/{source}/unmerge", {})


def test_a_merge_keeps_the_task_the_approved_skill_and_its_history(team, pair):
    source, _ = pair
    into = team.api.record("Deploys hang", lesson="Look at the queue.")
    [skill] = [one for one in team.api.drafts() if one["learning"] == source]
    assert team.api.post(f"/learnings/{source}/merge", into=into)["task_slug"] == "ship"
    team.review()
    assert team.api.get(f"/drafts/{skill['id']}") == skill | {"learning": into}


def test_a_second_skill_goes_on_by_itself(team, pair):
    source, into = pair
    [skill] = [one for one in team.api.drafts() if one["learning"] == source]
    team.api.post(f"/learnings/{source}/merge", into=into)
    team.review()
    assert team.api.get(f"/drafts/{skill['id']}") == skill | {"learning": None}


def test_a_merge_keeps_the_wider_subjects(team):
    narrow, wide = team.agent.send(missing("yaml")), team.agent.send(failure())
    team.api.teach(narrow, "Use the venv.", subjects=["yaml"])
    team.api.teach(wide, "Use the venv!")
    assert team.api.post(f"/learnings/{wide}/merge", into=narrow)["lesson"]["subjects"] == []


@pytest.mark.slow
def test_an_unmerge_keeps_what_has_happened_since(team, pair):
    source, into = pair
    team.api.post(f"/learnings/{source}/merge", into=into)
    team.agent.send(failure(**BUSY), failure())
    cause = f"{team.api.learning(into)['cause']}\n\nAnd more."
    team.api.expect(200, "PATCH", f"/learnings/{into}", {"cause": cause, "lesson": "Restart it."})
    team.owner.browser.post(team.url("learning-unmerge", into, source))
    found = [team.api.learning(pk) for pk in pair]
    assert [(one["count"], one["cause"], one["lesson"]["text"]) for one in found] == [
        (4, "Because of ship", "Wait for the cluster."),
        (4, "Because of move\n\nAnd more.", "Restart it."),
    ]
    assert team.agent.send(failure(**BUSY)) == source


def test_links_lead_on_and_merges_are_undone_last_first(team):
    first, second, third = (team.api.record(f"Trouble {name}") for name in "abc")
    team.api.post(f"/learnings/{first}/merge", into=second)
    team.api.post(f"/learnings/{second}/merge", into=third)
    for route in ("learning", "escalation"):
        page = team.owner.browser.get(team.url(route, first), follow=True)
        assert page.redirect_chain[-1][0] == team.url("learning", third)
        assert ("has been merged into" in page.text, page.text.count(">Unmerge<")) == (True, 1)
    team.api.expect(409, "POST", f"/learnings/{first}/unmerge", {})
    for pk in (second, first):
        team.api.post(f"/learnings/{pk}/unmerge")
    assert [one.context for one in Learning.objects.order_by("pk")] == [
        f"Trouble {name}" for name in "abc"
    ]


def test_nothing_is_merged_into_an_archived_learning(team):
    source, into = team.api.record(), team.api.record(lesson="Old advice.")
    team.api.post(f"/learnings/{into}/archive")
    team.api.expect(422, "POST", f"/learnings/{source}/merge", {"into": into})


def test_erasing_a_person_reaches_into_a_merge(team):
    source, into = team.teammate.agent.record("The walrus bit"), team.api.record("A seal")
    team.api.post(f"/learnings/{source}/merge", into=into)
    team.teammate.api.post("/data/erase-person", username="teammate")
    assert "walrus" not in str([everything(), *team.project.learnings.get().timeline.all()])
