"""From `selfimprove install` to a lesson that reaches the model."""

from selfimprove.core import limits
from tests.support.installation import wait_until

COMMAND, ERROR = "sh migrate.sh", "sqlite3.OperationalError: database is locked"
LESSON = "Stop the dev server before migrating: it holds the write lock."
TASK, TASK_LESSON = "Rotate the signing certificate", "Keep the old certificate for a week."
SUCCESS = "A staged rollout worked."
CHORE, FIX = "Empty the staging bucket", "Check the status code first."


def install_sets_it_up_and_doctor_agrees(trial):
    (trial.work / "migrate.sh").write_text(f"echo '{ERROR}' >&2\nexit 1\n")
    trial.install()
    assert trial.complaints() == {}, trial.complaints()


def a_command_fails_in_a_session_that_lists_the_skill(trial):
    first, second = trial.session("Add a column", trial.agent.shell(COMMAND))
    assert trial.agent.skill_listing in first
    assert ERROR not in first
    assert ERROR in second


def the_failure_is_captured_once_with_no_scan_by_hand(trial):
    seen = [(it["runtime"], it["command"], it["exit_code"]) for it in trial.failures()]
    assert seen == [(trial.agent.runtime, COMMAND, 1)], seen


def a_full_scan_finds_it_and_adds_nothing(trial):
    report = trial.machine.json("scan", "--rescan")
    assert (report["failures"], report["corrections"], report["new"]) == (1, 0, 0), report
    assert len(trial.failures()) == 1


def an_owner_approves_lessons(trial):
    [learning] = trial.owner.get("/learnings")["items"]
    taught = trial.owner.request("PUT", f"/learnings/{learning['id']}/lesson", {"text": LESSON})
    assert taught["lesson"]["trust"] == "approved"
    # The others crowd this one out of the briefing, so only a prompt can bring it up.
    others = [(f"Note {number}", f"Filler {number}.") for number in range(limits.BRIEFING_LESSONS)]
    for context, lesson in [(TASK, TASK_LESSON), *others]:
        insight = {"type": "insight", "severity": "low", "context": context, "lesson": lesson}
        trial.owner.post("/learnings", insight)


def a_later_session_begins_with_the_lesson(trial):
    agent = trial.agent
    first, *_ = trial.session(
        "Add a column",
        agent.shell(COMMAND),
        agent.mcp("recall", query="database is locked"),
    )
    assert LESSON in first
    assert TASK_LESSON not in first


def the_lesson_comes_again_when_the_command_fails(trial):
    before, after, *_ = trial.sessions[-1]
    assert after.count(LESSON) == before.count(LESSON) + 1


def the_recall_tool_gives_the_lesson(trial):
    *_, before, after = trial.sessions[-1]
    assert after.count(LESSON) > before.count(LESSON)


def the_repeat_counts_once_and_without_our_own_text(trial):
    assert trial.machine.json("scan", "--rescan")["new"] == 0
    failures = trial.failures()
    assert [it["output"].strip() for it in failures] == [ERROR, ERROR], failures
    assert trial.complaints() == {}, trial.complaints()


def a_prompt_brings_the_lesson_that_matches_it(trial):
    report = trial.agent.mcp("record_learning", type="success", context=SUCCESS)
    first, _ = trial.session(TASK, report)
    assert TASK_LESSON in first


def the_agent_records_a_learning(trial):
    recorded = trial.owner.get("/learnings", type="success")["items"]
    assert [learning["context"] for learning in recorded] == [SUCCESS], recorded


def a_task_comes_with_one_prompt(trial):
    trial.set_task(CHORE)
    handed = [CHORE in trial.session("Good morning")[0] for _ in range(2)]
    assert handed == [True, False], handed


def a_heartbeat_brings_a_task_and_the_recent_learnings(trial):
    earlier = {"tag": "api", "miss": "A miss.", "fix": FIX, "at": "2020-01-01T00:00:00Z"}
    trial.owner.post("/reflections", earlier)
    trial.set_task(CHORE)
    trial.agent.beat_every(trial, "1m")
    trial.model.script()
    trial.agent.restart(trial)
    first, *_ = wait_until(lambda: trial.model.requests)
    trial.agent.beat_every(trial, "0m")
    assert [it for it in (CHORE, FIX, "self-reflection reset") if it not in first] == []


def after_uninstall_it_runs_without_us(trial):
    trial.background.close()
    trial.machine.run("uninstall", trial.agent.runtime)
    trial.agent.restart(trial)
    errors = trial.owner.get("/learnings", type="error")
    *_, last = trial.session(TASK, trial.agent.shell(COMMAND))
    assert [it for it in (LESSON, TASK_LESSON, trial.agent.skill_listing) if it in last] == []
    assert trial.owner.get("/learnings", type="error") == errors


def steps(agent):
    """Only a gateway has heartbeats."""
    beat = a_heartbeat_brings_a_task_and_the_recent_learnings
    return [step for step in _STEPS if step is not beat or hasattr(agent, "beat_every")]


_STEPS = [
    install_sets_it_up_and_doctor_agrees,
    a_command_fails_in_a_session_that_lists_the_skill,
    the_failure_is_captured_once_with_no_scan_by_hand,
    a_full_scan_finds_it_and_adds_nothing,
    an_owner_approves_lessons,
    a_later_session_begins_with_the_lesson,
    the_lesson_comes_again_when_the_command_fails,
    the_recall_tool_gives_the_lesson,
    the_repeat_counts_once_and_without_our_own_text,
    a_prompt_brings_the_lesson_that_matches_it,
    the_agent_records_a_learning,
    a_task_comes_with_one_prompt,
    a_heartbeat_brings_a_task_and_the_recent_learnings,
    after_uninstall_it_runs_without_us,
]
