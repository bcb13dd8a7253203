from tests.support.team import failure, missing

LESSON = "Activate the venv first."


def quote(module):
    return missing(module)["output"]


def test_a_written_lesson_widened_to_anything_missing_is_served_for_that_kind(team):
    pk = team.api.record(issue=quote("yaml"), lesson=LESSON)
    assert team.agent.pushed(missing("numpy")) == []
    team.owner.browser.post(team.url("lesson", pk), {"lesson": LESSON, "subject": "*"})
    assert [team.agent.pushed(missing(name)) for name in ("yaml", "numpy")] == [[LESSON]] * 2
    assert team.agent.pushed(failure(command="jq .", output="bash: jq: command not found")) == []


def test_an_error_quoted_or_corrected_later_gets_the_lesson(team):
    pk = team.api.record(lesson=LESSON)
    for quoted, other in [("yml", "yaml"), ("yaml", "yml")]:
        team.api.expect(200, "PATCH", f"/learnings/{pk}", {"issue": quote(quoted)})
        assert [team.agent.pushed(missing(name)) for name in (quoted, other)] == [[LESSON], []]


def test_a_mistyped_repo_can_be_corrected(team):
    pk = team.api.record("Trouble", lesson=LESSON, repo="example.com/a/tpyo")
    url = team.url("learning-edit", pk)
    assert 'value="example.com/a/tpyo"' in team.owner.browser.get(url).text
    form = {"title": "Trouble", "context": "Trouble", "type": "error", "severity": "medium"}
    team.owner.browser.post(url, form | {"repo": "git@example.com:a/typo.git"})
    assert team.api.learning(pk)["lesson"]["repos"] == ["example.com/a/typo"]
