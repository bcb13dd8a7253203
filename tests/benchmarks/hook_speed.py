"""A hook that gets a lesson, beside a bare script that makes the same request.

Run as `python -m tests.benchmarks.hook_speed`.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from tests.support.hook_payloads import LESSON, LOCKED, failed, repository, teach
from tests.support.installation import Installation, Site

ROUNDS = 60
BARE = """
import http.client, sys
address, route, token = sys.argv[1:]
connection = http.client.HTTPConnection(address)
headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
connection.request("POST", route, sys.stdin.buffer.read(), headers)
print(connection.getresponse().read().decode())
"""


def seconds(site, command, sent, expected):
    started = time.perf_counter()
    done = subprocess.run(
        command, input=json.dumps(sent), env=site.env, capture_output=True, text=True, check=True
    )
    elapsed = time.perf_counter() - started
    assert expected in done.stdout, done
    return elapsed


def measure(site):
    """Taken in turns, so that a busy machine slows all three alike."""
    teach(site)
    cwd = repository(site, site.home / "api", "git@example.com:acme/api.git")
    hook = [Path(sys.executable).with_name("selfimprove"), "hook", "--runtime", "claude-code"]

    def bare(route):
        address = urlsplit(site.url).netloc
        return [sys.executable, "-c", BARE, address, f"/api/v1{route}", site.token("agent")]

    for number in range(ROUNDS):
        name = f"round-{number}"
        event = {"id": name, "session": name, "type": "error", "tool": "Bash", "output": LOCKED}
        yield (
            seconds(site, hook, failed(f"toolu_{name}", session=f"hook-{name}", cwd=cwd), LESSON),
            seconds(site, bare("/failures"), {"event": event}, LESSON),
            seconds(site, bare("/events"), {"events": []}, "results"),
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            rounds = list(measure(Site(Path(folder, "site"), server, console)))
    hook, same, empty = (1000 * median(times) for times in zip(*rounds, strict=True))
    print(f"hook that gets a lesson: {hook:.0f} ms, the median of {ROUNDS}")
    for name, bare in (("the same request", same), ("an empty batch", empty)):
        print(f"bare POST of {name}: {bare:.0f} ms, {hook / bare:.2f} times")


if __name__ == "__main__":
    main()
