from collections import Counter

import pytest

from learnings.models import Delivery
from selfimprove.projects.models import Project


@pytest.mark.slow
def test_the_example_shows_every_queue_and_leaves_the_real_project_alone(team):
    made = team.agent.post("/demo")
    example = Project.objects.get(slug=made["project"])
    page = team.owner.browser.get(example.get_absolute_url())
    items = {item.kind: item for item in page.context["items"]}
    assert items.keys() == {"escalation", "lesson", "correction"}
    assert [part.kind for part in items["lesson"].parts] == ["guard", "skill"]
    insights = team.owner.browser.get(f"{example.get_absolute_url()}insights/").context["guards"]
    assert (insights.total.stops, insights.total.heeded, insights.total.overrides) == (10, 9, 1)
    assert Counter(example.learnings.values_list("status", flat=True))["promoted"] >= 2
    assert Delivery.objects.filter(lesson__learning__project=example).exists()
    assert example.events.filter(command__contains="Bearer [REDACTED]").count() == 3
    assert (team.api.found(), team.api.memory()) == ([], [])
    assert team.agent.post("/demo") == made


@pytest.mark.slow
def test_each_person_has_their_own_and_gains_no_role(team):
    slugs = [person.agent.post("/demo")["project"] for person in (team.admin, team.viewer)]
    assert slugs == ["demo", "demo-2"]
    roles = [Project.objects.get(slug=slug).members.get().role for slug in slugs]
    assert roles == ["admin", "owner"]
    assert team.viewer.browser.post("/p/demo/demo/remove/").status_code == 404
    team.viewer.browser.post("/p/demo-2/demo/remove/")
    assert [one.slug for one in Project.objects.filter(is_demo=True)] == ["demo"]


def test_a_real_project_is_not_removed_by_that_button(team):
    assert team.admin.browser.post(team.url("demo-remove")).status_code == 422
    team.project.refresh_from_db()
