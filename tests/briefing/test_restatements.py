import pytest
from django.utils import timezone

from learnings.models import Delivery
from selfimprove.briefing.restatements import is_said
from selfimprove.rules.models import Rule


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never push to main.", "Do not push directly to main in this repo."),
        ("Never push to main.", "Avoid pushing to main"),
        ("Never use npm.", "Avoid using npm."),
        ("Use pnpm, not npm.", "No, we use pnpm instead of npm"),
        ("Use pnpm, not npm.", "Never use npm here; always use pnpm."),
        ("Run the linter before committing.", "Before you commit, make sure to run the linter."),
    ],
)
def test_a_rule_in_other_words_is_the_same_rule(one, other):
    assert (is_said(one, [other]), is_said(other, [one])) == (True, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Never push to main.", "Never push to main on Fridays."),
        ("Never push to main.", "Push to main."),
        ("Never push to main.", "Never pull from main."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Run the tests before the migrations.", "Run the migrations before the tests."),
        ("Run the linter before committing.", "After committing, run the linter."),
        ("The gateway calls the worker.", "The worker calls the gateway."),
        ("Delete it with git branch -d.", "Delete it with git branch -D."),
        ("Write it in C.", "Write it in C++."),
        ("I merge the branch.", "You merge the branch."),
        ("Copy it from staging to production.", "Copy it from production to staging."),
        ("Stop the dev server.", "Stop using the dev server."),
        ("Never run the seed.", "You do not need to run the seed."),
        ("Never run the seed.", "Never run the seed again."),
        ("Build it. Sign it.", "Sign it. Build it."),
        ("Run the tests.", "Run all the tests."),
        ("Build it. Then sign it.", "Sign it. Then build it."),
    ],
)
def test_a_difference_that_matters_keeps_both(one, other):
    assert (is_said(one, [other]), is_said(other, [one])) == (False, False)


def test_a_briefing_says_a_rule_once_and_counts_each_of_its_lessons_as_shown(team):
    theirs = {"author": team.owner.user, "created_at": timezone.now(), "is_stated": True}
    team.project.rules.create(text="Never push to main.", state=Rule.State.ACTIVE, **theirs)
    team.admin.api.post("/memory", text="Avoid pushing to main.", category="rules", tag="Rule")
    team.api.record(lesson="Do not push directly to main.")
    team.api.record(lesson="Use pnpm, not npm.")
    team.api.record(lesson="We use pnpm instead of npm in this repo.")

    text = team.agent.post("/briefing", session="s1")["text"]
    assert (text.count("to main"), text.count("pnpm")) == (1, 1)
    assert Delivery.objects.count() == 3
