"""Guards go on holding when their learning is merged, split or erased from."""

from django.utils import timezone

from learnings.groups import regrouping
from learnings.models import Guard
from tests.support.guards import ADVICE, OTHER_REPO, PNPM, REPO, no_python, obeyed


def test_a_guard_holds_as_it_did_through_a_merge_and_its_undoing(team):
    source = team.api.post("/guards", **PNPM, repo=REPO)["learning"]
    into = team.api.post("/guards", lesson="Use uv.", command="pip", repo=OTHER_REPO)["learning"]
    rows, told = list(Guard.objects.values()), obeyed(team.agent)
    team.api.post(f"/learnings/{source}/merge", into=into)
    assert obeyed(team.agent)[0] == told[0]
    team.api.post(f"/learnings/{source}/unmerge")
    assert (list(Guard.objects.values()), obeyed(team.agent)) == (rows, told)


def test_a_guard_goes_with_the_lesson_that_is_split_off(team):
    pk = team.agent.send(
        no_python(), no_python(command="jq .", output="bash: jq: command not found")
    )
    team.api.teach(pk, ADVICE, subjects=["python"])
    guard = team.api.post("/guards", lesson=ADVICE, command="python", learning=pk)
    example = team.project.events.get(subject="python")
    split_off = regrouping.split(example, by=team.owner.actor, now=timezone.now())
    assert obeyed(team.teammate.agent) == [(ADVICE, [REPO])]
    assert team.api.get(f"/guards/{guard['id']}")["learning"] == split_off.pk


def test_erasing_a_person_keeps_a_teammates_guard_on_their_learning(team):
    pk = team.teammate.agent.send(no_python())
    guard = team.agent.post("/guards", lesson=ADVICE, command="python", learning=pk)
    team.teammate.api.post("/data/erase-person", username="teammate")
    assert team.api.get(f"/guards/{guard['id']}")["lesson"] == ADVICE
