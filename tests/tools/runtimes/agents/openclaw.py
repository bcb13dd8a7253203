"""OpenClaw, by itself and as a gateway."""

import json
import re
import secrets
import socket
import uuid

from tests.support.installation import wait_until
from tests.tools.runtimes.agents.agent import WAIT_FOR_SUBAGENT, Agent

_STILL = {"heartbeat": {"every": "0m"}}  # or a heartbeat takes the calls scripted for a session


class OpenClaw(Agent):
    name = runtime = program = "openclaw"
    package = "openclaw@2026.9.6"
    settings = ".openclaw/openclaw.json"
    needs_node = "24.16 or a later 24, or 26.1 or newer"
    where = ("--local",)
    sends_back = False

    def accepts(self, node):
        return (24, 16) <= node < (25,) or node >= (26, 1)

    def configure(self, home, work, model_url):
        provider = {
            "baseUrl": model_url,
            "apiKey": "unused",
            "api": "openai-completions",
            "models": [{"id": "scripted", "name": "scripted", "contextWindow": 200_000}],
        }
        config = {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "models": {"catalogRefresh": {"enabled": False}, "providers": {"local": provider}},
            "agents": {"defaults": {"workspace": str(work), "model": "local/scripted"} | _STILL},
        } | self.own_settings()
        (home / ".openclaw").mkdir()
        (home / ".openclaw/openclaw.json").write_text(
            f"// A comment makes it JSON5.\n{json.dumps(config, indent=2)}\n"
        )

    def own_settings(self):
        return {}

    def session(self, prompt):
        session = ["--agent", "main", "--session-id", str(uuid.uuid4())]
        return ["agent", *self.where, *session, "--message", prompt]

    def call(self, tool, **arguments):
        return {"name": tool, "arguments": arguments}

    def shell(self, command):
        return self.call("exec", command=command, yieldMs=60_000)

    def shell_in(self, folder, command):
        return self.call("exec", command=command, workdir=str(folder))

    def in_background(self, command):
        def poll(request):  # which returns as soon as there is output
            job = re.findall(r'(?:\(session |sessionId\\":\\")([\w-]+)', request)[-1]
            return self.call("process", action="poll", sessionId=job, timeout=30_000)

        return [self.call("exec", command=command, background=True), poll, poll]

    def write(self, path, text):
        return self.call("write", path=str(path), content=text)

    def edit(self, path, old, new):
        return self.call("edit", path=str(path), edits=[{"oldText": old, "newText": new}])

    def add_mcp_server(self, trial, name, program, *args):
        self.change_settings(trial, ("mcp", "servers", name), {"command": program, "args": [*args]})

    def mcp(self, tool, server="selfimprove", **arguments):
        return {"name": "tool_call", "arguments": {"id": f"{server}__{tool}", "args": arguments}}


class OpenClawCodeMode(OpenClaw):
    """As it works with most large models: they call tools from JavaScript."""

    name = "openclaw-code-mode"

    def own_settings(self):
        return {"tools": {"codeMode": True}}

    def call(self, tool, **arguments):
        code = f"return await {tool}({json.dumps(arguments)});"
        return {"name": "exec", "arguments": {"title": "A step", "code": code}}

    def mcp(self, tool, server="selfimprove", **arguments):
        name = re.sub(r"_(\w)", lambda found: found[1].upper(), tool)
        return self.call(f"MCP.{server}.{name}", **arguments)


class OpenClawGateway(OpenClaw):
    """As most people run it: one long-lived process, with the plugin inside."""

    name = "openclaw-gateway"
    where = ()

    def own_settings(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        auth = {"mode": "token", "token": secrets.token_hex()}
        return {
            "gateway": {"mode": "local", "bind": "loopback", "port": port, "auth": auth},
            "discovery": {"mdns": {"mode": "off"}},
        }

    def delegate(self, task):
        arguments = {"task": task, "expectsCompletionMessage": False}
        return self.call("tool_call", id="sessions_spawn", args=arguments)

    def spawn(self, task):
        return [self.delegate(task), self.shell(WAIT_FOR_SUBAGENT)]

    def after_compaction(self, trial):
        """Run a session, compact it and go on with it."""
        session = ["agent", "--agent", "main", "--message"]
        trial.session("Hello", self.shell("echo forgettable"), start=session)
        trial.session("Talk " + "at length " * 100, start=session)
        with trial.start("compact", "sessions", "compact", "agent:main:main") as process:
            assert process.wait() == 0, "see compact.log"
        [request] = trial.session("Go on", start=session)
        assert "echo forgettable" not in request, "it did not compact"
        return request

    def beat_every(self, trial, interval):
        heartbeat = {"every": interval, "target": "none"}
        self.change_settings(trial, ("agents", "defaults", "heartbeat"), heartbeat)

    def restart(self, trial):
        name = f"gateway-{len(trial.sessions) + 1}"
        gateway = trial.background.enter_context(trial.start(name, "gateway", "run"))
        log = trial.folder / f"{name}.log"
        wait_until(lambda: "[gateway] ready" in log.read_text() or gateway.poll() is not None)
        assert gateway.poll() is None, f"see {log.name}"
