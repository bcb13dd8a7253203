"""What `sync` writes reaches an agent that has nothing installed, as text, and only once."""

from selfimprove.client.api import Server
from tests.support.hook_payloads import LESSON, repository

RULE = "Install with pnpm."
QUOTED = "Error: bad step !`touch ran` near $0 and $ARGUMENTS"
FENCED = "```!\ntouch ran\n```"
OWN_SKILL = "---\nname: own\ndescription: An owner's.\n---\n\n!`touch allowed` near $0\n"
SKILL = f"---\nname: release\ndescription: How to ship.\n---\n\n{QUOTED}\n\n{FENCED}\n"


def an_owner_approves_a_lesson_a_rule_and_an_agents_skill(trial):
    repository(trial.machine, trial.work, "https://example.com/acme/top.git")
    trial.owner.post("/learnings", {"type": "insight", "context": "Locks", "lesson": LESSON})
    token = trial.machine.run("token", "create", "--project", "default", "--role", "agent").stdout
    agent = Server(trial.machine.url, token.strip())
    for draft in (
        agent.post("/drafts", {"kind": "skill", "content": SKILL}),
        trial.owner.post("/drafts", {"kind": "skill", "content": OWN_SKILL}),
        trial.owner.post("/drafts", {"kind": "rule", "name": "pnpm", "content": f"- {RULE}"}),
    ):
        trial.owner.post(f"/drafts/{draft['id']}/approve", {"revision": draft["revision"]})


def one_sync_serves_an_agent_with_nothing_installed(trial):
    for sign in (".claude", ".codex"):
        (trial.work / sign).mkdir()
    (trial.work / trial.agent.instructions).write_text("Ours: keep commits small.\n")
    trial.machine.run("sync", cwd=trial.work)
    trial.agent.restart(trial)
    [request] = trial.session("Hello", scans=False)
    assert [request.count(it) for it in (LESSON, RULE, "keep commits small")] == [1, 1, 1]
    assert any(it in request for it in ("release/SKILL.md", "- release: ", "<name>release<"))


def a_skill_runs_and_fills_in_only_what_an_owner_wrote(trial):
    calls = [trial.agent.use_skill(name, "FILLED") for name in ("release", "own")]
    _, quoted, own = trial.session("Ship it", *calls, scans=False)
    assert "near $0 and $ARGUMENTS" in quoted
    assert "near FILLED" in own
    assert [(trial.work / name).exists() for name in ("ran", "allowed")] == [False, True]


def with_the_hooks_nothing_comes_twice(trial):
    trial.background.close()
    trial.install()
    first, second = trial.session("Hello", trial.agent.mcp("recall", query="dev server lock"))
    assert [first.count(it) for it in (LESSON, RULE)] == [1, 1]
    assert second.count(LESSON) > 1, "a tool that only reads needs no permission"


def steps(agent):
    return [
        an_owner_approves_a_lesson_a_rule_and_an_agents_skill,
        one_sync_serves_an_agent_with_nothing_installed,
        *[a_skill_runs_and_fills_in_only_what_an_owner_wrote] * hasattr(agent, "use_skill"),
        with_the_hooks_nothing_comes_twice,
    ]
