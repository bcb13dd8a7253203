from datetime import timedelta

import pytest
import time_machine
from django.db import IntegrityError, transaction
from django.utils import timezone

from selfimprove.core import limits
from selfimprove.memory.models import Memory, MemoryVersion
from tests.support import fake_secrets


def edit(api, entry, status=200, **fields):
    body = {"revision": entry["revision"]} | fields
    return api.expect(status, "PATCH", f"/memory/{entry['id']}", body)


def undo_last(api, status=200):
    [change] = api.get("/memory/changes", limit=1)["items"]
    return api.expect(status, "POST", f"/memory/changes/{change['id']}/undo")


def test_entries_are_listed_in_the_order_of_their_categories(team):
    order = ["bond", "rules", "projects", "behaviors", "finance", "research"]
    for category, text in zip(reversed(order), "uvwxyz", strict=True):
        team.api.remember(text * 5, category=category)
    assert [entry["category"] for entry in team.api.get("/memory")["items"]] == order


def test_the_category_and_the_tag_follow_from_each_other(team):
    filed = [team.api.remember("Walrus", tag="red team"), team.api.remember("Elk", category="BOND")]
    assert [(one["category"], one["tag"]) for one in filed] == [
        ("rules", "Red Team"),
        ("bond", "Bond"),
    ]


@pytest.mark.parametrize(
    "wrong", [{"category": "misc"}, {"tag": "Other"}, {"tag": ["Rule", "Bond"]}, {"text": " "}]
)
def test_a_fact_with_no_text_or_an_unknown_word_is_refused(team, wrong):
    team.api.expect(422, "POST", "/memory", {"text": "A fact"} | wrong)
    assert team.api.memory() == []


def test_a_known_fact_changes_nothing(team):
    first = team.api.remember("Deploy from main.")
    again = team.agent.remember("deploy from main", category="rules")
    assert again == first | {"outcome": "known"}
    assert team.api.get("/memory/changes")["count"] == 1


def test_a_related_fact_joins_its_entry_while_that_fits(team):
    team.api.remember("Project Atlas uses PostgreSQL")
    assert team.api.remember("Project Atlas is hosted in Frankfurt.")["outcome"] == "joined"
    long = "Project Atlas serves " + "many, " * 75 + "customers."
    assert team.api.remember(long)["outcome"] == "added"
    joined = "Project Atlas uses PostgreSQL. Project Atlas is hosted in Frankfurt."
    assert team.api.memory() == [long, joined]


def test_a_contradiction_is_kept_and_flagged_until_a_person_settles_it(team):
    admin = team.admin.api
    one, other = admin.remember("deploy from main"), admin.remember("never deploy from main")
    assert (other["outcome"], other["contradicts"]) == ("contradicts", [one["id"]])
    team.review()
    assert admin.get(f"/memory/{one['id']}")["contradicts"] == [other["id"]]
    assert "This may contradict" in team.admin.browser.get(team.url("memory") + "?needing").text

    assert edit(admin, other, text="never deploy on a holiday weekend")["contradicts"] == []
    undo_last(admin)
    assert admin.get(f"/memory/{one['id']}")["contradicts"] == [other["id"]]
    assert admin.post(f"/memory/{one['id']}/confirm", revision=1)["contradicts"] == []


def test_a_long_text_is_refused_with_its_length_and_never_cut(team):
    assert team.api.remember("界" * 500)["text"] == "界" * 500
    for length in (501, limits.TEXT_LENGTH + 1):
        refusal = team.api.expect(422, "POST", "/memory", {"text": "x" * length})
        assert f"this has {length}" in refusal["detail"]
    assert len(team.api.memory()) == 1


@pytest.mark.parametrize("wrong", [{"text": "x" * 501}, {"text": ""}, {"tag": "Other"}])
def test_the_database_itself_refuses_a_bad_entry(team, wrong):
    team.api.remember("A fact")
    with pytest.raises(IntegrityError), transaction.atomic():
        Memory.objects.update(**wrong)


def test_a_full_memory_says_so(team, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_ENTRIES", 1)
    team.api.remember("Walrus")
    assert "1 entries at most" in team.api.expect(409, "POST", "/memory", {"text": "Elk"})["detail"]


def test_a_secret_is_removed_on_adding_and_on_editing(team):
    secret = fake_secrets.github_token()
    entry = team.api.remember(f"Push with {secret}")
    edit(team.admin.api, entry, text=f"Pull with {secret}")
    texts = set(MemoryVersion.objects.values_list("text", flat=True))
    assert texts == {"Push with [REDACTED]", "Pull with [REDACTED]"}


def test_the_second_of_two_editors_is_told_and_keeps_their_text(team):
    entry = team.api.remember("Deploy from main")
    edit(team.admin.api, entry, text="Deploy from trunk")
    edit(team.admin.api, entry, 409, text="Deploy from a tag")

    url = team.url("memory-edit", entry["id"])
    form = {"text": "Deploy from a tag", "category": "rules", "revision": entry["revision"]}
    page = team.admin.browser.post(url, form)
    assert page.status_code == 409
    assert all(text in page.text for text in ("Deploy from trunk", "Deploy from a tag"))
    assert team.api.memory() == ["Deploy from trunk"]
    team.admin.browser.post(url, form | {"revision": page.context["form"]["revision"].value()})
    assert team.api.memory() == ["Deploy from a tag"]


def test_each_kind_of_change_can_be_undone_latest_first(team):
    admin = team.admin.api
    admin.remember("Atlas uses Redis.")
    entry = edit(admin, admin.remember("Atlas needs a review."), text="Atlas is gone.")
    admin.expect(200, "DELETE", f"/memory/{entry['id']}")
    deleted, edited, joined, added = (one["id"] for one in admin.get("/memory/changes")["items"])
    admin.expect(409, "POST", f"/memory/changes/{edited}/undo")

    seen = []
    for change in (deleted, edited, joined, added):
        admin.post(f"/memory/changes/{change}/undo")
        seen.append(admin.memory())
    assert seen == [
        ["Atlas is gone."],
        ["Atlas uses Redis. Atlas needs a review."],
        ["Atlas uses Redis."],
        [],
    ]


def test_a_deleted_entry_is_erased_with_its_history_in_time(team):
    entry = team.api.remember("Walrus")
    team.admin.api.expect(200, "DELETE", f"/memory/{entry['id']}")
    team.review()
    assert MemoryVersion.objects.count() == 2
    with time_machine.travel(timezone.now() + timedelta(days=limits.MEMORY_DELETED_DAYS + 1)):
        team.review()
    assert not MemoryVersion.objects.exists()
    assert not team.project.memory_changes.exists()


def test_search_finds_stems_and_cjk(team):
    texts = ["Deployments need a backup", "部署之前先备份数据库"]
    for text in texts:
        team.api.remember(text)
    assert [team.api.memory(q=q) for q in ("backups", "备份", 'c++ "foo')] == [
        texts[:1],
        texts[1:],
        [],
    ]


def test_undoing_both_hold_flags_them_again(team):
    admin = team.admin.api
    one, other = admin.remember("deploy from main"), admin.remember("never deploy from main")
    admin.post(f"/memory/{one['id']}/confirm", revision=1)
    undo_last(admin)
    assert admin.get(f"/memory/{one['id']}")["contradicts"] == [other["id"]]


@pytest.mark.parametrize(("tag", "category"), [("Finance", "finance"), ("", "rules")])
def test_on_the_page_the_category_follows_from_the_tag(team, tag, category):
    chosen = team.owner.browser.get(team.url("memory")).context["form"]["category"].value()
    form = {"text": "The budget is small.", "tag": tag, "category": chosen or ""}
    team.owner.browser.post(team.url("memory"), form)
    assert team.api.get("/memory")["items"][0]["category"] == category
