"""Codex."""

import json
import re
import signal
import subprocess
from itertools import count

from tests.tools.runtimes.agents.agent import WAIT_FOR_SUBAGENT, Agent


class Codex(Agent):
    name = runtime = program = "codex"
    package = "@openai/codex@0.177.3"
    needs_node = "18 or newer"
    model = "gpt-5.5"  # only a name, by which Codex picks the tools that it offers

    def accepts(self, node):
        return node >= (18,)

    def configure(self, home, work, model_url):
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            f'model = "{self.model}"\n'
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

    def session(self, prompt):
        return ["exec", "--skip-git-repo-check", prompt]

    def call(self, tool, arguments):
        return {"name": tool, "arguments": arguments}

    def shell(self, command, milliseconds=30_000):
        arguments = {"cmd": command, "login": False, "yield_time_ms": milliseconds}
        return self.call("exec_command", arguments)

    def in_background(self, command):
        def poll(request):
            job = int(re.findall(r"(?:session ID |sessions>running )(\d+)", request)[-1])
            return self.call("write_stdin", {"session_id": job, "yield_time_ms": 30_000})

        return [self.leave_running(command), poll]

    def leave_running(self, command):
        return self.shell(command, milliseconds=250)

    def write(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
        return {"name": "apply_patch", "input": patch}

    def mcp(self, tool, **arguments):
        return {"namespace": "mcp__selfimprove", "name": tool, "arguments": arguments}

    def delegate(self, task):
        arguments = {"message": task}
        return {"namespace": "multi_agent_v1", "name": "spawn_agent", "arguments": arguments}

    def spawn(self, task):
        """The calls that start a subagent, which runs beside its parent, and wait for it."""
        return [self.delegate(task), self.shell(WAIT_FOR_SUBAGENT)]

    def interrupt(self, process):
        """Press Ctrl-C."""
        process.send_signal(signal.SIGINT)

    def fork(self, trial):
        """The command line that goes on from a copy of the latest session."""
        latest = max((trial.machine.home / ".codex/sessions").rglob("rollout-*.jsonl"))
        return ["exec", "fork", "--skip-git-repo-check", latest.stem[-36:]]

    def after_compaction(self, trial):
        """Run a session whose context is full after one call."""
        trial.model.script(self.shell("true"))
        options = ["-c", "model_auto_compact_token_limit=1"]
        with trial.start("compact", *self.session("Hello"), *options) as process:
            process.wait()
        assert '"true' not in trial.model.requests[-1].replace("\\", ""), "it did not compact"
        return trial.model.requests[-1]


class CodexCodeMode(Codex):
    """As most of its models work: they call tools from JavaScript."""

    name = "codex-code-mode"
    model = "gpt-6.1-sol"
    delegate = spawn = None

    def call(self, tool, arguments):
        return {"name": "exec", "input": f"text(await tools.{tool}({json.dumps(arguments)}));"}

    def write(self, path, text):
        return self.call("apply_patch", super().write(path, text)["input"])

    def mcp(self, tool, **arguments):
        return self.call(f"mcp__selfimprove__{tool}", arguments)


def trust_hooks(program, env, work):
    """Trust the hooks through Codex's app server, as a person does in `/hooks`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "app-server"], env=env, cwd=work, text=True, **pipes) as codex:
        numbers = count()

        def ask(method, **params):
            number = next(numbers)
            print(json.dumps({"id": number, "method": method, "params": params}), file=codex.stdin)
            codex.stdin.flush()
            return next(it for it in map(json.loads, codex.stdout) if it.get("id") == number)

        ask("initialize", clientInfo={"name": "trial", "version": "1"})
        [found] = ask("hooks/list", cwds=[str(work)])["result"]["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
        edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
        answer = ask("config/batchWrite", edits=[edit])
        assert "result" in answer, answer
