import re

import pytest

from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.team import failure, missing

MARKUP = '<img src=x onerror="alert(1)">'
NEW = {"type": "insight", "severity": "low", "context": "Caches go stale"}


def test_the_list_searches_filters_and_answers_htmx_with_a_fragment(team):
    team.api.record("Walrus trouble", severity="high")
    team.api.record("Narwhal trouble")
    get, url = team.viewer.browser.get, team.url("learnings")
    for query in ({"q": "walrus"}, {"severity": "high"}):
        page = get(url, query, headers={"HX-Request": "true"}).text
        assert ("Walrus" in page, "Narwhal" in page, "<html" in page) == (True, False, False)
    assert "Nothing matches" in get(url, {"status": "nonsense", "page": "x"}).text


def test_an_empty_project_says_what_to_do(team):
    for name in ("inbox", "learnings"):
        assert "selfimprove s" in team.viewer.browser.get(team.url(name)).text


def test_the_list_shows_a_trend_in_a_fixed_number_of_queries(team, django_assert_max_num_queries):
    team.agent.send(failure(), failure(), failure(occurred_at="2020-01-01T00:00:00Z"))
    for number in range(20):
        team.api.record(lesson=f"Lesson {number}", tags=["a"])
    browser = team.viewer.browser
    with django_assert_max_num_queries(20):
        assert "2 in the last 30 days" in browser.get(team.url("learnings")).text


def test_the_form_adds_a_redacted_learning_with_an_approved_lesson(team):
    secret = fake_secrets.github_token()
    form = NEW | {"lesson": f"Clear it with {secret}", "tags": "ci, cache"}
    assert team.owner.browser.post(team.url("learning-add"), form).status_code == 302
    [learning] = team.api.get("/learnings")["items"]
    assert learning["lesson"]["text"] == "Clear it with [REDACTED]"
    assert (learning["lesson"]["trust"], learning["tags"]) == ("approved", ["ci", "cache"])


def test_a_refused_form_says_why_and_keeps_what_was_typed(team):
    form = NEW | {"lesson": "x" * (limits.LESSON_LENGTH + 1)}
    page = team.owner.browser.post(team.url("learning-add"), form).text
    assert "characters at most" in page
    assert "Caches go stale" in page
    assert team.api.found() == []


def test_editing_the_details_does_not_approve_the_lesson(team):
    pk = team.agent.record(lesson="A guess.", area="ci")
    team.owner.browser.post(team.url("learning-edit", pk), NEW | {"title": "Stale"})
    learning = team.api.learning(pk)
    assert (learning["title"], learning["area"], learning["severity"]) == ("Stale", "", "low")
    assert learning["lesson"]["trust"] == "unreviewed"


def test_the_lesson_form_approves_and_widens(team):
    pk = team.agent.send(missing("yaml", repo="example.com/a/b"))
    team.agent.teach(pk, "Use the venv.")
    form = {"lesson": "Use the venv.", "subject": "*", "everywhere": "on"}
    team.owner.browser.post(team.url("lesson", pk), form)
    assert team.teammate.agent.pushed(missing("numpy", repo="example.com/c/d")) == ["Use the venv."]


def test_deleting_asks_first(team):
    pk = team.api.record()
    team.owner.browser.get(team.url("learning-delete", pk))
    assert team.api.found() == [pk]
    team.owner.browser.post(team.url("learning-delete", pk))
    assert team.api.found() == []


def test_the_page_offers_a_split_and_then_the_merge_that_undoes_it(team):
    pk, browser = team.agent.send(missing("yaml"), missing("numpy")), team.owner.browser
    split = re.search(r'action="([^"]+/split/\d+/)"', browser.get(team.url("learning", pk)).text)
    browser.post(split[1])
    assert len(team.api.found()) == 2
    choices = browser.get(team.url("learning-choose-merge", pk)).text
    browser.post(re.search(r'action="([^"]+/merge/\d+/)"', choices)[1])
    assert [item["count"] for item in team.api.get("/learnings")["items"]] == [2]


@pytest.mark.slow
def test_markup_stays_text_on_every_page(team):
    fields = dict.fromkeys(["tool", "command", "output", "repo", "runtime"], MARKUP)
    captured = team.escalated(**fields, recovery={"command": MARKUP, "steps": [MARKUP]})
    written = team.api.record(
        MARKUP, lesson=f"`{MARKUP}`", tags=[MARKUP], area=MARKUP, cause=MARKUP
    )
    team.agent.post("/events", events=[{"id": "c", "type": "correction", "text": MARKUP}])
    team.agent.record(MARKUP, lesson=MARKUP)
    team.agent.post("/drafts", kind="rule", content=f"{MARKUP} [a](javascript:alert(1))")
    team.review()
    lists = ("inbox", "learnings", "corrections", "reviews", "drafts", "approvals", "journal")
    pages = [team.url(name) for name in lists]
    for name in ("learning", "learning-edit", "learning-delete", "lesson", "escalation"):
        pages += [team.url(name, captured), team.url(name, written)]
    for url in pages:
        page = team.owner.browser.get(url).text
        assert "&lt;img" in page, url
        assert "<img src=x" not in page, url
        assert 'href="javascript' not in page, url
