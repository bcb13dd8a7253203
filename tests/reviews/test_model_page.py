import pytest

from tests.support.scripted_model import KEY, Fails, Says, both_providers, configured_model  # noqa: F401


def shown(team):
    return team.admin.browser.get(team.url("settings-model")).text


def pressed(team):
    return team.admin.browser.post(team.url("settings-model-test")).text


def test_with_no_model_the_page_says_how_to_add_one(team):
    for page in (shown(team), pressed(team)):
        assert "No model is configured" in page
        assert "Test the model" not in page


def test_a_malformed_model_is_explained_and_not_quoted(team, settings):
    settings.MODEL = KEY
    for page in (shown(team), pressed(team)):
        assert "must be openai:NAME" in page
        assert KEY not in page


def test_the_page_shows_the_model_and_its_usage_and_calls_nothing(team, model):
    team.api.record()
    team.review()
    page = shown(team)
    assert "openai:scripted" in page
    assert "of 50 calls</dt><dd>1</dd>" in page
    assert "of 200,000 tokens</dt><dd>780</dd>" in page
    assert (KEY in page, len(model.requests)) == (False, 1)


@both_providers
def test_the_test_sends_nothing_of_the_project(team, model):
    team.api.record("The purple one broke")
    page = pressed(team)
    assert "The model works" in page
    assert "Stop the development server" in page
    [request] = model.requests
    assert "purple" not in request.text


@pytest.mark.parametrize(
    ("reply", "why"),
    [(Fails(401, f"Wrong key: {KEY}"), "Check SELFIMPROVE_MODEL_KEY"), (Says("Hello!"), "invalid")],
)
def test_a_failed_test_says_why(team, model, reply, why):
    model.script(reply)
    page = pressed(team)
    assert ("The test failed" in page, why in page, KEY in page) == (True, True, False)


@pytest.mark.parametrize(("calls", "stored"), [(7, 7), (0, 0), (-1, 50), (2**63, 50), ("", 50)])
def test_only_a_valid_budget_is_saved(team, calls, stored):
    budget = {"model_calls": calls, "model_tokens": 9_000}
    response = team.admin.browser.post(team.url("settings-model-save"), budget)
    team.project.refresh_from_db()
    assert team.project.model_calls == stored
    assert ("errorlist" in response.text) == (calls != stored)


def test_an_owner_can_neither_see_nor_test_nor_change_it(team, model):
    browser = team.owner.browser
    responses = [
        browser.get(team.url("settings-model")),
        browser.post(team.url("settings-model-test")),
        browser.post(team.url("settings-model-save"), {"model_calls": 1, "model_tokens": 1}),
    ]
    assert ([one.status_code for one in responses], model.requests) == ([403] * 3, [])
