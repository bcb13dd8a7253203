"""A review of 10,000 raw learnings beside one of 1,000, and capture while each runs.

Run as `python -m tests.benchmarks.review_speed`.
"""

import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from selfimprove.core import limits
from tests.benchmarks.made_up import failure
from tests.support.installation import Installation, Site

SIZES = (1_000, 10_000)
PAUSE_SECONDS = 0.05


def backlog(size):
    """Half are one-offs. The rest are due, and half of those have a recovery to learn from."""
    recovery = {"tool": "Bash", "command": "tool run --prepare", "steps": []}
    for kind in range(size):
        for _ in range(3 if kind % 2 else 1):
            yield failure(kind, recovery=recovery if kind % 4 == 1 else None)


def capture(api):
    started = time.perf_counter()
    assert api.post("/events", {"events": [failure(0)]})["results"][0]["learning"]
    time.sleep(PAUSE_SECONDS)
    return 1000 * (time.perf_counter() - started - PAUSE_SECONDS)


def measure(api, size):
    events = list(backlog(size))
    for start in range(0, len(events), limits.BATCH_EVENTS):
        api.post("/events", {"events": events[start : start + limits.BATCH_EVENTS]})
    idle, busy = [capture(api) for _ in range(40)], []
    review, started = api.post("/reviews", {}), time.perf_counter()
    while review["state"] in ("queued", "running"):
        busy += [capture(api) for _ in range(3)]
        review = api.get(f"/reviews/{review['id']}")
    seconds = time.perf_counter() - started
    assert (review["state"], review["reviewed"]) == ("done", size), review
    print(
        f"{size:,} learnings: {seconds:.1f} s; {review['fixed']:,} fixed, {review['escalated']:,} "
        f"escalated, {review['drafts']:,} drafts. A capture takes {median(idle):.0f} ms before it, "
        f"and meanwhile {median(busy):.0f} ms (99th percentile {quantiles(busy, n=100)[98]:.0f}, "
        f"longest {max(busy):.0f})"
    )
    return seconds


def main():
    with tempfile.TemporaryDirectory() as folder:
        server = Installation(Path(folder, "server"))
        with server.serving(), server.console() as console:
            sites = {size: Site(Path(folder, str(size)), server, console) for size in SIZES}
            small, large = (measure(site.api(), size) for size, site in sites.items())
    print(f"ten times the learnings take {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
