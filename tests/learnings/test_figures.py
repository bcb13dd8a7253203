"""Large projects: figures that are current, and lists whose queries do not grow."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from selfimprove.core import limits
from tests.benchmarks import crowd, page_speed
from tests.support import fake_secrets
from tests.support.team import missing


def counted(team, pk):
    page = team.owner.browser.get(team.url("learning", pk)).context
    return team.api.get("/insights")["total"]["failures"], page["sessions"], sum(page["counts"])


def test_a_split_and_a_purge_show_at_once(team):
    secret = fake_secrets.noise(12).lower()  # as a repo is named
    repo = f"example.com/{secret}/api"
    pk = team.agent.send(*(missing(name, id=name, repo=repo) for name in ("yaml", "numpy", "lxml")))
    assert counted(team, pk) == (3, 3, 3)
    team.api.post(f"/learnings/{pk}/split", event="yaml")
    assert counted(team, pk) == (3, 2, 2)
    pages = [team.url("insights"), team.url("learning", pk)]
    assert all(secret in team.owner.browser.get(page).text for page in pages)
    team.admin.api.post("/data/purge", secret=secret)
    assert not any(secret in team.owner.browser.get(page).text for page in pages)


def test_a_long_queue_is_not_counted_to_its_end(team, monkeypatch):
    monkeypatch.setattr(limits, "BADGE_COUNT", 1)
    for text in "abc":
        team.agent.record(lesson=text)
    assert 'class="count">1+</span>' in team.owner.browser.get(team.url("inbox")).text


@pytest.mark.slow
def test_no_list_asks_the_database_once_for_each_row(team):
    counts = []
    for person, size in ((team.admin, 40), (team.outsider, 120)):
        crowd.fill(person.member.project, person.user, size, 3 * size)
        visitor, queries = page_speed.Visitor(person.member), {}
        for name, path in visitor.paths().items():
            with CaptureQueriesContext(connection) as asked:
                visitor.get(path)
            queries[name] = len(asked)
        counts.append(queries)
    few, many = counts
    # A page may need a few more for what the first row happens to have, such as a lesson.
    assert {name: (few[name], many[name]) for name in few if many[name] > few[name] + 8} == {}
