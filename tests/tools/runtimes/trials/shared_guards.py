"""A mistake that was made in Claude Code is stopped in another runtime, and counts with its own."""

from selfimprove.core import own_text
from tests.tools.runtimes.agents.claude_code import ClaudeCode
from tests.tools.runtimes.trials import learned_guards
from tests.tools.runtimes.trials.learned_guards import RIGHT, WRONG

COMPANION = ClaudeCode()
LOCKED = "echo 'sqlite3.OperationalError: database is locked' >&2; exit 1"


def a_mistake_is_made_and_mended_in_claude_code(trial):
    learned_guards.a_mistake_is_made_and_mended(trial.companion)


def the_other_runtime_is_stopped_and_told_what_worked(trial):
    trial.install()
    before, after, _ = trial.session("Again", trial.agent.shell(WRONG), trial.agent.shell(RIGHT))
    assert learned_guards.runs(trial) == ["--colour", "--color", "--color"]
    assert own_text.REFUSAL not in before
    assert "--color" in after.partition(own_text.REFUSAL)[2].partition("</selfimprove>")[0]


def the_same_failure_in_both_is_one_learning(trial):
    (trial.work / "migrate.sh").write_text(LOCKED)
    for one in (trial.companion, trial):
        one.session("Migrate", one.agent.shell("sh migrate.sh"))
    learnings = trial.owner.get("/learnings", type="error")["items"]
    [locked] = [learning for learning in learnings if "locked" in learning["title"]]
    events = trial.owner.get(f"/learnings/{locked['id']}/events")["items"]
    assert sorted(it["runtime"] for it in events) == sorted(["claude-code", trial.agent.runtime])


def with_the_repos_claude_code_hooks_too_everything_happens_once(trial):
    trial.owner.post("/guards", {"lesson": "Mind the tags.", "command": "git tag"})
    trial.owner.post("/learnings", {"type": "insight", "context": "Style", "lesson": "Use tabs."})
    for runtime in ("claude-code", trial.agent.runtime):
        trial.machine.run("install", runtime, "--repo", trial.work)
    _is_briefed_reminded_and_captured_once(trial, "cold")


def those_hooks_alone_are_enough(trial):
    trial.machine.run("uninstall", trial.agent.runtime)
    trial.machine.run("uninstall", trial.agent.runtime, "--repo", trial.work)
    _is_briefed_reminded_and_captured_once(trial, "asleep")


def a_hook_whose_program_has_gone_blocks_no_call(trial):
    trial.install()
    for file in (
        trial.work / ".claude/settings.local.json",
        trial.machine.home / trial.agent.hooks,
    ):
        file.write_text(file.read_text().replace("bin/selfimprove", "gone/selfimprove"))
    trial.session("Go", trial.agent.shell("touch ran"))
    assert (trial.work / "ran").exists()


def _is_briefed_reminded_and_captured_once(trial, word):
    lines = [f"git tag {word}", f"git tag {word}", f"echo 'fatal: the cache is {word}'; exit 3"]
    first, stopped, *_, last = trial.session("Go", *map(trial.agent.shell, lines))
    assert first.count("Use tabs.") == 1
    assert stopped.count(own_text.REFUSAL) == last.count(own_text.REFUSAL) == 1
    learnings = trial.owner.get("/learnings", type="error")["items"]
    assert [it["count"] for it in learnings if f"cache is {word}" in it["title"]] == [1], learnings


def steps(agent):
    if agent.runtime == COMPANION.runtime:
        return []
    borrowing = [
        with_the_repos_claude_code_hooks_too_everything_happens_once,
        those_hooks_alone_are_enough,
        a_hook_whose_program_has_gone_blocks_no_call,
    ]
    return [
        a_mistake_is_made_and_mended_in_claude_code,
        the_other_runtime_is_stopped_and_told_what_worked,
        the_same_failure_in_both_is_one_learning,
        *(borrowing if agent.runtime == "copilot" else []),
    ]
