import pytest

from learnings.models import Learning
from selfimprove.projects import areas, members
from selfimprove.projects.errors import Forbidden, Invalid
from tests.support import fake_secrets
from tests.support.team import failure


def give(team, area, person):
    return areas.assign(area, person.member, by=team.admin.actor)


def assignee_after_review(team, area):
    pk = team.agent.record(area=area)
    team.review()
    return Learning.objects.get(pk=pk, status="escalated").assignee


def test_an_escalation_goes_to_its_areas_owner_else_the_projects_else_everyone(team):
    assert assignee_after_review(team, "Büro") is None
    give(team, "", team.owner)
    give(team, "BÜRO", team.teammate)
    assert assignee_after_review(team, "büro") == team.teammate.user
    assert assignee_after_review(team, "billing") == team.owner.user
    assert assignee_after_review(team, "") == team.owner.user


def test_the_assignment_is_on_the_timeline_and_does_not_hide_the_question(team):
    give(team, "", team.owner)
    pk = team.escalated()
    assert Learning.objects.get(pk=pk).timeline.first().note == "Assigned to owner."
    assert team.api.escalations()[0]["question"].endswith("?")


@pytest.mark.parametrize("change", ["demoted", "deactivated", "removed"])
def test_an_owner_who_can_no_longer_decide_is_passed_over(team, change):
    give(team, "", team.owner)
    give(team, "db", team.teammate)
    if change == "demoted":
        members.change_role(team.teammate.member, team.viewer.actor.role, by=team.admin.actor)
    elif change == "removed":
        members.remove(team.teammate.member, by=team.admin.actor)
    else:
        team.teammate.user.is_active = False
        team.teammate.user.save()
    assert assignee_after_review(team, "db") == team.owner.user


@pytest.mark.parametrize(("had", "gets"), [("teammate", "teammate"), ("viewer", "admin")])
def test_a_regression_stays_with_an_assignee_who_can_still_decide(team, had, gets):
    pk = team.escalated()
    team.api.post(f"/escalations/{pk}/resolve")
    Learning.objects.filter(pk=pk).update(assignee=getattr(team, had).user)
    give(team, "", team.admin)
    team.agent.send(failure())
    assert [item["assignee"] for item in team.api.escalations()] == [gets]


def test_an_undo_does_not_take_back_what_was_handed_to_everyone(team):
    pk = team.escalated()
    give(team, "", team.admin)
    team.api.post(f"/escalations/{pk}/dismiss")
    team.api.post(f"/escalations/{pk}/undo")
    assert [item["assignee"] for item in team.api.escalations()] == [None]


def test_an_area_has_one_owner_however_it_is_written(team):
    give(team, "Git", team.owner)
    give(team, " git ", team.teammate)
    assert list(team.project.areas.values_list("name", "owner")) == [
        ("git", team.teammate.member.pk)
    ]


def test_a_name_is_redacted(team):
    assert give(team, fake_secrets.github_token(), team.owner).name == "[REDACTED]"


def test_only_an_admin_assigns_and_only_to_the_projects_own_deciders(team):
    with pytest.raises(Forbidden):
        areas.assign("git", team.owner.member, by=team.owner.actor)
    with pytest.raises(Forbidden):
        areas.remove(give(team, "git", team.owner), by=team.owner.actor)
    for person in (team.viewer, team.outsider):
        with pytest.raises(Invalid):
            give(team, "git", person)
