"""A project's own redaction terms, at every door."""

import pytest
from django.urls import reverse

from selfimprove.core import limits
from selfimprove.projects import terms
from tests.support.scripted_model import (
    answers,
    configured_model,  # noqa: F401
)
from tests.support.team import failure, recovery

TERM = "Zanzibar"


@pytest.fixture
def guarded(team):
    team.admin.api.expect(200, "PATCH", "/data", {"redaction_terms": [TERM, "a.c(x"]})
    return team


def traces(everything):
    """The list of terms is the only one that there should be."""
    return [cell for cell in everything().splitlines() if "zanzi" in cell]


def test_the_api_stores_none(guarded, busy, everything):
    said = dict.fromkeys(("id", "tool", "command", "output", "session", "repo"), f"my{TERM}Client")
    guarded.agent.send(failure(**said, recovery=recovery(TERM.upper(), TERM.lower())))
    pk = guarded.api.record(TERM, lesson=f"Ask {TERM}.", tags=[TERM])
    entry = {"kind": "note", "path": f"{TERM}.md", "context": f"Imported from {TERM}"}
    assert guarded.api.post("/imports", entries=[entry])["new"] == 1
    busy(guarded.owner, TERM)
    assert guarded.api.learning(pk)["lesson"]["text"] == "Ask [REDACTED]."
    assert traces(everything) == ["zanzibar"]


def test_pages_and_django_admin_store_none(guarded, root, everything):
    form = {"type": "error", "severity": "low", "title": TERM, "context": f"At {TERM}"}
    pk = guarded.api.record()
    project = {"project": guarded.project.pk}
    fact = {"text": f"{TERM} is far away.", "category": "projects", "tag": ""}
    for url, fields in (
        (guarded.url("learning-add"), form),
        (reverse("admin:learnings_learning_add"), form | project),
        (reverse("admin:learnings_learning_change", args=[pk]), form),
        (reverse("admin:learnings_lesson_add"), {"learning": pk, "lesson": TERM}),
        (reverse("admin:learnings_memory_add"), fact | project),
    ):
        assert root.post(url, fields).status_code == 302, url
    assert traces(everything) == ["zanzibar"]


def test_a_models_answer_stores_none(guarded, model, everything):
    model.script(answers(lesson=f"Stop the server of {TERM} before you migrate."))
    pk = guarded.agent.send(failure(), failure())
    guarded.review()
    assert "server of [REDACTED]" in guarded.api.learning(pk)["lesson"]["text"]
    assert traces(everything) == ["zanzibar"]


def test_a_term_goes_before_the_text_is_cut(guarded, everything):
    for shift in range(len(TERM)):
        guarded.agent.send(failure(output="." * shift + TERM * limits.OUTPUT_LENGTH))
    assert traces(everything) == ["zanzibar"]


def test_terms_are_literal_and_only_their_projects(guarded):
    ours = guarded.api.record("abc(x and A.C(X")
    theirs = guarded.outsider.api.record(TERM)
    assert guarded.api.learning(ours)["title"] == "abc(x and [REDACTED]"
    assert guarded.outsider.api.learning(theirs)["title"] == TERM
    assert terms.find(TERM) == []  # none stay in force after a request


def test_purging_a_term_clears_what_was_stored_and_leaves_it_in_force(team):
    team.api.record(f"Before {TERM}")
    team.admin.api.expect(200, "PATCH", "/data", {"redaction_terms": [TERM]})
    assert team.admin.api.post("/data/purge", secret=TERM)["is_a_term"]
    team.api.record(f"After {TERM}")
    assert [one.title for one in team.project.learnings.order_by("pk")] == [
        "Before [REDACTED]",
        "After [REDACTED]",
    ]


def test_only_admins_see_them(guarded):
    assert TERM in guarded.admin.browser.get(guarded.url("settings-data")).text
    assert TERM not in guarded.owner.browser.get(guarded.url("settings-data")).text
    guarded.api.expect(403, "GET", "/data")


def test_a_list_is_read_as_people_paste_it(team):
    pasted = "\ufeff  Acme Corp \r\n\r\nacme corp\r\nÜber\u00a0\n"
    team.admin.browser.post(team.url("data-terms"), {"redaction_terms": pasted})
    assert team.admin.api.get("/data")["redaction_terms"] == ["Acme Corp", "Über"]


@pytest.mark.parametrize(
    ("listed", "why"),
    [
        (["Acme", "ab"], "line 2 has 2"),
        (["x" * 201], "line 1 has 201"),
        ([f"term{number}" for number in range(201)], "200 terms at most"),
    ],
)
def test_a_bad_list_is_refused_and_changes_nothing(guarded, listed, why):
    refusal = guarded.admin.api.expect(422, "PATCH", "/data", {"redaction_terms": listed})
    page = guarded.admin.browser.post(
        guarded.url("data-terms"), {"redaction_terms": "\n".join(listed)}
    )
    assert why in refusal["detail"]
    assert why in page.text
    assert guarded.admin.api.get("/data")["redaction_terms"] == [TERM, "a.c(x"]


def test_django_admin_sets_them_by_the_same_rules(team, root):
    url = reverse("admin:projects_project_change", args=[team.project.pk])
    form = {"slug": "a", "name": "A", "review_time": "23:00", "time_zone": "UTC"}
    page = root.post(url, form | {"retention_days": 5, "redaction_terms": "ab"})
    assert set(page.context["adminform"].form.errors) == {"retention_days", "redaction_terms"}
    root.post(url, form | {"retention_days": 90, "redaction_terms": " Acme\r\n"})
    settings = team.admin.api.get("/data")
    assert (settings["retention_days"], settings["redaction_terms"]) == (90, ["Acme"])
