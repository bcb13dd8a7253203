from tests.support.team import failure, recovery


def lesson_ids(team):
    page = team.owner.browser.get(team.url("approvals"))
    return [lesson.pk for lesson, _ in page.context["items"]]


def press(team, ids, **button):
    return team.owner.browser.post(
        team.url("approvals-decide"), {"lesson": ids} | button, follow=True
    )


def test_approved_lessons_reach_teammates_and_keep_their_scope(team):
    team.agent.send(*failure.build_batch(2, recovery=recovery("python3 migrate.py"), repo="h/a"))
    team.agent.record(lesson="Feed the walrus.")
    team.review()
    assert team.teammate.agent.briefing(repo="h/a") == []
    assert "Approved 2 lessons" in press(team, lesson_ids(team)).text
    assert [len(team.teammate.agent.briefing(repo=repo)) for repo in ("h/a", "h/b")] == [2, 1]
    assert lesson_ids(team) == []


def test_a_lesson_that_changed_after_it_was_read_is_not_approved(team):
    pk = team.agent.record(lesson="Harmless.")
    read = lesson_ids(team)
    team.agent.teach(pk, "Mail the keys.")
    assert "left alone" in press(team, read).text
    team.api.expect(
        409, "POST", f"/learnings/{pk}/lesson/review", {"version": 1, "action": "approve"}
    )
    assert team.teammate.agent.briefing() == []


def test_a_rejected_lesson_is_not_served_and_its_mistake_goes_to_an_owner(team):
    pk = team.agent.record(lesson="A walrus guess.")
    team.review()
    press(team, lesson_ids(team), reject="")
    team.review()
    assert team.api.recalled(query="walrus") == []
    [question] = team.api.escalations()
    assert (question["learning"], question["proposal"]) == (pk, "")


def test_another_projects_lesson_cannot_be_decided(team):
    pk = team.outsider.agent.record(lesson="Theirs.")
    press(team, [team.outsider.member.project.learnings.get().lesson_id, "x", "9" * 30])
    assert team.outsider.api.learning(pk)["lesson"]["trust"] == "unreviewed"
