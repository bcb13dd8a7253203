import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.memory import comparison


def verdict(entry, fact):
    if comparison.repeats(fact, entry):
        return "repeats"
    if comparison.contradicts(entry, fact):
        return "contradicts"
    return "related" if comparison.belongs_with(entry, fact) else "apart"


@pytest.mark.parametrize(
    ("entry", "fact"),
    [
        ("Deploy from main", "We deploy from main."),
        ("Always use pnpm for installs", "use pnpm for installs!"),
        ("Never push to main", "Don’t push to main"),
        ("The API runs on port 8080. It uses TLS.", "the API runs on port 8080"),
        ("Use  tabs\nfor indentation", "use tabs for indentation"),
        ("部署之前先备份数据库", "部署之前先备份数据库。"),
        ("The budget is $5,000", "Budget is $5000"),
    ],
)
def test_the_same_words_are_a_repeat(entry, fact):
    assert verdict(entry, fact) == "repeats"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("deploy from main", "never deploy from main"),
        ("Use tabs for indentation", "Use spaces for indentation"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("The API runs on port 8080", "The API listens on port 9090"),
        ("Project Atlas is paused", "Project Atlas is active"),
        ("Run migrations before deploying", "Run migrations after deploying"),
        ("Force pushes are allowed on branches", "Force pushes are forbidden on branches"),
        ("Standup is at 9am", "Standup is at 10am"),
        ("Use npm", "Use pnpm instead of npm"),
        ("Enable caching in staging", "Disable caching in staging"),
        ("Sam owns the billing service", "Alex owns the billing service"),
        ("My shell is bash", "My current shell is fish"),
        ("Our default branch is master", "Our default branch is called main these days"),
        ("The release manager is Alice", "Bob is the new release manager"),
        ("The project uses npm", "The project switched to pnpm"),
        ("The API is deployed on Heroku", "The API used to be deployed on Heroku"),
        ("The billing service is written in Go", "The billing service is being rewritten in Rust"),
        ("Deploy on Fridays", "No deploys on Fridays"),
        ("Squash commits when merging", "Avoid squashing commits when merging"),
        ("可以在周五部署", "不要在周五部署"),
    ],
)
def test_a_denial_or_another_value_contradicts(one, other):
    assert verdict(one, other) == verdict(other, one) == "contradicts"


@pytest.mark.parametrize(
    ("entry", "fact", "expected"),
    [
        ("Project Atlas uses PostgreSQL 15", "Project Atlas is deployed on Fly.io", "related"),
        ("The billing service is written in Go", "The billing service talks to Stripe", "related"),
        ("Deploy from main", "Deploy from main only after CI passes", "related"),
        ("Priya likes green tea", "Priya likes hiking", "related"),
        ("Our main database is Postgres", "Our main database is hosted in Paris", "related"),
        ("Never push to main", "Never commit secrets", "apart"),
        ("Use ruff for linting", "Use pytest for testing", "apart"),
        ("The API runs on port 8080", "The docs site runs on port 3000", "related"),
    ],
)
def test_what_can_both_be_true_is_kept_unflagged(entry, fact, expected):
    assert verdict(entry, fact) == expected


words = st.sampled_from(["deploy", "main", "cache", "staging", "tests", "before", "8080", "数据"])
sentences = st.lists(words, min_size=2, max_size=6, unique=True).map(" ".join)


@given(sentences, st.sampled_from(["never", "do not", "don't"]))
def test_a_denial_never_repeats_or_joins_what_it_denies(sentence, denial):
    denied = f"{denial} {sentence}"
    assert verdict(sentence, denied) == verdict(denied, sentence) == "contradicts"


@given(sentences, sentences)
def test_a_joined_entry_still_holds_both_facts(entry, fact):
    joined = comparison.join(entry, fact)
    assert comparison.repeats(entry, joined)
    assert comparison.repeats(fact, joined)


@given(st.text(max_size=80), st.text(max_size=80))
def test_any_text_repeats_itself_and_nothing_both_joins_and_contradicts(one, other):
    assert comparison.repeats(one, one)
    assert not (comparison.belongs_with(one, other) and comparison.contradicts(one, other))


def test_a_flag_in_another_case_is_another_flag():
    assert verdict("Delete branches with git branch -d", "delete branches with git branch -D") in (
        "contradicts",
        "apart",
    )


_WORDS = ["Atlas", "uses", "use", "is", "not", "redis", "port", "80", "deploys", "main", "the", "."]
_TEXTS = st.lists(st.sampled_from(_WORDS), min_size=1, max_size=8).map(" ".join)


@given(st.lists(_TEXTS, max_size=6), _TEXTS)
def test_the_index_misses_no_text_that_a_fact_repeats_or_belongs_with(texts, fact):
    index = comparison.Index()
    for text in texts:
        index.add(text)
    near = index.near(fact)
    for at, text in enumerate(texts):
        assert at in near or not (
            comparison.repeats(fact, text) or comparison.belongs_with(fact, text)
        )
