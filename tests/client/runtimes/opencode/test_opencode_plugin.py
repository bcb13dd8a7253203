"""The installed plugin under node, with a small host in place of OpenCode."""

import json
import shutil
import subprocess

import pytest

from selfimprove.core import own_text
from tests.support.hook_payloads import LESSON, LOCKED, counts, teach

NODE = shutil.which("node")
pytestmark = pytest.mark.skipif(not NODE, reason="the OpenCode plugin needs node")

HOST = """
import { readFileSync } from "node:fs";
const { source, steps } = JSON.parse(readFileSync(0, "utf8"));
const module = await import(`data:text/javascript,${encodeURIComponent(source)}`);
const client = { session: { get: async () => ({ data: {} }) } };
const hooks = await module.SelfimprovePlugin({ client, directory: "/work/api" });
const results = [];
for (const [name, input, output] of steps) {
  results.push(await hooks[name](input, output).then(() => output, (error) => error.message));
}
console.log(JSON.stringify(results));
"""
CALL = {"tool": "bash", "sessionID": "ses_1", "callID": "c1"}
BEFORE = "tool.execute.before", CALL, {"args": {"command": "python migrate.py"}}
AFTER = "tool.execute.after", CALL, {"output": LOCKED, "metadata": {"exit": 1}}
SYSTEM = "experimental.chat.system.transform", {"sessionID": "ses_1"}, {"system": ["Be brief."]}


def opencode(site, *steps, edit=str):
    """Give each step to the plugin, and collect its output or what it threw."""
    site.run("install", "opencode")
    source = edit((site.home / ".config/opencode/plugins/selfimprove.js").read_text())
    command = [NODE, "--input-type=module", "--eval", HOST]
    given = json.dumps({"source": source, "steps": steps})
    return json.loads(subprocess.check_output(command, input=given, env=site.env, text=True))


def test_the_briefing_and_a_failures_lesson_reach_the_model(site):
    teach(site)
    briefed, _, result = opencode(site, SYSTEM, BEFORE, AFTER)
    assert LESSON in briefed["system"][0]
    assert (result["output"].startswith(LOCKED), LESSON in result["output"]) == (True, True)
    assert counts(site) == [2]


def test_a_guard_throws_and_its_refusal_is_not_captured(site):
    site.api().post("/guards", {"lesson": "Ask first.", "command": "python", "action": "block"})
    part = {"id": "p1", "callID": "c1", "state": {"status": "error", "error": "Stopped"}}
    messages = {"messages": [{"info": {"sessionID": "ses_1"}, "parts": [part]}]}
    _, thrown, _ = opencode(
        site, SYSTEM, BEFORE, ("experimental.chat.messages.transform", {}, messages)
    )
    assert own_text.is_refusal(thrown)
    assert site.api().get("/learnings", type="error")["count"] == 0


def test_a_program_that_has_gone_changes_nothing(site):
    steps = SYSTEM, BEFORE, AFTER
    results = opencode(site, *steps, edit=lambda it: it.replace("/selfimprove", "/gone"))
    assert results == [output for *_, output in steps]
