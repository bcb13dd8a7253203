"""Claude Code."""

import json
import platform
import sys

from tests.tools.runtimes.agents.agent import Agent


class ClaudeCode(Agent):
    name = runtime = "claude-code"
    program = "claude"
    package = "@anthropic-ai/claude-code@2.1.358"
    settings = ".claude.json"
    needs_node = "18 or newer"
    skill_listing = "- selfimprove: "

    @property
    def executable(self):
        """The binary that the package's install script, which is not run, would copy to `.bin`."""
        processor = "x64" if platform.machine() == "x86_64" else "arm64"
        return f"@anthropic-ai/claude-code-{sys.platform}-{processor}/claude"

    def accepts(self, node):
        return node >= (18,)

    def configure(self, home, work, model_url):
        allowed = ["Agent", "Bash", "Edit", "Read", "Write"]
        allowed += ["mcp__selfimprove__record_learning", "mcp__shop"]
        (home / ".claude").mkdir()
        (home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": allowed}}))

    def withdraw_permissions(self, trial):
        path = trial.machine.home / ".claude/settings.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"permissions": {}}))

    def environment(self, model_url):
        return {
            "ANTHROPIC_BASE_URL": model_url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # or a subagent's end starts another turn
            # A scripted model is quicker than an MCP server's start.
            "MCP_CONNECTION_NONBLOCKING": "0",
            "MCP_CONNECT_TIMEOUT_MS": "120000",
            "MCP_TIMEOUT": "120000",
        }

    def session(self, prompt):
        return ["--print", "--permission-mode", "default", prompt]

    def shell(self, command):
        return {"name": "Bash", "arguments": {"command": command}}

    def write(self, path, text):
        return {"name": "Write", "arguments": {"file_path": str(path), "content": text}}

    def add_mcp_server(self, trial, name, program, *args):
        self.change_settings(trial, ("mcpServers", name), {"command": program, "args": [*args]})

    def mcp(self, tool, server="selfimprove", **arguments):
        return {"name": f"mcp__{server}__{tool}", "arguments": arguments}

    def delegate(self, task):
        arguments = {"description": task, "prompt": task, "subagent_type": "general-purpose"}
        return {"name": "Agent", "arguments": arguments}

    def spawn(self, task):
        return [self.delegate(task)]

    def use_skill(self, name, arguments):
        return {"name": "Skill", "arguments": {"skill": name, "args": arguments}}

    def edit(self, path, old, new):
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        return {"name": "Edit", "arguments": arguments}

    def in_background(self, command):
        job = {"name": "Bash", "arguments": {"command": command, "run_in_background": True}}
        return [job, self.shell("sleep 5")]

    def after_compaction(self, trial):
        """Run a session, compact it and go on with it."""
        trial.session("Hello", self.shell("true"))
        trial.model.script()
        with trial.start("compact", "--print", "--continue", "/compact") as process:
            process.wait()
        return trial.session("Go on", options=["--continue"])[-1]

    def deny(self, command):
        return ["--settings", json.dumps({"permissions": {"deny": [f"Bash({command} *)"]}})]
