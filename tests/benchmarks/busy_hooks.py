"""How many of 20 hooks at once get no lesson during a review, an import, a load or a backup.

Run as `python -m tests.benchmarks.busy_hooks`. It uses PostgreSQL if the tests would. The machine
has no local copy of the lessons, so each has to come from the server in time.
"""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from selfimprove.core import limits
from tests.benchmarks.made_up import failure, word
from tests.support import sample
from tests.support.hook_payloads import LESSON, failed, teach
from tests.support.installation import POSTGRESQL, Installation, Site

HOOKS = 20
BURSTS = 3
LEARNINGS = 1_000
START_SECONDS = 1.5  # for the interpreters to load
_calls = count()


def burst(site):
    """Start the hooks, hand all their payloads at once, and count those with no lesson."""
    hooks = [
        subprocess.Popen(
            [*site.command, "hook", "--runtime", "claude-code"],
            env=site.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(HOOKS)
    ]
    time.sleep(START_SECONDS)
    for hook, number in zip(hooks, _calls, strict=False):
        with hook.stdin:
            json.dump(failed(f"toolu_{number}", session=f"hook-{number}"), hook.stdin)
    missed = 0
    for hook in hooks:
        with hook:
            missed += LESSON not in hook.stdout.read()
    return missed


def during(site, work):
    """Give how many hooks were run while the work went on, and how many got no lesson."""
    with ThreadPoolExecutor() as threads:
        working, missed = threads.submit(work), []
        while len(missed) < BURSTS and not (missed and working.done()):
            missed.append(burst(site))
        working.result()
    return HOOKS * len(missed), sum(missed)


def fill(site):
    events = [failure(number // 3) for number in range(3 * LEARNINGS)]
    for start in range(0, len(events), limits.BATCH_EVENTS):
        site.api("agent").post("/events", {"events": events[start : start + limits.BATCH_EVENTS]})
    with (site.home / "learnings.jsonl").open("w") as notes:
        for number in range(2 * LEARNINGS):
            said = {"context": f"Step {word(number)}", "lesson": f"Check {word(number)} first."}
            print(json.dumps({"timestamp": "2026-01-01T00:00:00Z", **said}), file=notes)


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            site, empty = (Site(Path(folder, name), server, console) for name in ("site", "empty"))
            teach(site)
            fill(site)
            admin, other = ({"SELFIMPROVE_TOKEN": one.token("admin")} for one in (site, empty))
            site.run("export", ".", env=admin)
            works = {
                "nothing else": lambda: None,
                "a review": lambda: sample.review(site.api()),
                "an import": lambda: site.run("import", "learnings.jsonl", env=admin),
                "loading an export": lambda: site.run("import", "selfimprove.json", env=other),
                "a backup": lambda: [console("backup", f"{folder}/backup.db") for _ in range(3)],
            }
            print("PostgreSQL" if POSTGRESQL else "SQLite")
            sent = 1
            for name, work in works.items():
                hooks, missed = during(site, work)
                sent += hooks
                print(f"{name:>18}: {missed} of {hooks} hooks got no lesson", flush=True)
            site.run("scan")
            [learning] = site.api().get("/learnings", q="database locked")["items"]
            print(f"{learning['count']} of {sent} events are stored")


if __name__ == "__main__":
    main()
