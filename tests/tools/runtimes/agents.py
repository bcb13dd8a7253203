"""How to fetch each real runtime, point it at the scripted model and run one session of it."""

import json
import secrets
import socket
import uuid

from selfimprove.client.install.files import File
from selfimprove.client.install.settings import JSON5, Settings
from tests.support.installation import wait_until
from tests.tools.runtimes.codex_trust import trust_hooks


class Codex:
    name = program = "codex"
    package = "@openai/codex@0.177.3"
    needs_node = "18 or newer"

    def accepts(self, node):
        return node >= (18,)

    def configure(self, home, work, model_url):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            'model = "scripted"\n'
            'model_provider = "scripted"\n'
            'sandbox_mode = "danger-full-access"  # its own sandbox cannot start in a container\n'
            "check_for_update_on_startup = false\n"
            "mcp_optional_startup_grace_ms = 60000  # a scripted model is quicker than a server\n"
            "analytics.enabled = false\n"
            "feedback.enabled = false\n"
            "features.plugins = false\n"
            "features.apps = false\n"
            "\n[model_providers.scripted]\n"
            'name = "scripted"\n'
            f'base_url = "{model_url}"\n'
            'wire_api = "responses"\n'
        )

    def finish_install(self, trial):
        assert "Not trusted" in trial.complaints().get("codex hooks", ""), trial.complaints()
        trust_hooks(trial.program, trial.machine.env, trial.work)

    def restart(self, trial):
        """Each session is a new process."""

    def session(self, prompt):
        return ["exec", "--skip-git-repo-check", prompt]

    def shell(self, command):
        return {"name": "exec_command", "arguments": {"cmd": command, "login": False}}

    def mcp(self, tool, **arguments):
        return {"namespace": "mcp__selfimprove", "name": tool, "arguments": arguments}


class OpenClaw:
    name = program = "openclaw"
    package = "openclaw@2026.9.6"
    needs_node = "24.16 or a later 24, or 26.1 or newer"
    where = ("--local",)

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

    def finish_install(self, trial):
        self.restart(trial)

    def restart(self, trial):
        """Each session is a new process."""

    def session(self, prompt):
        session = ["--agent", "main", "--session-id", str(uuid.uuid4())]
        return ["agent", *self.where, *session, "--message", prompt]

    def shell(self, command):
        return {"name": "exec", "arguments": {"command": command}}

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


AGENTS = {agent.name: agent for agent in (Codex(), OpenClaw(), OpenClawGateway())}
