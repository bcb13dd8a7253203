"""A lesson reaches the model wherever its runtime has an event for that, and the proof is true."""

from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, LOCKED, repository

COMMAND, SEED = "sh migrate.sh", "cd api && sh seed.sh"
SEED_LESSON, EDIT_LESSON = "Start the queue before seeding.", "Copy the old text from the file."


def an_owner_writes_lessons_for_two_repos(trial):
    repository(trial.machine, trial.work, "https://example.com/acme/top.git")
    repository(trial.machine, trial.work / "api", "https://example.com/acme/api.git")
    (trial.work / "migrate.sh").write_text(f"echo '{LOCKED}' >&2\nexit 1\n")
    (trial.work / "api/seed.sh").write_text("echo 'fatal: the queue is closed' >&2\nexit 1\n")
    trial.install()
    trial.session("Set it up", trial.agent.shell(COMMAND), trial.agent.shell(SEED))
    assert _teach(trial, "database is locked", LESSON) == ["example.com/acme/top"]
    assert _teach(trial, "queue is closed", SEED_LESSON) == ["example.com/acme/api"]


def two_calls_of_one_reply_are_no_repeat(trial):
    call = trial.agent.shell(SEED)
    before, after = trial.session("Seed it", [call, trial.agent.shell(f"sleep 2; {SEED}")])
    assert (SEED_LESSON in before, SEED_LESSON in after) == (False, True)
    assert _record(trial, "queue is closed") == (1, 0)


def a_call_in_the_next_reply_is_one(trial):
    trial.session("Seed it", trial.agent.shell(SEED), trial.agent.shell(SEED))
    assert _record(trial, "queue is closed") == (2, 1)


def a_failure_behind_a_pipe_gets_its_lesson(trial):
    before, after = trial.session("Go", trial.agent.shell(f"{COMMAND} 2>&1 | tail -5"))
    assert after.count(LESSON) == before.count(LESSON) + 1


def a_failed_edit_gets_its_lesson(trial):
    edit = trial.agent.edit(trial.work / "migrate.sh", "absent", "present")
    trial.session("Edit it", edit)
    [new] = [one for one in _errors(trial) if not one["lesson"]]
    _teach(trial, new["title"], EDIT_LESSON)
    before, after = trial.session("Edit it", edit)
    assert after.count(EDIT_LESSON) == before.count(EDIT_LESSON) + 1


def a_subagent_is_briefed_and_its_failure_is_captured(trial):
    agent, model = trial.agent, trial.model
    calls = [agent.shell("echo 'fatal: the disk is asleep' >&2; touch finished; exit 3")]
    model.script_subagent("Share it out", *calls)
    trial.session("Share it out", *agent.spawn("Look around"))
    requests, model.subagent = model.subagent.requests, None
    assert LESSON in requests[0]
    assert _find(trial, "disk is asleep")["count"] == 1


def the_briefing_comes_again_after_compaction(trial):
    assert trial.agent.after_compaction(trial).count(LESSON) == 1


def a_background_command_that_fails_is_captured(trial):
    agent, env = trial.agent, trial.machine.env
    job = agent.in_background("sleep 1; echo 'fatal: the cache is cold' >&2; exit 3")
    trial.machine.env = {name: it for name, it in env.items() if "BACKGROUND" not in name}
    trial.session("Warm it", job, agent.shell("sleep 3"))
    trial.machine.env = env
    assert _find(trial, "cache is cold")["count"] == 1


def a_call_that_the_persons_own_rule_denies_is_no_failure(trial):
    known = len(_errors(trial))
    trial.session("Merge", trial.agent.shell("git merge x"), options=trial.agent.deny("git merge"))
    assert len(_errors(trial)) == known


def with_the_server_away_the_copy_serves(trial):
    trial.background.close()
    with bad_servers.stopped() as away:
        trial.machine.env |= away.env
        trial.agent.restart(trial)
        before, after = trial.session("Go", trial.agent.shell(COMMAND), scans=False)
    assert (before.count(LESSON), after.count(LESSON)) == (1, 2)


def _errors(trial):
    return trial.owner.get("/learnings", type="error")["items"]


def _find(trial, words):
    found = [one for one in _errors(trial) if words in one["title"]]
    assert len(found) == 1, [one["title"] for one in _errors(trial)]
    return found[0]


def _teach(trial, words, lesson):
    route = f"/learnings/{_find(trial, words)['id']}/lesson"
    return trial.owner.request("PUT", route, {"text": lesson})["lesson"]["repos"]


def _record(trial, words):
    record = trial.owner.get(f"/learnings/{_find(trial, words)['id']}")["deliveries"]
    return record["sessions"], record["repeated"]


def steps(agent):
    """A step that needs more than a shell is for the runtimes that have that."""
    needs = {
        an_owner_writes_lessons_for_two_repos: "shell",
        two_calls_of_one_reply_are_no_repeat: "shell",
        a_call_in_the_next_reply_is_one: "shell",
        a_failure_behind_a_pipe_gets_its_lesson: "shell",
        a_failed_edit_gets_its_lesson: "edit",
        a_subagent_is_briefed_and_its_failure_is_captured: "spawn",
        the_briefing_comes_again_after_compaction: "after_compaction",
        a_background_command_that_fails_is_captured: "in_background",
        a_call_that_the_persons_own_rule_denies_is_no_failure: "deny",
        with_the_server_away_the_copy_serves: "shell",
    }
    return [step for step, ability in needs.items() if getattr(agent, ability, None)]
