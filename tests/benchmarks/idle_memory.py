"""The memory of all of an idle installation's processes together. It needs Linux.

Run as `python -m tests.benchmarks.idle_memory`.
"""

import tempfile
import time

import psutil

from selfimprove.client.api import Server
from tests.support import sample
from tests.support.installation import Installation

TARGET_MEGABYTES = 300
IDLE_SECONDS = 70  # past the watchdog's first turn in the worker's pool


def megabytes(server):
    """PSS splits a shared page between the processes that map it, so it adds up."""
    supervisor = psutil.Process(server.process.pid)
    family = [supervisor, *supervisor.children(recursive=True)]
    return sum(process.memory_full_info().pss for process in family) / 10**6, len(family)


def report(server, when):
    time.sleep(IDLE_SECONDS)
    used, processes = megabytes(server)
    print(f"{when:44}{used:4.0f} MB PSS in {processes} processes (target: {TARGET_MEGABYTES})")


def use(server):
    with server.console() as console:
        agent, owner = (Server(server.url, sample.token(console, r)) for r in ("agent", "owner"))
    for start in range(1_000, 3_000, 500):
        agent.post("/events", {"events": [sample.failure(start + n) for n in range(500)]})
    sample.fill(agent, owner)
    sample.searches(owner)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(folder, postgresql=None)
        with installation.serving():
            report(installation, "Idle after the first start")
            use(installation)
            report(installation, "Idle after 2,000 events and a review")
