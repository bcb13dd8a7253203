import pytest
from django.db import connection
from django.urls import reverse

from learnings.models import Learning
from selfimprove.projects import ownership
from selfimprove.projects.models import Project, User
from tests.support.team import failure, missing, recovery

WALRUS = {"command": "walrus dive", "output": "Error: walrus is asleep"}
EDIT = {"type": "error", "severity": "low", "context": "c", "title": "The walrus sleeps"}


@pytest.mark.slow
@pytest.mark.parametrize("door", ["api", "page", "admin"])
def test_a_deleted_learning_is_quoted_nowhere(team, root, committing, everything, door):
    other = team.agent.send(*failure.build_batch(2))
    events = failure.build_batch(3, **WALRUS, recovery=recovery("walrus dive --awake"))
    pk = team.agent.send(*events)
    team.api.post(f"/learnings/{pk}/merge", into=other)
    pk = team.api.post(f"/learnings/{other}/split", event=events[0]["id"], whole_kind=True)["id"]
    cycle = team.agent.post("/cycles", repo="a/b", intent="repair", learning=pk, reason="walrus")
    team.agent.post(f"/cycles/{cycle['id']}/finish", outcome="failed", summary="walrus")
    root.post(reverse("admin:learnings_learning_change", args=[pk]), EDIT | {"area": "walrus"})
    team.api.teach(pk, "Wake the walrus.")
    team.review()
    for rows in (team.project.drafts, team.project.patterns, team.project.notifications):
        assert "walrus" in str(list(rows.values()))

    with committing():
        if door == "api":
            team.api.expect(200, "DELETE", f"/learnings/{pk}")
        elif door == "page":
            team.owner.browser.post(team.url("learning-delete", pk))
        else:
            root.post(reverse("admin:learnings_learning_delete", args=[pk]), {"post": "yes"})
    assert "walrus" not in everything()
    assert team.api.found(q="locked") == [other]
    assert team.project.cycles.get().outcome == "failed"


def test_a_pattern_that_other_learnings_share_stays(team):
    pk = team.agent.send(*failure.build_batch(3))
    team.agent.send(missing("yaml"))
    team.review()
    team.api.expect(200, "DELETE", f"/learnings/{pk}")
    assert team.project.patterns.filter(name="python").exists()


def erase(person, whose, status=200):
    return person.expect(status, "POST", "/data/erase-person", {"username": whose})


def test_a_persons_data_goes_and_a_teammates_stays(team, busy, committing, everything):
    busy(team.teammate, "walrus")
    busy(team.owner, "narwhal")
    team.teammate.agent.send(*failure.build_batch(3, **WALRUS, recovery=recovery("walrus wake")))
    shared = team.teammate.agent.send(failure(command="python walrus.py", session="walrus"))
    team.agent.send(failure(), failure())
    team.review()
    team.api.teach(shared, "Stop the server.")
    team.teammate.agent.briefing(session="walrus-2")
    team.teammate.agent.post(f"/learnings/{shared}/feedback", verdict="helpful", note="walrus")
    team.review()
    with committing():
        erase(team.teammate.api, "teammate")
    assert "walrus" not in everything()

    learning = team.api.learning(shared)
    assert (learning["count"], learning["lesson"]["text"]) == (2, "Stop the server.")
    assert len(team.api.memory(q="narwhal")) == 2
    assert team.owner.member.corrections.count() == team.owner.member.jobs.count() == 1
    assert team.teammate.agent.send(failure()) == shared
    assert team.review().state == "done"


def test_what_was_approved_stays_as_the_teams(team, committing, everything):
    theirs = team.teammate.agent
    pk = theirs.send(*failure.build_batch(2, **WALRUS))
    team.review()
    team.teammate.api.post(f"/escalations/{pk}/resolve", lesson="Wake it before a dive.")
    entry = theirs.remember("The staging database is called orca.")["id"]
    team.admin.api.post(f"/memory/{entry}/approve", revision=1)
    draft = theirs.post("/drafts", kind="rule", content="- Be kind.")["id"]
    team.api.post(f"/drafts/{draft}/approve", revision=1)
    erase(team.admin.api, "teammate")

    learning = Learning.objects.get()
    assert (learning.title, learning.count) == ("Wake it before a dive.", 0)
    assert "asleep" not in str([learning.slug, *team.project.notifications.values()])
    assert learning.timeline.get(to_status="resolved").by == team.teammate.user
    assert team.api.memory() == ["The staging database is called orca."]
    assert team.api.get(f"/drafts/{draft}")["status"] == "approved"
    assert team.owner.browser.get(team.url("learning", pk)).status_code == 200
    assert team.review().state == "done"
    assert team.agent.pushed(failure(**WALRUS)) == ["Wake it before a dive."]


def test_a_lesson_seen_only_in_their_sessions_is_no_longer_served(team):
    worked = recovery("python migrate.py --walrus")
    pk = team.teammate.agent.send(*failure.build_batch(2, recovery=worked))
    team.agent.send(failure())
    team.review()
    assert "walrus" in team.api.learning(pk)["lesson"]["text"]
    erase(team.teammate.api, "teammate")
    assert (team.api.learning(pk)["lesson"], team.status(pk)) == (None, "reviewed")


def test_only_that_person_or_an_admin_may_erase_and_only_in_this_project(team):
    elsewhere = team.outsider.member.project.members.create(user=team.owner.user, role="owner")
    team.agent.send(failure())
    team.outsider.agent.send(failure())
    elsewhere.project.events.update(user=team.owner.user)
    erase(team.agent, "owner", 403)
    erase(team.teammate.api, "owner", 404)
    erase(team.admin.api, "outsider", 404)
    page = team.url("data-erase-person", team.owner.user.pk)
    assert team.viewer.browser.post(page, {"confirmation": "owner"}).status_code == 404
    assert "nothing was deleted" in team.admin.browser.post(page, {"confirmation": "admin"}).text
    assert team.project.events.count() == 1

    team.owner.member.delete()  # somebody who has left can still be erased
    team.admin.browser.post(page, {"confirmation": "owner"})
    assert (team.project.events.count(), elsewhere.project.events.count()) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("door", ["api", "page", "admin"])
def test_a_deleted_project_leaves_no_row(team, root, busy, committing, everything, door):
    busy(team.owner, "walrus")
    pk = team.agent.send(*failure.build_batch(3, **WALRUS, recovery=recovery("walrus wake")))
    root.post(reverse("admin:learnings_learning_change", args=[pk]), EDIT)
    team.review()
    kept = team.outsider.api.record("A narwhal surfaced")
    slug, people = team.project.slug, User.objects.count()

    with committing():
        if door == "api":
            team.admin.api.post("/data/delete-project", slug=slug)
        elif door == "page":
            page = root.post(team.url("data-delete-project"), {"confirmation": slug}, follow=True)
            assert f"Deleted the project {slug}" in page.text
        else:
            selection = {"action": "delete_selected", "_selected_action": team.project.pk}
            root.post(reverse("admin:projects_project_changelist"), selection | {"post": "yes"})
    assert not any(ownership.rows(one, team.project).exists() for one in ownership.owned_models())
    assert "walrus" not in everything()
    assert (team.outsider.api.found(q="narwhal"), User.objects.count()) == ([kept], people)
    team.agent.expect(401, "GET", "/me")
    connection.check_constraints()


def test_a_project_stays_unless_its_slug_is_typed(team):
    refusal = team.admin.api.expect(422, "POST", "/data/delete-project", {"slug": "yes"})
    page = team.admin.browser.post(team.url("data-delete-project"), {"confirmation": "yes"})
    assert "Nothing was deleted" in refusal["detail"]
    assert "nothing was deleted" in page.text
    team.api.expect(403, "POST", "/data/delete-project", {"slug": team.project.slug})
    assert Project.objects.count() == 2


def test_django_admin_leads_to_the_data_page_of_ones_own_project(team, root):
    def choose(project):
        selection = {"action": "open_data_settings", "_selected_action": project.pk}
        return root.post(reverse("admin:projects_project_changelist"), selection, follow=True)

    assert choose(team.project).redirect_chain == [(team.url("settings-data"), 302)]
    assert "of which you are an admin" in choose(team.outsider.member.project).text
