"""One agent's machine. It fails again and again, through the code that hooks use.

When its input closes, it empties its spool and prints what became of its events.
"""

import json
import select
import sys
import time
from itertools import count

from selfimprove.client.api import DeadlineClient, Server
from selfimprove.client.capture import events, failures, spool
from selfimprove.client.errors import Unreachable
from selfimprove.core import limits

PAUSE_SECONDS = 0.4
OUTPUTS = [
    "sqlite3.OperationalError: database is locked",
    "fatal: refusing to merge unrelated histories",
    "ModuleNotFoundError: No module named 'yaml'",
    "curl: (7) Failed to connect to localhost: Connection refused",
    "make: *** No rule to make target 'deploy'.  Stop.",
]


def failure(name, number):
    return events.failure(
        runtime="claude-code",
        session=name,
        call_id=f"{name}-{number}",
        tool="Bash",
        command="make deploy",
        output=OUTPUTS[number % len(OUTPUTS)],
        exit_code=1,
        repo="example.com/acme/api",
        occurred_at=None,
    )


def main(name):
    acknowledged, spooled = [], []
    for number in count():
        # A hook gives up early, so the server often stores what the client also spools.
        server = (
            DeadlineClient.configured(timeout=limits.HOOK_SECONDS)
            if number % 2
            else Server.configured(timeout=limits.RUN_REPORT_SECONDS)
        )
        event = failure(name, number)
        try:
            failures.report(server, event, cwd="/")
        except Unreachable:
            spooled.append(event["id"])
        else:
            acknowledged.append(event["id"])
            failures.catch_up(server)
        if select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]:
            break
    give_up = time.monotonic() + 60
    while spool.count() and time.monotonic() < give_up:
        failures.catch_up(Server.configured())
    json.dump({"acknowledged": acknowledged, "spooled": spooled, "left": spool.count()}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
