import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from learnings.models import Learning
from tests.support.team import failure, missing

ONE, TWO = "example.com/one/api", "example.com/two/api"
LOCKED = failure()["output"]


def preview(team, **asked):
    response = team.owner.browser.post(team.url("preview"), {"moment": "prompt"} | asked)
    assert response.status_code == 200
    return response


def text_in(response):
    block = re.search(r'<pre id="given"[^>]*>(.*?)</pre>', response.text, re.DOTALL)
    return html.unescape(block[1]) if block else ""


def held_back(response):
    reasons = response.context["found"].reasons
    assert all(reason.held_back in response.text for reason in reasons)
    return {reason.learning.lesson.text: reason.held_back for reason in reasons}


@pytest.mark.parametrize(
    ("asked", "route", "question"),
    [
        ({"words": "dev server"}, "/recall", {"query": "dev server", "mode": "push"}),
        ({"tags": "db, ops"}, "/recall", {"tags": ["db", "ops"], "mode": "push"}),
        ({"moment": "request", "words": "server"}, "/recall", {"query": "server"}),
        (
            {"moment": "failure", "words": LOCKED, "tool": "Bash", "command": "python migrate.py"},
            "/recall",
            {"failure": failure(), "mode": "push"},
        ),
        ({"moment": "briefing", "budget": 900}, "/briefing", {"budget": 900}),
    ],
)
def test_it_shows_the_very_text_that_the_agent_gets_and_writes_nothing(
    team, asked, route, question
):
    team.api.teach(team.agent.send(failure(repo=ONE)), "Stop the <b>dev</b> server.")
    team.api.record(lesson="Back up first.", tags=["db"])
    team.agent.record(lesson="Restart the server.")
    team.admin.api.post("/memory", text="We deploy from main.", category="rules", tag="Rule")
    team.owner.browser.get(team.url("preview"))

    with CaptureQueriesContext(connection) as queries:
        response = preview(team, repo="git@example.com:one/api.git", **asked)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert text_in(response) == team.agent.post(route, repo=ONE, **question)["text"] != ""
    assert "<b>" not in response.text


def test_it_says_what_holds_each_near_lesson_back(team):
    team.api.record("Docker cache", lesson="Order the layers.")
    team.api.record("Docker cache", lesson="Too long. " * 40)
    team.api.record("Docker cache", lesson="Theirs.", repo=TWO)
    team.agent.record("Docker cache", lesson="Unread.")
    team.api.record("Docker ate the disk", lesson="Prune.")
    archived = Learning.objects.filter(pk=team.api.record("Docker cache", lesson="Old."))
    archived.update(archived_at=archived.get().last_seen)

    response = preview(team, words="docker caches", repo=ONE, budget=200)
    assert held_back(response) == {
        "Order the layers.": "",
        ("Too long. " * 40).strip(): "The budget has no room left for it.",
        "Theirs.": "It applies only in other repos.",
        "Unread.": "No person has approved it yet.",
        "Prune.": "The match is too weak to push unasked.",
        "Old.": "It is archived.",
    }
    assert "Words in common: docker, caches." in response.text


def test_it_says_when_a_lesson_is_past_the_limit(team):
    for number in range(6):
        team.api.record(lesson=f"Docker way {number}.")
    response = preview(team, moment="request", words="docker")
    assert held_back(response)["Docker way 0."] == "Only the first 5 are given."


def test_it_says_when_a_failures_lesson_is_about_another_module(team):
    team.api.teach(team.agent.send(missing("yaml")), "Install pyyaml.")
    six = missing("six")
    response = preview(team, moment="failure", words=six["output"], tool="Bash")
    assert held_back(response) == {"Install pyyaml.": "It is about another module or command."}


def test_it_opens_on_the_briefing_for_the_latest_repo(team):
    team.api.record(lesson="Theirs.", repo=TWO)
    team.api.record(lesson="Ours.", repo=ONE)
    response = team.viewer.browser.get(team.url("preview"))
    assert held_back(response) == {"Ours.": "", "Theirs.": "It applies only in other repos."}


@pytest.mark.parametrize(
    "asked", [{"words": " "}, {"budget": "-1"}, {"moment": "never"}, {"words": "a\x00"}]
)
def test_a_bad_question_is_refused_and_kept_in_the_form(team, asked):
    form = {"moment": "prompt", "words": "docker", "repo": ONE} | asked
    response = team.owner.browser.post(team.url("preview"), form)
    assert (response.status_code, list(response.context["form"].errors)) == (422, list(asked))
    assert ONE in response.text


def test_it_says_when_only_the_command_is_missing(team):
    busy = failure(command="deploy prod", output="Error: not ready")
    team.api.teach(team.agent.send(busy), "Stop the server.")
    response = preview(team, moment="failure", words=busy["output"], tool="Bash")
    assert "from deploy prod. Fill in" in held_back(response)["Stop the server."]
