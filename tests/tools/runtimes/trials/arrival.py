"""A lesson reaches the model wherever its runtime has an event for that, and the proof is true."""

import sys

from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, LOCKED, repository, wait_for_background_scans
from tests.support.installation import wait_until
from tests.tools.runtimes import failing_server

COMMAND, SEED = "sh migrate.sh", "cd api && sh seed.sh"
SEED_LESSON, EDIT_LESSON = "Start the queue before seeding.", "Copy the old text from the file."
MCP_LESSON = "The table is called carts."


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


def a_call_that_names_its_folder_gets_that_repos_lesson(trial):
    before, after = trial.session("Seed it", trial.agent.shell_in(trial.work / "api", "sh seed.sh"))
    assert (SEED_LESSON in before, SEED_LESSON in after) == (False, True)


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


def a_failed_mcp_tool_gets_its_lesson(trial):
    agent = trial.agent
    agent.add_mcp_server(trial, failing_server.NAME, sys.executable, failing_server.__file__)
    agent.restart(trial)
    call = agent.mcp(failing_server.TOOL, server=failing_server.NAME)
    trial.session("Ask it", call)
    _teach(trial, "no such table", MCP_LESSON)
    before, after = trial.session("Ask it", call)
    assert after.count(MCP_LESSON) == before.count(MCP_LESSON) + 1
    assert _find(trial, "no such table")["count"] == 2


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
    calls = agent.in_background("sleep 2; echo 'fatal: the cache is cold' >&2; sleep 1; exit 3")
    trial.machine.env = {name: it for name, it in env.items() if "BACKGROUND" not in name}
    trial.session("Warm it", *calls)
    trial.machine.env = env
    assert _find(trial, "cache is cold")["count"] == 1


def a_job_that_ends_with_its_session_is_no_failure(trial):
    known = len(_errors(trial))
    trial.session("Serve it", trial.agent.leave_running("sleep 60"))
    trial.machine.run("scan")
    assert len(_errors(trial)) == known


def an_interrupted_turn_is_captured(trial):
    agent = trial.agent
    failing = agent.shell("echo 'fatal: the lamp is out' >&2; exit 3")
    trial.model.script(failing, agent.shell("touch waiting; sleep 20"))
    with trial.start("interrupted", *agent.session("Light it")) as process:
        wait_until((trial.work / "waiting").exists)
        agent.interrupt(process)
        process.wait()
    wait_for_background_scans(trial.machine)
    assert len(trial.model.requests) == 2, "the turn went on"
    assert _find(trial, "lamp is out")["count"] == 1


def a_fork_counts_only_its_own_failures(trial):
    failing = trial.agent.shell("echo 'fatal: the gate is shut' >&2; exit 3")
    trial.session("Open it", failing)
    first, _ = trial.session("Once more", failing, start=trial.agent.fork(trial))
    assert "gate is shut" in first, "it is no fork"
    assert trial.machine.json("scan", "--rescan")["new"] == 0
    assert _find(trial, "gate is shut")["count"] == 2


def a_call_that_the_persons_own_rule_denies_is_no_failure(trial):
    known = len(_errors(trial))
    trial.session("Merge", trial.agent.shell("git merge x"), options=trial.agent.deny("git merge"))
    assert len(_errors(trial)) == known


def every_record_of_these_sessions_is_understood(trial):
    scan = trial.machine.run("scan", "--rescan")
    assert "not understood" not in scan.stderr, scan.stderr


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
        a_call_that_names_its_folder_gets_that_repos_lesson: "shell_in",
        a_failure_behind_a_pipe_gets_its_lesson: "shell",
        a_failed_edit_gets_its_lesson: "edit",
        a_failed_mcp_tool_gets_its_lesson: "add_mcp_server",
        a_subagent_is_briefed_and_its_failure_is_captured: "spawn",
        the_briefing_comes_again_after_compaction: "after_compaction",
        a_background_command_that_fails_is_captured: "in_background",
        a_job_that_ends_with_its_session_is_no_failure: "leave_running",
        an_interrupted_turn_is_captured: "interrupt",
        a_fork_counts_only_its_own_failures: "fork",
        a_call_that_the_persons_own_rule_denies_is_no_failure: "deny",
        every_record_of_these_sessions_is_understood: "shell",
        with_the_server_away_the_copy_serves: "shell",
    }
    return [step for step, ability in needs.items() if getattr(agent, ability, None)]
