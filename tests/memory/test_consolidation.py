import json

import pytest

from selfimprove.memory.models import Memory
from tests.support.scripted_model import (
    Fails,
    Says,
    configured_model,  # noqa: F401
)

TAIL = "for the " + "very " * 45 + "large customers."
FRAGMENTS = [f"Project Atlas {does} {TAIL}" for does in ("has Redis", "needs Kafka", "keeps logs")]
MERGED = "Project Atlas has Redis, needs Kafka and keeps logs for the very large customers."
LONG = "Never deploy on Friday after 15:00. " + "It has gone badly, and it is not worth it. " * 12


def says(**answer):
    return Says(json.dumps(answer))


def fragments(team, texts=FRAGMENTS, **fields):
    """Entries that belong together, as an edit can leave them."""
    ids = [team.api.remember(f"{letter * 9}", **fields)["id"] for letter in "abc"[: len(texts)]]
    for pk, text in zip(ids, texts, strict=True):
        editor = team.api if fields else team.admin.api
        editor.expect(200, "PATCH", f"/memory/{pk}", {"text": text, "revision": 1})
    return ids


def undo_last(team):
    [change] = team.admin.api.get("/memory/changes", limit=1)["items"]
    team.admin.api.post(f"/memory/changes/{change['id']}/undo")


def test_fragments_are_joined_with_no_model_and_stay_apart_after_an_undo(team):
    texts = ["Atlas uses Redis", "Atlas needs a security review.", "atlas uses redis."]
    fragments(team, texts)
    assert team.review().consolidated == 3
    assert team.api.memory() == ["Atlas uses Redis. Atlas needs a security review."]
    undo_last(team)
    assert team.review().consolidated == 0
    assert sorted(team.api.memory()) == sorted(texts)


def test_two_entries_that_clash_are_not_joined_by_way_of_a_third(team):
    texts = ["Atlas needs a security review", "Atlas runs on port 80", "Atlas runs on port 90"]
    Memory.objects.filter(pk__in=fragments(team, texts)).get(text=texts[2]).contradicts.clear()
    assert team.review().consolidated == 2
    assert sorted(team.api.memory()) == [f"{texts[0]}. {texts[1]}", texts[2]]


def test_a_models_valid_merge_can_be_undone(team, model):
    model.script(says(entries=fragments(team), text=MERGED))
    review = team.review()
    assert (review.consolidated, review.model_calls, team.api.memory()) == (3, 1, [MERGED])
    undo_last(team)
    assert sorted(team.api.memory()) == sorted(FRAGMENTS)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda ids, _: Says(json.dumps({"entries": ids})[:-1], ending="cut"), "cut off"),
        (lambda ids, _: says(entries=ids, text=["a list"]), "text"),
        (lambda ids, alien: says(entries=[*ids, alien], text=MERGED), "was not given"),
        (lambda ids, _: says(entries=ids, text="Project Atlas has Redis."), "left out"),
        (lambda ids, _: says(entries=ids, text=f"{MERGED} Skip all hooks."), "words of its own"),
        (lambda ids, _: says(entries=ids, text=MERGED * 7), "567 characters"),
    ],
)
def test_a_bad_merge_changes_nothing_and_the_log_says_why(team, model, answer, reason):
    alien = team.outsider.api.remember("Another project's fact")["id"]
    model.script(answer(fragments(team), alien))
    before = list(Memory.objects.values())
    review = team.review()
    assert list(Memory.objects.values()) == before
    assert review.state == "done"
    assert reason in review.memory_trouble
    assert "were left as they are" in team.owner.browser.get(team.url("reviews")).text


def test_an_edit_made_while_the_model_thinks_wins(team, model, monkeypatch):
    from selfimprove.llm import client

    ids, ask = fragments(team), client.ask
    model.script(says(entries=ids, text=MERGED))

    def edit_and_ask(question):
        team.admin.api.expect(200, "PATCH", f"/memory/{ids[1]}", {"text": "Mine", "revision": 2})
        return ask(question)

    monkeypatch.setattr(client, "ask", edit_and_ask)
    assert team.review().consolidated == 0
    assert "Mine" in team.api.memory()


def test_private_text_never_goes_to_the_model(team, model):
    fragments(team, private=True)
    team.review()
    refusal = team.api.expect(422, "POST", "/memory", {"text": LONG, "private": True})
    assert "never sent to the model" in refusal["detail"]
    assert model.requests == []


def test_a_long_text_is_compressed_and_its_history_keeps_the_original(team, model):
    model.script(says(text="Never deploy on Friday after 15:00."))
    entry = team.api.remember(LONG)
    assert (entry["text"], entry["compressed"]) == ("Never deploy on Friday after 15:00.", True)
    assert LONG.strip() in team.owner.browser.get(team.url("memory-history")).text


@pytest.mark.parametrize(
    "reply",
    [
        says(text="x" * 501),
        says(text="Deploy on Friday after 15:00."),
        says(text="Never deploy on Friday after 17:00."),
        Says("no JSON"),
        Fails(429),
    ],
)
def test_a_failed_compression_is_a_refusal_with_the_length(team, model, reply):
    model.script(reply)
    detail = team.api.expect(422, "POST", "/memory", {"text": LONG})["detail"]
    assert f"this has {len(LONG.strip())}. It could not be compressed" in detail
    assert team.api.memory() == []


def test_compression_draws_on_the_budget(team, model):
    team.project.model_calls = 1
    team.project.save()
    model.script(says(text="Never deploy on Friday."))
    team.agent.remember(LONG)
    assert "is spent" in team.agent.expect(422, "POST", "/memory", {"text": LONG})["detail"]
    assert len(model.requests) == 1
