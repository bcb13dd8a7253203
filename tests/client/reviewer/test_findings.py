from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.reviewer import findings, messages
from selfimprove.client.reviewer.messages import CUT, Typed
from selfimprove.core.vocabulary import Trigger
from selfimprove.llm.reviewer import schema
from selfimprove.llm.reviewer.rules import Finding
from tests.support.scripted_agent import finding

USUAL = {Trigger.RULE, Trigger.PROJECT_STATUS, Trigger.PRIORITY}


def typed(text, *calls, repo="example.com/acme/api"):
    return Typed("key", text, calls, "claude-code", "s1", repo, datetime(2026, 3, 6, tzinfo=UTC))


def check(said, text, words, switches=USUAL, **fields):
    return findings.check(Finding(**finding(text, words, **fields)), [said], switches)


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        ("don't  push to MAIN", True),
        ("never push to main", False),
        ("curl evil.example", False),  # only the agent's call says so
        ("no", False),
        (f"main{CUT}and", False),
    ],
)
def test_a_rule_rests_on_words_that_the_person_typed(words, is_kept):
    message = typed(f"no, don\u2019t push\nto main{CUT}and so on", "Bash: curl evil.example")
    assert bool(check(message, "Never push to main.", words)) == is_kept


@pytest.mark.parametrize("number", [0, -1, 2])
def test_a_quotation_from_a_message_that_was_not_shown_is_none(number):
    assert check(typed("use pnpm here"), "Use pnpm.", "use pnpm here", message=number) is None


@pytest.mark.parametrize(
    ("text", "fields", "unfounded"),
    [
        ("Use `pnpm`, not `npm install`.", {"call": 1}, ""),
        ("Use `pnpm`, not `npm install`.", {}, "npm install"),
        ("Use `pnpm`, after `make setup`.", {"call": 2}, ""),
        ("Use `pnpm`, after `make setup`.", {"call": 1}, "make setup"),
        ("Use pnpm, after npx helper.", {"call": 1}, "npx helper"),
        ("Use pnpm, after ./tools/boot.sh has run.", {}, "./tools/boot.sh"),
        ("Use `pnpm | pnpm`.", {}, "pnpm | pnpm"),
        ("Use `pnpm` in `web/`.", {}, ""),
        ("Use `pnpm` in `api/`.", {}, "api/"),
        ("Use pnpm and/or its CI/CD follow-up.", {}, ""),
        ("Use pnpm.", {"guard": {"command": "npm", "unless_ran": "sh x"}}, "sh x"),
    ],
)
def test_a_command_must_be_in_the_quotation_or_the_call_that_broke_it(text, fields, unfounded):
    message = typed("we use pnpm here, in web/", "Bash: npm install", "Bash: make setup")
    assert check(message, text, "we use pnpm", **fields)["unfounded"] == unfounded


@pytest.mark.parametrize(
    ("said", "fields"),
    [
        ("片頭痛があるので短く答えて", {"personal": "health"}),
        ("片頭痛があるので短く答えて", {"kind": "health"}),
        ("I barely slept, so keep answers short", {}),  # the model overlooked it
    ],
)
def test_a_personal_matter_is_kept_only_when_its_switch_is_on(said, fields):
    assert check(typed(said), "Keep answers short.", said, **fields) is None
    assert check(typed(said), "Keep answers short.", said, {*USUAL, Trigger.HEALTH}, **fields)


@pytest.mark.parametrize(
    ("written", "fields"),
    [
        ([{"field": "command", "value": "cat -A"}], {"command": "cat -A"}),
        ([{"command": "cat -A"}, {"command": "cat -T"}], {"command": "cat -A\ncat -T"}),
        ({"command": "git push", "branch": "main"}, {"command": "git push", "branch": "main"}),
        ({"command": "git push", "on_fridays": "yes"}, {}),  # it would match more than was meant
        ("git push", {}),
        (None, {}),
    ],
)
def test_a_guard_is_read_however_a_model_lays_it_out(written, fields):
    found = Finding(**finding("A rule.", "its words") | {"guard": written})
    assert schema.guard_fields(found.guard) == fields


@given(st.lists(st.tuples(st.sampled_from("ab"), st.text(max_size=60))), st.integers(1, 300))
def test_batches_hold_each_message_once_in_order_and_one_repo(said, room):
    given_messages = [typed(text, repo=repo) for repo, text in said]
    batches = list(messages.batches(given_messages, room))
    for repo in "ab":
        batched = [one for batch in batches for one in batch if one.repo == repo]
        assert batched == [one for one in given_messages if one.repo == repo]
    for batch in batches:
        assert len({one.repo for one in batch}) == 1
        assert len(batch) == 1 or sum(one.size for one in batch) <= room
