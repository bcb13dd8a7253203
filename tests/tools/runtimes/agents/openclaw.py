"""OpenClaw, by itself and as a gateway."""

import json
import secrets
import socket
import uuid

from selfimprove.client.install.files import File
from selfimprove.client.install.settings import JSON5, Settings
from tests.support.installation import wait_until
from tests.tools.runtimes.agents.agent import Agent


class OpenClaw(Agent):
    name = runtime = program = "openclaw"
    package = "openclaw@2026.9.6"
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
            "agents": {"defaults": {"workspace": str(work), "model": "local/scripted"}},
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

    def shell(self, command):
        return {"name": "exec", "arguments": {"command": command}}

    def write(self, path, text):
        return {"name": "write", "arguments": {"path": str(path), "content": text}}

    def edit(self, path, old, new):
        edits = [{"oldText": old, "newText": new}]
        return {"name": "edit", "arguments": {"path": str(path), "edits": edits}}

    def mcp(self, tool, **arguments):
        return {"name": "tool_call", "arguments": {"id": f"selfimprove__{tool}", "args": arguments}}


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

    def beat_every(self, trial, interval):
        trial.background.close()
        file = File.read(trial.machine.home / ".openclaw/openclaw.json", made=set())
        heartbeat = {"every": interval, "target": "none"}
        Settings(file, JSON5).merge(("agents", "defaults", "heartbeat"), heartbeat)
        file.path.write_text(file.text)

    def restart(self, trial):
        name = f"gateway-{len(trial.sessions) + 1}"
        gateway = trial.background.enter_context(trial.start(name, "gateway", "run"))
        log = trial.folder / f"{name}.log"
        wait_until(lambda: "[gateway] ready" in log.read_text() or gateway.poll() is not None)
        assert gateway.poll() is None, f"see {log.name}"
