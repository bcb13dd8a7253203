"""Gemini CLI."""

import json

from tests.tools.runtimes.agents.agent import Agent


class Gemini(Agent):
    name = runtime = program = "gemini"
    package = "@google/gemini-cli@0.72.0"
    settings = ".gemini/settings.json"
    needs_node = "20 or newer"
    instructions = "GEMINI.md"

    def accepts(self, node):
        return node >= (20,)

    def configure(self, home, work, model_url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini/settings.json").write_text(
            f"// It allows comments.\n{json.dumps(settings)}"
        )
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(work): "TRUST_FOLDER"}))

    def environment(self, model_url):
        return {"GOOGLE_GEMINI_BASE_URL": model_url.removesuffix("/v1"), "GEMINI_API_KEY": "unused"}

    def session(self, prompt):
        return ["--approval-mode", "yolo", "--prompt", prompt]

    def shell(self, command):
        return {"name": "run_shell_command", "arguments": {"command": command}}

    def write(self, path, text):
        return {"name": "write_file", "arguments": {"file_path": str(path), "content": text}}

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return {"name": "replace", "arguments": {"file_path": str(path)} | change}

    def delegate(self, task):
        return {"name": "invoke_agent", "arguments": {"agent_name": "generalist", "prompt": task}}

    def add_mcp_server(self, trial, name, program, *args):
        self.change_settings(trial, ("mcpServers", name), {"command": program, "args": [*args]})

    def mcp(self, tool, server="selfimprove", **arguments):
        return {"name": f"mcp_{server}_{tool}", "arguments": arguments}
