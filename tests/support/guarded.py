"""An agent's session in a repo, as its hooks see it."""

import json
import subprocess
from itertools import count

from tests.support.hook_payloads import payload, repository

REMOTE = "example.com/acme/api"


class Session:
    def __init__(self, site, name="s1", runtime="claude-code"):
        self.site, self.name, self.runtime = site, name, runtime
        self.repo = site.home / "api"
        self._numbers = count()
        if not self.repo.exists():
            repository(site, self.repo, f"https://{REMOTE}.git")
            self.git("checkout", "-B", "main")

    def git(self, *arguments):
        subprocess.run(
            ["git", *arguments], cwd=self.repo, env=self.site.env, check=True, capture_output=True
        )

    def guard(self, lesson="Do it the other way.", **fields):
        """Have an owner add a guard, which this machine fetches."""
        added = self.site.api().post("/guards", {"lesson": lesson, **fields})
        self.site.run("guard", "test", "true")
        return added["id"]

    def send(self, event, **fields):
        sent = payload(event, self.name, self.repo) | fields
        done = self.site.run("hook", "--runtime", self.runtime, stdin=json.dumps(sent))
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def call(self, tool, arguments, **fields):
        """Give the reason for which a call is refused, or None."""
        self.last = {
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": f"toolu_{next(self._numbers)}",
        } | fields
        self.reply = self.send("PreToolUse", **self.last)
        output = self.reply.get("hookSpecificOutput", {})
        assert output.get("permissionDecision", "deny") == "deny"  # never a permission
        return output.get("permissionDecisionReason")

    def run(self, line, **fields):
        return self.call("Bash", {"command": line}, **fields)

    def edit(self, path, text="x"):
        return self.call("Write", {"file_path": str(self.repo / path), "content": text})

    def worked(self, output="ok"):
        self.send("PostToolUse", **self.last, tool_response={"stdout": output, "stderr": ""})

    def failed(self):
        self.send("PostToolUseFailure", **self.last, error="Exit code 2\nIt went wrong.")

    def counts(self, number):
        [listed] = [it for it in self.site.json("guard", "list")["items"] if it["id"] == number]
        return listed["counts"]
