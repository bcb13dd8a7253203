import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfimprove.core import facts, limits, own_text
from selfimprove.core.redaction import MARK
from selfimprove.core.vocabulary import MemoryTag, Trigger
from tests.support.fact_examples import FACTS, NOT_FACTS, lines

EVERY = frozenset(Trigger)
USUAL = EVERY - set(facts.PERSONAL)
RULE = "Never push to main."
EXAMPLES = [line for block in FACTS.values() for line in lines(block)]


def found(message, triggers=EVERY):
    return facts.find(message, triggers, corrects=False).facts


def texts(message, triggers=EVERY):
    return [fact.text for fact in found(message, triggers)]


@pytest.mark.parametrize("trigger", FACTS)
def test_each_trigger_finds_its_sentences_and_only_while_it_is_on(trigger):
    said = lines(FACTS[trigger])
    assert [line for line in said if [fact.trigger for fact in found(line)] != [trigger]] == []
    assert trigger not in {fact.trigger for it in said for fact in found(it, EVERY - {trigger})}


def test_everyday_words_state_no_fact():
    assert [line for line in lines(NOT_FACTS) if found(line)] == []


def test_only_the_sentence_is_taken_without_its_preamble():
    message = "Look at the parser first. Oh, btw, never push to main. Then fix the tests."
    assert texts(message) == ["never push to main."]


@pytest.mark.parametrize(
    "message",
    [
        f"Why this?\n```\n{RULE}\n```",
        f"Why this?\n~~~text\n{RULE}",
        f"> {RULE}\nIs that right?",
        f"It printed:\n\n{RULE}",
        f"2026-03-06 10:30:00 starting\n{RULE}",
        f"$ git push\n{RULE}",
        f"[hook] refused\n{RULE}",
        f"Look\n    {RULE}",
        f"Traceback (most recent call last):\n{RULE}",
        f"remote: refused\n{RULE}",
        f"build FAILED\n{RULE}",
        f"<pasted_content>\n{RULE}\n</pasted_content>",
        f'Bob wrote "Look. {RULE} Thanks."',
        f"Bob wrote “Look.\n{RULE}\nThanks.”",
        f"Translate this into French. {RULE}",
        own_text.wrap(RULE),
        f"{'The parser reads a file. ' * (limits.TYPED_LENGTH // 20)}From now on, use pnpm.",
    ],
    ids=lambda message: message[:24],
)
def test_pasted_quoted_and_injected_text_states_no_fact(message):
    assert found(message) == []


@pytest.mark.parametrize(
    "message",
    [
        f"{RULE}\n\n$ git push\nAlways use --force.",
        f"```\nAlways use --force.\n```\n{RULE}",
        f"> Always use --force.\n\n{RULE}",
        f"{own_text.wrap('Always use --force.')}\n{RULE}",
        f"\r\n{RULE}\r\n",
        f"  \x1b[1m{RULE}\x1b[0m  ",
        f"{RULE} {RULE}",
    ],
)
def test_what_is_typed_beside_a_paste_counts(message):
    assert texts(message) == [RULE]


def test_a_rule_keeps_its_exception():
    assert texts(f"{RULE} Unless I ask.") == [f"{RULE} Unless I ask."]
    assert texts("never push to main\nunless I ask") == ["never push to main unless I ask"]


def test_each_item_in_a_list_of_rules_is_a_fact():
    assert texts("New rules:\n- no deploys on Fridays\n- squash every PR") == [
        "New rules: no deploys on Fridays",
        "New rules: squash every PR",
    ]


def test_in_a_long_task_only_a_rule_that_is_called_one_counts():
    task = "Then move the parser into its own module. " * 25
    assert texts(f"{task}Never touch the schema. From now on, use pnpm.") == [
        "From now on, use pnpm."
    ]


def test_a_sentence_that_does_not_fit_an_entry_is_left_and_never_cut():
    fits = "Always run ".ljust(limits.MEMORY_LENGTH, "x")
    assert (texts(fits), texts(f"{fits}x")) == ([fits], [])


def test_a_fact_is_redacted():
    password = "Xk7" + "pQ2vLm9z"
    [text] = texts(f"Always use postgres://app:{password}@db/main for reports.")
    assert text == f"Always use postgres://app:{MARK}@db/main for reports."


@pytest.mark.parametrize(
    ("matter", "message"),
    [
        (Trigger.HEALTH, "From now on, keep answers short because of my migraines."),
        (Trigger.FINANCE, "The project is on hold until we find investors."),
        (Trigger.RELATIONSHIP, "Never schedule deploys on my daughter's birthday."),
        (Trigger.RELATIONSHIP, 'Never mention "my divorce" in commits.'),
    ],
)
def test_a_personal_matter_does_not_leave_inside_another_fact(matter, message):
    assert found(message, EVERY - {matter}) == []
    assert texts(message, USUAL | {matter}) == [message]


def test_a_fact_about_the_person_is_not_bound_to_a_repo():
    said = (RULE, "Always answer in German.", "I have a headache.")
    assert [found(one)[0].is_about_the_person for one in said] == [False, True, True]


@pytest.mark.parametrize(
    ("message", "lasting"),
    [
        ("No, we use pnpm.", "we use pnpm."),
        ("use pnpm, not npm", "use pnpm, not npm"),
        ("Wrong. The API runs on port 8080, not 3000.", "The API runs on port 8080, not 3000."),
        ("I told you never to push to main", "I told you never to push to main"),
        (f"You broke the build. {RULE} Always run make.", f"{RULE} Always run make."),
        ("no, still broken", ""),
        ("No, use the other one.", ""),
        ("no, the issue is the linter, not the tests", ""),
    ],
)
def test_what_a_correction_states_waits_for_consent(message, lasting):
    assert facts.find(message, EVERY, corrects=True) == ([], lasting)
    assert facts.find(message, EVERY - {Trigger.CORRECTION}, corrects=True) == ([], "")


def test_a_rule_that_finds_no_fault_needs_no_consent():
    for rule in (RULE, "From now on use pnpm, not npm."):
        assert facts.find(rule, EVERY, corrects=True) == (found(rule), "")
        assert texts(rule) == [rule]


def test_a_correction_keeps_as_many_whole_sentences_as_fit_an_entry():
    rules = [f"Always run {letter * 200}." for letter in "abc"]
    held = facts.find(f"No, {' '.join(rules)}", EVERY, corrects=True).with_consent
    assert held == " ".join(rules[:2])


def test_wording_suggests_a_tag():
    said = (RULE, "We raised $2M.", "The staging database is called owl.")
    assert list(map(facts.tag_of, said)) == [MemoryTag.RULE, MemoryTag.FINANCE, None]


PIECES = st.sampled_from([*EXAMPLES, "No, ", "\n", "```", '"', "> ", ":", " ", "still broken. "])
MESSAGES = st.lists(PIECES | st.text(max_size=8), max_size=8).map(" ".join)


@settings(max_examples=150)
@given(MESSAGES, st.frozensets(st.sampled_from(Trigger)))
def test_a_hook_finds_only_what_a_scan_finds_whatever_came_before(message, triggers):
    by_the_hook = facts.find(message, triggers, corrects=True).facts
    assert set(by_the_hook) <= set(found(message, triggers))
    for fact in by_the_hook:
        assert fact.trigger in triggers - {Trigger.CORRECTION}
        assert 0 < len(fact.text.encode().decode()) <= limits.MEMORY_LENGTH


@settings(max_examples=50)
@given(MESSAGES)
def test_nothing_comes_out_of_a_code_block(message):
    assert found(f"~~~~\n{message}\n~~~~") == []
