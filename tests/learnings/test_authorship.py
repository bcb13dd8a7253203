import pytest
from django.apps import apps
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from learnings import authorship, upgrading
from learnings.models import Learning, Lesson, Passage
from tests.support.notes import error
from tests.support.team import failure
from tests.transfer.test_importing import approve, bring

LESSONS = st.sampled_from(["", "Wait for the lock.", "Use the other database."])
CORRECTIONS = st.sampled_from(["", "Run it with --wait.", "Copy it.\n\nThen run it."])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["record", "edit", "teammate"]), LESSONS, CORRECTIONS),
    st.tuples(st.sampled_from(["reject", "review", "undo", "merge"]), st.just(""), st.just("")),
)
TWICE = [
    ("record", "Wait for the lock.", ""),
    ("record", "Wait for the lock.", "Run it with --wait."),
    ("reject", "", ""),
]


def take(team, step, lesson, correction):
    words = {"lesson": lesson, "correction": correction}
    ids = list(team.project.learnings.values_list("pk", flat=True))
    waiting = list(Lesson.objects.values_list("pk", flat=True))
    if step in ("record", "teammate"):
        (team.agent if step == "record" else team.teammate.agent).record(**words)
    elif step == "edit" and ids:
        team.agent.call("PATCH", f"/learnings/{ids[-1]}", words)
    elif step == "reject":
        team.owner.browser.post(team.url("approvals-decide"), {"lesson": waiting, "reject": ""})
    elif step == "undo":
        team.owner.browser.post(team.url("approvals-undo"), query_params={"lesson": waiting})
    elif step == "merge" and ids[1:]:
        team.api.call("POST", f"/learnings/{ids[0]}/merge", {"into": ids[1]})
    elif step == "review":
        team.review()


@pytest.mark.slow
def test_no_sequence_of_agent_calls_and_rejections_yields_approved_text(team):
    assert all([team.agent, team.api, team.teammate.agent, team.owner.browser])  # made only once

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.lists(STEPS, min_size=3, max_size=7))
    @example(TWICE)
    def check(steps):
        with transaction.atomic():
            for step in steps:
                take(team, *step)
            team.review()
            approved = list(Lesson.objects.filter(trust="approved").values_list("text"))
            transaction.set_rollback(True)
        assert approved == []

    check()


def test_a_correction_is_a_persons_only_while_people_wrote_all_of_it(team):
    pk = team.agent.record(correction="By the agent.")
    for text, is_theirs in [("By the agent.\n\nAnd mine.", False), ("And mine.", True)]:
        team.api.expect(200, "PATCH", f"/learnings/{pk}", {"correction": text})
        assert authorship.is_by_people(Learning.objects.get(), "correction") == is_theirs
    assert not Passage.objects.filter(text="By the agent.").exists()


def test_authors_are_worked_out_for_what_an_earlier_release_stored(team):
    pk = team.agent.record(cause="A lock.", correction="Wait.")
    team.teammate.api.expect(200, "PATCH", f"/learnings/{pk}", {"cause": "A long backup."})
    team.review()
    Lesson.objects.update(source="person", trust="approved")  # as that release could leave it
    columns = ("field", "text", "author", "by_agent")
    recorded = set(Passage.objects.values_list(*columns))
    Passage.objects.all().delete()
    upgrading.fill_authorship(apps, Learning.objects.all())
    assert set(Passage.objects.values_list(*columns)) == recorded
    assert Lesson.objects.get().trust == "unreviewed"


def erase_viewer(team):
    page = team.url("data-erase-person", team.viewer.user.pk)
    assert team.viewer.browser.post(page, {"confirmation": "viewer"}).status_code == 302


def test_erasing_a_person_keeps_what_teammates_wrote_and_no_earlier_title(team):
    walrus = {"command": "dive", "output": "Error: walrus is asleep"}
    pk = team.viewer.agent.send(*failure.build_batch(2, **walrus))
    team.review()
    assert "walrus" in str(list(team.project.notifications.values()))
    words = {"title": "Dives fail at night", "cause": "Nobody is up.", "correction": "Dive by day."}
    team.api.expect(200, "PATCH", f"/learnings/{pk}", words)
    erase_viewer(team)
    learning = team.api.learning(pk)
    assert {name: learning[name] for name in words} == words
    assert "walrus" not in str([learning, *team.project.notifications.values()])


def test_erasing_a_person_keeps_a_teammates_comment_and_paragraph(team):
    commented = team.viewer.agent.record("The walrus bit")
    team.owner.browser.post(team.url("comment", commented), {"text": "Seen it too."})
    joined = team.viewer.agent.record("A walrus again", lesson="Keep away.")
    assert team.api.record("So did a seal", lesson="Keep away.") == joined
    erase_viewer(team)
    page = team.owner.browser.get(team.url("learning", commented)).text
    assert ("Seen it too." in page, "walrus" in page) == (True, False)
    assert team.api.learning(joined)["context"] == "So did a seal"


def test_erasing_a_person_keeps_the_text_of_their_approved_import(team):
    outcome = bring(team.viewer.agent, error())
    approve(team.api, outcome)
    before = authorship.texts(Learning.objects.get())
    erase_viewer(team)
    assert authorship.texts(Learning.objects.get()) == before
