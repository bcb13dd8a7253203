"""The hooks around a call, with 500 guards, beside a Python process that only reads the payload.

Run as `python -m tests.benchmarks.guard_speed`.
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from tests.support.guarded import Session
from tests.support.hook_payloads import payload
from tests.support.installation import Installation, Site

GUARDS = 500
ROUNDS = 60
BARE = "import json, sys; json.load(sys.stdin)"
# Each gets a number in place of N. They name the same programs and folders as the calls do.
KINDS = [
    {"command": "git log --optionN"},
    {"command": "npm run taskN"},
    {"command": "toolN", "unless_installed": "toolN"},
    {"command": "make releaseN", "unless_ran": "make checkN"},
    {"edits": "src/generatedN/**"},
    {"edits": "src/schemaN.sql", "companion": "migrationsN/"},
    {"edits": "*.py", "writes": "wordN"},
    {"reads": "src/missingN.py", "unless_exists": "src/missingN.py"},
    {"tool": "tracker/actionN"},
    {"message": "TrailerN:"},
]
CLEARED = {
    "a shell line": ("Bash", {"command": "cd src && git log --oneline | head; npm run build"}),
    "a read": ("Read", {"file_path": "src/app.py"}),
    "an edit of 4 KB": ("Write", {"file_path": "src/app.py", "content": "print('hello')\n" * 270}),
    "an MCP call": ("mcp__tracker__search", {"query": "open bugs"}),
}
A_STOP, STOPPED = "before a call that is stopped", "git log --option0"
OUTPUT = {"stdout": "src/app.py\n" * 300, "stderr": ""}
SUCCEEDED = {
    "one command": "git ls-files",
    "a pipe of file tools": "find src -name '*.py' | sort",
    "a pipe that may hide a failure": "npm run build 2>&1 | tail",
}


def payloads():
    """Yield each measured event's name, and its own fields. The stop is last, as it is followed."""
    for name, (tool, arguments) in CLEARED.items():
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": "toolu_1"}
        yield f"before {name}", "PreToolUse", call
    for name, line in SUCCEEDED.items():
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_response": OUTPUT}
        yield f"after {name}", "PostToolUse", call
    yield "after a batch", "PostToolBatch", {"tool_calls": [call] * 5}
    yield A_STOP, "PreToolUse", {"tool_name": "Bash", "tool_input": {"command": STOPPED}}


def seconds(site, command, sent, *, is_stopped=False):
    started = time.perf_counter()
    done = subprocess.run(command, input=sent, env=site.env, capture_output=True, check=True)
    elapsed = time.perf_counter() - started
    assert (b'"deny"' in done.stdout) == is_stopped, done
    return elapsed


def measure(site):
    """Taken in turns, so that a busy machine slows both alike."""
    session = Session(site)
    for number, kind in zip(range(GUARDS), cycle(KINDS)):
        fields = {name: value.replace("N", str(number)) for name, value in kind.items()}
        site.api().post("/guards", fields | {"lesson": f"Lesson {number}.", "action": "block"})
    assert f"none of {GUARDS} guards" in site.run("guard", "test", "true").stdout
    hook = [Path(sys.executable).with_name("selfimprove"), "hook", "--runtime", "claude-code"]
    for name, event, fields in payloads():
        sent = json.dumps(payload(event, cwd=session.repo, **fields)).encode()
        rounds = [
            (
                seconds(site, hook, sent, is_stopped=name == A_STOP),
                seconds(site, [sys.executable, "-c", BARE], sent),
            )
            for _ in range(ROUNDS)
        ]
        yield name, *(1000 * median(times) for times in zip(*rounds, strict=True))


def main():
    print(f"{GUARDS} guards, the median of {ROUNDS}")
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            for name, hook, bare in measure(Site(Path(folder, "site"), server, console)):
                print(f"{name}: {hook:.0f} ms, bare {bare:.0f} ms, {hook / bare:.2f} times")


if __name__ == "__main__":
    main()
