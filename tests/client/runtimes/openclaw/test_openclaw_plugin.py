"""The installed plugin under node, with a small host in place of OpenClaw's gateway."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, LOCKED, counts, teach, wait_for_background_scans
from tests.support.installation import wait_until
from tests.support.settings_files import read
from tests.support.transcripts import OpenClawSession

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="the OpenClaw plugin needs node")

HOST = """
import { readFileSync } from "node:fs";
const { url, pluginConfig, steps } = JSON.parse(readFileSync(0, "utf8"));
const handlers = {};
const api = { pluginConfig, config: { commands: { ownerAllowFrom: ["telegram:1"] } }, on() {} };
(await import(url)).default.register({ ...api, on: (name, handler) => (handlers[name] = handler) });
// As in OpenClaw, the middleware comes from a second copy of the module.
(await import(`${url}?again`)).default.register({
  ...api,
  registerAgentToolResultMiddleware: (handler) => (handlers.middleware = handler),
});
const replies = [];
for (const [name, event, context] of steps) replies.push(await handlers[name](event, context));
console.log(JSON.stringify(replies));
"""


def gateway(site, *steps, env=None, **launch):
    """Give each step to the plugin, and collect its replies."""
    site.run("install", "openclaw")
    plugins = read(site.home / ".openclaw/openclaw.json")["plugins"]
    given = {
        "url": Path(*plugins["load"]["paths"], "index.js").as_uri(),
        "pluginConfig": plugins["entries"]["selfimprove"]["config"] | launch,
        "steps": steps,
    }
    done = subprocess.run(
        [NODE, "--input-type=module", "--eval", HOST],
        input=json.dumps(given),
        env=site.env | (env or {}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def step(name, event, **context):
    return name, event, {"agentId": "main", "sessionId": "s1", "workspaceDir": "/ws"} | context


def prompt(text, trigger="user", **context):
    return step("before_prompt_build", {"prompt": text, "messages": []}, trigger=trigger, **context)


def call(name, call_id="c1", output=LOCKED, exit_code=1, tool="exec", command="python migrate.py"):
    """OpenClaw does not flag a command that exits with an error."""
    details = {"status": "completed", "exitCode": exit_code, "aggregated": output}
    result = {"content": [{"type": "text", "text": output}], "details": details}
    arguments = {"args" if name == "middleware" else "params": {"command": command}}
    return step(name, {"toolName": tool, "toolCallId": call_id, "result": result} | arguments)


def routes(server):
    asking = ("/briefing", "/recall", "/failures", "/heartbeat")
    return [route for route, _ in server.requests if route in asking]


def test_a_failure_gets_its_lesson_beside_the_output_and_is_sent_once(site):
    teach(site)
    with bad_servers.tap(site) as tap:
        beside, _ = gateway(site, call("middleware"), call("after_tool_call"), env=tap.env)
    output, added = beside["result"]["content"]
    assert (output["text"], LESSON in added["text"]) == (LOCKED, True)
    assert beside["result"]["details"]["exitCode"] == 1
    assert (routes(tap), counts(site)) == (["/failures"], [2])


def test_a_success_and_a_search_that_finds_nothing_send_nothing(site):
    steps = [
        call("middleware", "c1", "done", 0),
        call("middleware", "c2", "", 1, command="grep TODO notes.md"),
    ]
    with bad_servers.tap(site) as tap:
        assert gateway(site, *steps, env=tap.env) == [None, None]
    assert routes(tap) == []


def test_a_lesson_that_missed_its_call_comes_with_the_next_prompt(site):
    teach(site)
    *_, first, second = gateway(site, call("after_tool_call"), prompt("go on"), prompt("go on"))
    assert LESSON in first["prependContext"]
    assert "prependContext" not in second


@pytest.mark.parametrize(
    ("tool", "arguments"), [("exec", {"code": "a(); b()"}), ("wait", {"runId": "r1"})]
)
def test_in_code_mode_the_lesson_comes_with_the_scripts_result(site, tool, arguments):
    teach(site)
    result = {"content": [{"type": "text", "text": "{}"}], "details": {"status": "failed"}}
    script = {"toolName": tool, "toolCallId": "outer", "result": result}
    _, beside, _ = gateway(
        site,
        call("after_tool_call"),
        step("middleware", script | {"args": arguments}),
        step("after_tool_call", script | {"params": arguments}),
    )
    assert LESSON in beside["result"]["content"][-1]["text"]
    assert counts(site) == [2]


def test_the_briefing_is_fetched_once_and_given_on_every_turn(site):
    teach(site)
    steps = [prompt("hello"), prompt("poll", "heartbeat"), prompt("save your notes", "memory")]
    with bad_servers.tap(site) as tap:
        replies = gateway(site, *steps, env=tap.env)
    assert [LESSON in reply["appendSystemContext"] for reply in replies] == [True] * 3
    assert routes(tap) == ["/briefing", "/recall", "/heartbeat"]


def test_after_compaction_the_briefing_is_fetched_again(site):
    teach(site)
    steps = [prompt("hello"), step("after_compaction", {}), prompt("go on")]
    with bad_servers.tap(site) as tap:
        *_, reply = gateway(site, *steps, env=tap.env)
    assert reply["appendSystemContext"].count(LESSON) == 1
    assert routes(tap).count("/briefing") == 2


def test_a_subagent_gets_the_lessons_and_no_private_memory(site):
    teach(site)
    site.api("agent").post("/memory", {"text": "Ada is moving house.", "category": "bond"})
    child = {"sessionId": "s2", "sessionKey": "agent:main:subagent:7"}
    replies = gateway(site, prompt("hello"), prompt("[Subagent Context] Look", **child))
    told = [(LESSON in str(reply), "moving house" in str(reply)) for reply in replies]
    assert told == [(True, True), (True, False)]


@pytest.mark.slow
def test_a_guard_blocks_a_call_and_sends_the_agent_back(site):
    site.api().post("/guards", {"lesson": "Test.", "command": "git push", "unless_ran": "make"})
    site.api().post("/guards", {"lesson": "Lint.", "when": "turn-end", "unless_ran": "lint"})
    site.run("guard", "test", "true")
    write = {"toolName": "write", "toolCallId": "c4", "params": {"path": "a.py", "content": "x"}}
    *_, passed, _, refused, owed, next_turn = gateway(
        site,
        call("before_tool_call", "c1", command="make"),
        call("middleware", "c1", "done", 0, command="make"),
        call("before_tool_call", "c2", command="git push"),
        step("before_tool_call", write),
        call("before_tool_call", "c3", command="git push"),
        step("before_agent_finalize", {}),
        prompt("go on"),
    )
    assert (passed, refused["block"], "Test." in refused["blockReason"]) == (None, True, True)
    assert (owed["action"], "Lint." in owed["reason"]) == ("revise", True)
    assert "Lint." in next_turn["prependContext"]


@pytest.mark.slow
def test_a_heartbeat_gets_its_task_once_and_its_learnings_while_a_reflection_is_due(site):
    earlier = {"tag": "api", "miss": "A miss.", "fix": "A fix.", "at": "2026-01-01T00:00:00Z"}
    site.api("agent").post("/reflections", earlier)
    job = site.api().post("/crons", {"purpose": "Rotate the key", "at": "now", "action": "task"})
    wait_until(lambda: site.api().get(f"/crons/{job['id']}")["runs"])
    replies = gateway(site, *[prompt("poll", "heartbeat")] * 2)
    assert ["Rotate the key" in str(reply) for reply in replies] == [True, False]
    assert ["A fix." in reply["prependContext"] for reply in replies] == [True, True]
    site.run("self-reflection", "reset")
    assert gateway(site, prompt("poll", "heartbeat")) == [{}]


def test_the_end_of_a_turn_scans_the_agents_transcripts(site):
    session = OpenClawSession("s1").bash("python migrate.py", LOCKED, 1)
    session.write(site.home / ".openclaw/agents/main/sessions/s1.jsonl")
    assert gateway(site, step("agent_end", {"success": True})) == [None]
    wait_for_background_scans(site)
    assert counts(site) == [1]


@pytest.mark.parametrize(
    "launch",
    [
        {"command": "/nowhere/selfimprove"},
        {"command": "sh", "args": ["-c", "echo Traceback; exit 1"]},
        {"command": None},
    ],
    ids=["gone", "crashing", "unset"],
)
def test_a_hook_that_cannot_run_leaves_the_agent_undisturbed(machine, launch):
    steps = [prompt("hello"), call("middleware", output="x" * 200_000), step("agent_end", {})]
    assert gateway(machine, *steps, **launch) == [{}, None, None]


def test_events_of_an_unknown_shape_throw_nothing(machine):
    names = ["middleware", "after_tool_call", "before_prompt_build", "agent_end"]
    assert gateway(machine, *([name, None, None] for name in names)) == [None] * 4


@pytest.mark.slow
def test_private_memory_tasks_and_remembering_are_for_the_owners_direct_turns(site):
    rule, api = "From now on, always deploy through staging.", site.api()
    site.api("agent").post("/memory", {"text": "Ada is moving house.", "category": "bond"})
    job = api.post("/crons", {"purpose": "Rotate the key", "at": "now", "action": "task"})
    wait_until(lambda: api.get(f"/crons/{job['id']}")["runs"])
    direct = {"sessionKey": "agent:main:main", "channel": "telegram"}
    group = direct | {"sessionKey": "agent:main:telegram:group:-7", "sessionId": "s2"}
    owners, *others, tool = gateway(
        site,
        prompt("hello", "memory", **direct, senderId="1"),
        prompt(rule, **group, senderId="2"),
        prompt("hello", **group, senderId="1"),
        prompt(rule, **direct, senderId="2"),
        prompt(rule, **direct, inputProvenance={"kind": "inter_session"}),
        step("before_tool_call", {"toolName": "selfimprove__search_memory"}),
    )
    assert "moving house" in str(owners)
    assert (others, tool["block"]) == ([{}] * 4, True)
    assert len(api.get("/memory")["items"]) == 1
    assert "Rotate the key" in str(gateway(site, prompt("hello", **direct, senderId="1")))
