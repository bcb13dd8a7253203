"""Keep a small sample of all that a release stores, which every later version must open.

Run `python -m tests.tools.keep_release VERSION PROGRAM` just before a release, where PROGRAM is
that release's `selfimprove` command, and commit the new folder. The upgrade tests then find it.
"""

import fcntl
import json
import lzma
import shutil
import sqlite3
import sys
import tarfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from selfimprove.client.api import Server
from tests.support import sample
from tests.support.hook_payloads import failed
from tests.support.installation import Installation, Machine
from tests.support.transcripts import ClaudeSession

RELEASES = Path(__file__).parents[1] / "server" / "releases"
OUR_TABLES = """
    SELECT name FROM sqlite_master WHERE type = 'table'
    AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'django%' AND name NOT LIKE '%fts%'
    AND name NOT LIKE 'auth%' AND name NOT LIKE 'axes%' ORDER BY name
"""
RUNTIMES = ("claude-code", "codex", "openclaw")
OWN_SETTINGS = {"model": "theirs"}
OWN_RULES = "# Notes\n\nWritten by a person.\n"
RULE = "- Install with pnpm."


@contextmanager
def fixed_folder():
    """Yield an empty folder that has the same path everywhere, since a client stores paths."""
    folder = Path("/tmp/selfimprove-release")
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def count_rows(database):
    with closing(sqlite3.connect(database)) as opened:
        return {
            table: opened.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for (table,) in opened.execute(OUR_TABLES).fetchall()
        }


def transcript(machine, name):
    return machine.home / ".claude" / "projects" / "api" / f"{name}.jsonl"


def add_guards_and_rules(agent, owner):
    blocked = {"lesson": "Open a pull request.", "command": "git push main", "action": "block"}
    stop = {"id": "stop-1", "guard": owner.post("/guards", blocked)["id"], "kind": "stop"}
    agent.post("/guards/records", {"records": [stop | {"session": "session-1"}]})
    said = {"id": "said-1", "words": "prices are in cents", "said_at": "2026-03-06T10:30:00Z"}
    rule = {"text": "Keep prices in cents.", "stated": True, "repo": sample.REPO}
    agent.post("/reviewer/findings", {"findings": [rule | {"quotations": [said]}]})


def use(machine, url, token):
    """Connect, install, scan, exclude, pause and sync, as a user would."""
    workspace, private = machine.home / "api", machine.home / "private"
    for folder in (workspace, private, machine.home / ".claude"):
        folder.mkdir()
    (workspace / "AGENTS.md").write_text(OWN_RULES)
    (machine.home / ".claude" / "settings.json").write_text(json.dumps(OWN_SETTINGS))
    machine.run("connect", url, stdin=token)
    for runtime in RUNTIMES:
        machine.run("install", runtime)
    machine.run("exclude", private)
    scanned = ClaudeSession("scanned", workspace).bash("make docs", "make: sphinx: not found", 127)
    scanned.say("Thanks.").write(transcript(machine, "scanned"))
    machine.run("scan")
    machine.run("guard", "test", "git push origin main")  # which fetches the guards
    for runtime in ((), *(("--runtime", name) for name in RUNTIMES)):
        machine.run("sync", "--workspace", workspace, *runtime)

    # Neither of these is scanned yet, and neither may ever be sent.
    ClaudeSession("excluded", private).bash("ls", "No: excluded", 2).write(
        transcript(machine, "excluded")
    )
    machine.run("pause")
    paused = ClaudeSession("paused", workspace, start=datetime.now(UTC))
    paused.bash("ls", "No: paused", 2).write(transcript(machine, "paused"))
    time.sleep(len(paused.records))  # they are a second apart
    machine.run("resume")


def main(version, program, folder):
    command = [str(folder / "selfimprove")]  # the path that agents' settings then hold
    Path(command[0]).symlink_to(Path(program).absolute())
    server = Installation(folder / "server", command, postgresql=None)
    machine = Machine(folder / "machine", command)
    with server.serving():
        create = ("token", "create", "--project", "default", "--role")
        agent, owner = (
            Server(server.url, server.run(*create, role).stdout.strip())
            for role in ("agent", "owner")
        )
        sample.fill(agent, owner)
        rule = owner.post("/drafts", {"kind": "rule", "content": RULE})
        owner.post(f"/drafts/{rule['id']}/approve", {"revision": rule["revision"]})
        add_guards_and_rules(agent, owner)
        use(machine, server.url, agent.token)
        expected = {"recalled": sample.recalled(owner), "searches": sample.searches(owner)}
        expected["lists"] = sample.lists(owner, [*sample.LISTS, "/guards", "/rules"])
        server.run("export", "--format", "json", folder, env={"SELFIMPROVE_TOKEN": owner.token})
    spooled = failed("spooled", "make lint", "make: ruff: not found", cwd=machine.home / "api")
    machine.run("hook", stdin=json.dumps(spooled))
    server.run("backup", folder / "backup.db")
    expected["rows"] = count_rows(server.data / "selfimprove.db")  # which also empties its log

    kept = RELEASES / version
    kept.mkdir(exist_ok=True)
    with tarfile.open(kept / "stored.tar.xz", "w:xz", preset=lzma.PRESET_EXTREME | 6) as archive:
        archive.add(server.data / "selfimprove.db", "selfimprove.db")
        for name in ("backup.db", "selfimprove.json", "machine"):
            archive.add(folder / name, name)
    text = json.dumps(expected, indent=1, ensure_ascii=False)
    (kept / "expected.json").write_text(f"{text}\n", encoding="utf-8")
    print(f"Wrote {kept}")


if __name__ == "__main__":
    with fixed_folder() as scratch:
        main(*sys.argv[1:], scratch)
