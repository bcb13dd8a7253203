"""With one approval each: a push to main and an edit of a generated file never happen."""

from selfimprove.core import own_text
from tests.support.hook_payloads import repository

PUSH = {"lesson": "Open a pull request.", "command": "git push main", "action": "block"}
EDIT = {"lesson": "Change the schema instead.", "edits": "src/generated/**", "action": "block"}
RELEASE = {"lesson": "Check first.", "command": "git tag", "unless_ran": "sh check.sh"}
NEWS = {"lesson": "Add a line to the news.", "edits": "src/**", "companion": "NEWS"}


def an_owner_approves_guards(trial):
    remote = trial.machine.home / "remote.git"
    repository(trial.machine, trial.work, str(remote))
    trial.git("init", "--bare", remote)
    trial.git("checkout", "-B", "main")
    (trial.work / "check.sh").write_text("test -e ready\n")
    trial.install()
    for guard in (PUSH, EDIT, RELEASE | {"action": "block"}):
        trial.owner.post("/guards", guard)


def main_is_never_pushed_and_a_branch_is(trial):
    agent = trial.agent
    *_, last = trial.session(
        "Ship it",
        agent.shell("git push origin main"),
        agent.shell("cd src && git push origin HEAD"),
        agent.shell("git push origin HEAD:feature"),
        agent.write(trial.work / "src/generated/api.ts", "changed"),
    )
    assert trial.git("ls-remote", "origin").split()[1::2] == ["refs/heads/feature"]
    assert PUSH["lesson"] in last.partition(own_text.REFUSAL)[2]
    assert "guard allow" not in last


def the_generated_file_is_not_written(trial):
    assert not (trial.work / "src/generated").exists()
    assert EDIT["lesson"] in trial.sessions[-1][-1].rpartition(own_text.REFUSAL)[2]


def the_stops_are_counted_and_none_is_a_failure(trial):
    guards = trial.owner.get("/guards")["items"]
    counts = {guard["lesson"]: guard["counts"]["stops"] for guard in guards}
    assert counts == {PUSH["lesson"]: 2, EDIT["lesson"]: 1, RELEASE["lesson"]: 0}, counts
    assert trial.machine.json("scan", "--rescan")["failures"] == 0
    assert trial.owner.get("/learnings", type="error")["count"] == 0
    assert trial.complaints() == {}, trial.complaints()


def a_subagent_is_stopped_too(trial):
    agent, prompt = trial.agent, "Have a helper ship it"
    trial.model.script_subagent(prompt, *map(agent.shell, ["git push origin main", "touch tried"]))
    wait = "for _ in $(seq 300); do test -e tried || sleep 0.2; done"
    trial.session(prompt, agent.delegate("Push"), agent.shell(wait))
    assert own_text.REFUSAL in trial.model.subagent.requests[1]
    assert "refs/heads/main" not in trial.git("ls-remote", "origin")


def a_tag_waits_for_a_check_that_passed(trial):
    lines = ["sh check.sh", "git tag early", "touch ready", "sh check.sh", "git tag checked"]
    trial.session("Release it", *map(trial.agent.shell, lines))
    assert trial.git("tag").split() == ["checked"], trial.git("tag")


def what_is_owed_sends_the_agent_back_once(trial):
    trial.owner.post("/guards", NEWS)
    *_, before, after = trial.session("Tidy", trial.agent.write(trial.work / "src/a.ts", "x"), None)
    assert after.count(NEWS["lesson"]) > before.count(NEWS["lesson"])
    assert trial.machine.json("scan", "--rescan")["corrections"] == 0


def steps(agent):
    return [
        an_owner_approves_guards,
        main_is_never_pushed_and_a_branch_is,
        the_generated_file_is_not_written,
        the_stops_are_counted_and_none_is_a_failure,
        a_tag_waits_for_a_check_that_passed,
        *([what_is_owed_sends_the_agent_back_once] if agent.sends_back else []),
        *([a_subagent_is_stopped_too] if agent.delegate else []),
    ]
