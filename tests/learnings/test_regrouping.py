from learnings.groups.key_upgrades import upgrade_keys
from learnings.models import GroupKey
from tests.support.team import failure, missing

BUSY = {"output": "Error: SQLITE_BUSY: the file is in use"}


def counts(team, *learnings):
    return [team.api.learning(pk)["count"] for pk in learnings]


def test_a_merge_holds_for_later_events_and_keeps_the_lesson(team):
    locked, busy = team.agent.send(failure()), team.agent.send(failure(**BUSY))
    team.api.teach(busy, "Stop the server.")
    team.api.post(f"/learnings/{busy}/merge", into=locked)
    assert team.agent.send(failure(**BUSY)) == locked
    assert counts(team, locked) == [3]
    assert team.agent.pushed(failure()) == ["Stop the server."]
    assert team.api.found() == team.api.found(q="SQLITE_BUSY") == [locked]


def test_an_approved_lesson_survives_a_merge_with_an_unreviewed_one(team):
    guess, truth = team.agent.record(lesson="A guess."), team.api.record(lesson="The truth.")
    assert team.api.post(f"/learnings/{truth}/merge", into=guess)["lesson"]["text"] == "The truth."


def test_a_split_holds_for_later_events(team):
    kind = team.agent.send(missing("yaml"), missing("requests", id="r"), missing("requests"))
    split = team.api.post(f"/learnings/{kind}/split", event="r")["id"]
    assert team.agent.send(missing("requests")) == split
    assert team.agent.send(missing("numpy")) == kind
    assert counts(team, kind, split) == [2, 3]


def test_a_lesson_follows_its_subject_through_a_split(team):
    kind = team.agent.send(missing("yaml", id="y"), missing("requests"))
    team.api.post(f"/escalations/{kind}/resolve", lesson="Install pyyaml.")
    team.api.post(f"/learnings/{kind}/split", event="y")
    assert team.agent.pushed(missing("yaml")) == ["Install pyyaml."]
    left = team.api.learning(kind)
    assert (left["lesson"], left["status"], "requests" in left["title"]) == (None, "reviewed", True)


def test_after_a_merge_every_repo_that_had_a_lesson_still_has_one(team):
    locked, busy = (
        team.agent.send(failure(repo="h/a")),
        team.agent.send(failure(repo="h/b", **BUSY)),
    )
    team.api.teach(locked, "Ours.")
    team.api.teach(busy, "Theirs.")
    team.api.post(f"/learnings/{busy}/merge", into=locked)
    assert team.agent.pushed(failure(repo="h/b", **BUSY)) == ["Ours."]
    assert team.agent.pushed(failure(repo="h/c")) == []


def test_a_split_undoes_a_merge(team):
    locked = team.agent.send(failure())
    busy = team.agent.send(failure(id="b", **BUSY), failure(output=f"{BUSY['output']}."))
    team.api.post(f"/learnings/{busy}/merge", into=locked)
    split = team.api.post(f"/learnings/{locked}/split", event="b", whole_kind=True)["id"]
    assert counts(team, locked, split) == [1, 2]
    assert (team.agent.send(failure()), team.agent.send(failure(**BUSY))) == (locked, split)


def test_what_cannot_be_merged_or_split_is_refused(team):
    pk = team.agent.send(failure(id="a"), failure())
    team.api.expect(422, "POST", f"/learnings/{pk}/split", {"event": "a"})
    team.api.expect(422, "POST", f"/learnings/{pk}/merge", {"into": pk})
    team.api.expect(404, "POST", f"/learnings/{pk}/merge", {"into": team.outsider.api.record()})
    assert counts(team, pk) == [2]


def test_a_new_algorithm_leaves_no_old_group_orphaned(team):
    locked, busy = team.agent.send(failure()), team.agent.send(failure(**BUSY))
    team.api.post(f"/learnings/{busy}/merge", into=locked)
    for key in GroupKey.objects.all():
        GroupKey.objects.filter(pk=key.pk).update(version=0, key_hash=f"old-{key.pk}")
    upgrade_keys()
    assert team.agent.send(failure()) == team.agent.send(failure(**BUSY)) == locked
