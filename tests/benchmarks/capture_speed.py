"""Events stored and grouped per second, over HTTP with tokens and redaction, beside Bugsink.

Run as `python -m tests.benchmarks.capture_speed`.
"""

import tempfile
from pathlib import Path
from statistics import median

from selfimprove.core import limits
from tests.benchmarks import bugsink_peer, load, peers
from tests.support.installation import Installation, Site

ROUNDS = 3
SINGLE, BATCHED = 600, 10_000


def measure(ours, bugsink):
    """Taken in turns, so that a busy machine slows both alike. The first pass makes the groups."""
    events = load.failures()
    for _ in range(1 + ROUNDS):
        yield (
            load.per_second(bugsink, events, SINGLE),
            load.per_second(ours, events, SINGLE),
            load.per_second(ours, events, BATCHED, limits.BATCH_EVENTS),
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        programs = peers.install("bugsink", folder, bugsink_peer.REQUIREMENT)
        server = Installation(Path(folder, "server"))
        with (
            server.serving(),
            server.console() as console,
            bugsink_peer.serving(programs, Path(folder, "peer")) as bugsink,
        ):
            ours = load.Ours(Site(Path(folder, "site"), server, console))
            first, *rounds = measure(ours, bugsink)
    print("first pass, with new groups:", ", ".join(f"{rate:,.0f}" for rate in first), "a second")
    theirs, *rates = map(median, zip(*rounds, strict=True))
    print(f"Bugsink: {theirs:,.0f} events a second, the median of {ROUNDS}")
    for name, rate in zip(("one per request", "in batches"), rates, strict=True):
        print(f"{name}: {rate:,.0f} a second, {rate / theirs:.1f} times")


if __name__ == "__main__":
    main()
