"""Copilot CLI, which needs no account when it is offline and has a model provider."""

import platform
import sys

from tests.tools.runtimes.agents.agent import Agent


class Copilot(Agent):
    name = runtime = program = "copilot"
    package = "@github/copilot@1.0.102"
    settings = ".copilot/mcp-config.json"
    needs_node = "22 or newer"
    hooks = ".copilot/hooks/selfimprove.json"
    skill_listing = "<name>selfimprove</name>"

    @property
    def executable(self):
        processor = "x64" if platform.machine() == "x86_64" else "arm64"
        return f"@github/copilot-{sys.platform}-{processor}/copilot"

    def accepts(self, node):
        return node >= (22,)

    def configure(self, home, work, model_url):
        """Its environment says everything."""

    def environment(self, model_url):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": model_url,
            "COPILOT_MODEL": "scripted",
            "COPILOT_ALLOW_ALL": "true",
        }

    def session(self, prompt):
        return ["--prompt", prompt]

    def shell(self, command):
        return {"name": "bash", "arguments": {"command": command, "description": "A step"}}

    def write(self, path, text):
        return {"name": "create", "arguments": {"path": str(path), "file_text": text}}

    def edit(self, path, old, new):
        return {"name": "edit", "arguments": {"path": str(path), "old_str": old, "new_str": new}}

    def delegate(self, task):
        named = dict.fromkeys(("description", "prompt"), task)
        return {"name": "task", "arguments": {"agent_type": "general-purpose", "name": "a"} | named}

    def spawn(self, task):
        return [self.delegate(task)]

    def deny(self, command):
        return ["--deny-tool", f"shell({command})"]

    def add_mcp_server(self, trial, name, program, *args):
        server = {"type": "local", "tools": ["*"], "command": program, "args": [*args]}
        self.change_settings(trial, ("mcpServers", name), server)

    def mcp(self, tool, server="selfimprove", **arguments):
        return {"name": f"{server}-{tool}", "arguments": arguments}


class CopilotWithPatches(Copilot):
    """With a GPT model it edits through `apply_patch`, which its hooks are told is `Edit`."""

    name = "copilot-patches"

    def environment(self, model_url):
        model = {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}
        return super().environment(model_url) | model

    def write(self, path, text):
        return self._patch(f"Add File: {path}\n+{text}")

    def edit(self, path, old, new):
        return self._patch(f"Update File: {path}\n@@\n-{old}\n+{new}")

    def _patch(self, change):
        return {"name": "apply_patch", "input": f"*** Begin Patch\n*** {change}\n*** End Patch"}
