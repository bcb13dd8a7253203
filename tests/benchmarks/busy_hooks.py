"""How many of 20 hooks at once get no lesson during a review, an import, a load or a backup.

Run as `python -m tests.benchmarks.busy_hooks [LEARNINGS]`. It uses PostgreSQL if the tests would.
Each hook is its own client and deadline in a thread, without the process's start and without the
machine's copy of the lessons: the answer has to come from the server in time.
"""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from selfimprove.client.api import DeadlineClient
from selfimprove.client.errors import Unreachable
from selfimprove.core import limits
from tests.benchmarks.made_up import failure, word
from tests.support import sample
from tests.support.hook_payloads import LESSON, teach
from tests.support.installation import POSTGRESQL, Installation, Site

HOOKS = 20
BURSTS = 10
LEARNINGS = 1_000
PAUSE_SECONDS = 0.3
_calls = count()


def gets_its_lesson(url, token):
    hook = DeadlineClient(url, token, timeout=limits.HOOK_SECONDS)
    hook.hook = "claude-code"
    event = sample.failure(next(_calls), repo="")
    try:
        return LESSON in hook.post("/failures", {"event": event, "confirms": True})["text"]
    except Unreachable:
        return False


def burst(site):
    """Make 20 hooks' requests at once, and count those that get no lesson."""
    url, token = site.url, site.token("agent")
    time.sleep(PAUSE_SECONDS)
    with ThreadPoolExecutor(HOOKS) as threads:
        return list(threads.map(gets_its_lesson, [url] * HOOKS, [token] * HOOKS)).count(False)


def during(site, work):
    """Give how many hooks were run while the work went on, and how many got no lesson."""
    with ThreadPoolExecutor() as threads:
        working, missed = threads.submit(work), []
        while len(missed) < BURSTS and not (missed and working.done()):
            missed.append(burst(site))
        working.result()
    return HOOKS * len(missed), sum(missed)


def fill(site, learnings):
    events = [failure(number // 3) for number in range(3 * learnings)]
    for start in range(0, len(events), limits.BATCH_EVENTS):
        site.api("agent").post("/events", {"events": events[start : start + limits.BATCH_EVENTS]})
    with (site.home / "learnings.jsonl").open("w") as notes:
        for number in range(2 * learnings):
            said = {"context": f"Step {word(number)}", "lesson": f"Check {word(number)} first."}
            print(json.dumps({"timestamp": "2026-01-01T00:00:00Z", **said}), file=notes)


def main(learnings=LEARNINGS):
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            site, empty = (Site(Path(folder, name), server, console) for name in ("site", "empty"))
            teach(site)
            fill(site, int(learnings))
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
            for name, work in works.items():
                hooks, missed = during(site, work)
                print(f"{name:>18}: {missed} of {hooks} hooks got no lesson", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
