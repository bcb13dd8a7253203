"""OpenCode."""

import json
import platform
import socket
import sys
import time
from urllib.request import Request, urlopen

from tests.support.installation import wait_until
from tests.tools.runtimes.agents.agent import Agent


class OpenCode(Agent):
    name = runtime = program = "opencode"
    package = "opencode-ai@1.19.5"
    settings = ".config/opencode/opencode.jsonc"
    needs_node = "18 or newer"
    sends_back = False  # `opencode run` exits as soon as the turn is over
    skill_listing = "<name>selfimprove</name>"

    @property
    def executable(self):
        """The binary that the package's install script, which is not run, would link to."""
        processor = "x64" if platform.machine() == "x86_64" else "arm64"
        return f"opencode-{sys.platform}-{processor}/bin/opencode"

    def accepts(self, node):
        return node >= (18,)

    def configure(self, home, work, model_url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": model_url, "apiKey": "unused"},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
        }
        config = {"provider": {"local": provider}, "model": "local/scripted", "share": "disabled"}
        (folder := home / ".config/opencode").mkdir(parents=True)
        (folder / "opencode.jsonc").write_text(f"// It allows comments.\n{json.dumps(config)}")

    def environment(self, model_url):
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted} | {
            "npm_config_offline": "true"
        }

    def session(self, prompt):
        return ["run", prompt]

    def shell(self, command):
        return {"name": "bash", "arguments": {"command": command, "description": "A step"}}

    def write(self, path, text):
        return {"name": "write", "arguments": {"filePath": str(path), "content": text}}

    def edit(self, path, old, new):
        arguments = {"filePath": str(path), "oldString": old, "newString": new}
        return {"name": "edit", "arguments": arguments}

    def delegate(self, task):
        arguments = {"subagent_type": "general", "description": task, "prompt": task}
        return {"name": "task", "arguments": arguments}

    def spawn(self, task):
        return [self.delegate(task)]

    def add_mcp_server(self, trial, name, program, *args):
        self.change_settings(trial, ("mcp", name), {"type": "local", "command": [program, *args]})

    def mcp(self, tool, server="selfimprove", **arguments):
        return {"name": f"{server}_{tool}", "arguments": arguments}


class OpenCodeServer(OpenCode):
    """As its terminal runs it: a server that outlives the turn, with the plugin inside."""

    name = "opencode-server"
    sends_back = True

    def restart(self, trial):
        name = f"server-{len(trial.sessions) + 1}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        server = trial.background.enter_context(trial.start(name, "serve", "--port", port))
        log = trial.folder / f"{name}.log"
        wait_until(lambda: "listening" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, f"see {log.name}"
        self.where = ["--attach", f"http://127.0.0.1:{port}", "--dir", str(trial.work)]

    def session(self, prompt):
        return ["run", *self.where, prompt]

    def after_compaction(self, trial):
        """Run a session, have the server compact it, and go on with it."""
        trial.session("Hello", self.shell("echo forgettable"))
        sessions = f"{self.where[1]}/session"
        with urlopen(sessions) as answer:
            latest = max(json.load(answer), key=lambda it: it["time"]["created"])["id"]
        model = json.dumps({"providerID": "local", "modelID": "scripted"}).encode()
        headers = {"Content-Type": "application/json"}
        urlopen(Request(f"{sessions}/{latest}/summarize", model, headers)).close()
        [request] = trial.session("Go on", options=["--session", latest])
        assert "echo forgettable" not in request, "it did not compact"
        return request

    def finish_session(self, trial):
        """Wait for what the plugin does once the session is idle, which no client is told of."""
        wait_until(lambda: not trial.model.calls)
        time.sleep(3)
