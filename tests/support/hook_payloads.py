"""What agents' runtimes send to a hook, and ways to see what came of it."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.installation import wait_until

LOCKED = "sqlite3.OperationalError: database is locked"
LESSON = "Stop the dev server before migrating: it holds the write lock."


def payload(event, session="s1", cwd="/work/api", **fields):
    """The fields that Claude Code documents for every event, and this event's own."""
    return {
        "session_id": session,
        "transcript_path": f"/nowhere/{session}.jsonl",
        "cwd": str(cwd),
        "permission_mode": "default",
        "hook_event_name": event,
        **fields,
    }


def failed(call_id="toolu_1", command="python migrate.py", output=LOCKED, exit_code=1, **fields):
    documented = {
        "tool_name": "Bash",
        "tool_input": {"command": command, "description": "Run it"},
        "tool_use_id": call_id,
        "error": f"Exit code {exit_code}\n{output}",
        "is_interrupt": False,
        "duration_ms": 4187,
    }
    return payload("PostToolUseFailure", **documented | fields)


def hook(machine, sent, *arguments, env=None):
    """Run the hook, hold it to its contract, and give the context that it adds, if any."""
    done = machine.run("hook", *arguments, stdin=json.dumps(sent), env=env)
    assert done.stderr == ""
    replies = json.loads(done.stdout or "{}")
    replies.pop("systemMessage", None)  # for the person
    if not replies:
        return None
    [(name, reply)] = replies.items()
    assert (name, reply["hookEventName"]) == ("hookSpecificOutput", sent["hook_event_name"])
    return reply["additionalContext"]


def teach(site, lesson=LESSON, repo="", command="python migrate.py", output=LOCKED, name="taught"):
    """Have an owner write the lesson for a failure, and give its learning's id."""
    event = {"id": name, "type": "error", "tool": "Bash", "session": "earlier", "repo": repo}
    sent = site.api().post("/events", {"events": [event | {"command": command, "output": output}]})
    learning = sent["results"][0]["learning"]
    site.api().request("PUT", f"/learnings/{learning}/lesson", {"text": lesson})
    return learning


def counts(site):
    """How many events each learning has."""
    return sorted(item["count"] for item in site.api().get("/learnings", limit=1000)["items"])


def spooled(machine):
    return sorted((machine.data / "spool").rglob("*.json"))


def ask_client(machine, module, expression):
    """The value of an expression in one of the client's modules, as another command gets it."""
    script = (
        f"import json; from selfimprove.client.{module} import *; print(json.dumps({expression}))"
    )
    return json.loads(subprocess.check_output([sys.executable, "-c", script], env=machine.env))


def repository(machine, folder, remote=None):
    if not shutil.which("git", path=machine.env["PATH"]):
        pytest.skip("no git")

    def git(*arguments):
        person = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
        subprocess.run(
            ["git", *person, *arguments],
            cwd=folder,
            env=machine.env,
            check=True,
            capture_output=True,
        )

    (folder / "src").mkdir(parents=True)
    git("init")
    git("commit", "--allow-empty", "-m", "Start")
    git("worktree", "add", str(folder.with_name(f"{folder.name}-worktree")))
    if remote:
        git("remote", "add", "origin", remote)
    return folder


def wait_for_background_scans(machine):
    wait_until(lambda: not any(path.is_file() for path in (machine.data / "scans").rglob("*")))
