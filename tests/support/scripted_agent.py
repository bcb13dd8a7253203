"""A stand-in for `claude` and `codex` that gives scripted answers and notes how it was run."""

import json
import sys
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

REPO = "example.com/acme/api"
RULE = "Never push to main."
WORDS = "Why did you push to main?!"

_PROGRAM = """\
import json, os, pathlib, sys
folder = pathlib.Path(__file__).parent
if sys.argv[1] == "debug":
    sys.exit()
prompt = sys.stdin.read()
asked = {"program": pathlib.Path(__file__).name, "arguments": sys.argv[1:], "prompt": prompt,
         "folder": os.listdir(), "environment": dict(os.environ)}
with (folder / "asked.jsonl").open("a") as log:
    print(json.dumps(asked), file=log)
script = json.loads((folder / "script.json").read_text())
step = script.pop(0) if script else {"answer": {"findings": [], "answers": []}}
(folder / "script.json").write_text(json.dumps(script))
if asked["program"] == "codex":
    print(step.get("error") or "tokens used\\n1,100", file=sys.stderr)
    print(json.dumps(step.get("answer", "")))
else:
    print(json.dumps({
        "is_error": "error" in step, "result": step.get("error", ""),
        "structured_output": step.get("answer"),
        "usage": {"input_tokens": 400, "cache_read_input_tokens": 600, "output_tokens": 100},
    }))
sys.exit("error" in step)
"""
TOKENS = 1_100


class ScriptedAgent:
    def __init__(self, machine):
        self.folder = machine.home / "agents"
        self.folder.mkdir()
        for name in ("claude", "codex"):
            (self.folder / name).write_text(f"#!{sys.executable} -S\n{_PROGRAM}")
            (self.folder / name).chmod(0o755)
        machine.env["PATH"] = f"{self.folder}:{machine.env['PATH']}"
        self.script()

    def script(self, *steps):
        (self.folder / "script.json").write_text(json.dumps(steps))

    @property
    def asked(self):
        log = self.folder / "asked.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def finds(*findings):
    return {"answer": {"findings": findings}}


def finding(text, words, message=1, call=0, guard=None, **fields):
    return {
        "quotations": [{"message": message, "words": words, "call": call}],
        "kind": "rule",
        "text": text,
        "basis": "stated",
        "scope": "repo",
        "personal": "none",
        "repeats": "",
        "replaces": "",
        "guard": conditions(guard or {}),
    } | fields


def conditions(guard):
    return [{"field": name, "value": value} for name, value in guard.items()]


def found(text=RULE, session="s1", days_ago=0, words=WORDS, **fields):
    """A finding as the client sends it to the server."""
    at = timezone.now() - timedelta(days=days_ago)
    quotation = {"id": uuid4().hex, "words": words, "session": session, "said_at": at.isoformat()}
    return {"text": text, "stated": True, "repo": REPO, "quotations": [quotation]} | fields
