"""Recall over HTTP at 1,000 and 100,000 lessons, beside mem0's in-process search at 1,000.

Run as `python -m tests.benchmarks.recall_speed`. It installs mem0 and downloads its embedder.
"""

import json
import multiprocessing
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks import peers
from tests.support.corpus import rows
from tests.support.installation import Installation, Site

TARGETS = {1_000: 0.5, 100_000: 2}
MEM0_LESSONS = 1_000
TURN = 20
# What mem0's embedder needs to fetch its model.
PASSED_ON = ("HF_", "SSL_CERT_", "REQUESTS_CA_BUNDLE", "FASTEMBED_CACHE_PATH")


def lessons(count):
    """Lines of tldr pages in seeded new combinations, so common words are as common as there."""
    pages = [page["text"].splitlines() for page in rows("recall/tldr-corpus.jsonl")]
    examples = [line for page in pages for line in page[1:]]
    chance = random.Random(0)
    for number in range(count):
        yield pages[number % len(pages)][0][:200], "\n".join(chance.sample(examples, 3))


def fill(environment, slug, count):
    """In a process of its own, which takes on the server's environment."""
    os.environ.clear()
    os.environ.update(environment)
    from selfimprove.server import startup

    startup.load()
    from selfimprove.projects.models import Project
    from tests.support.stock import stock

    stock(Project.objects.get(slug=slug), lessons(count))


@contextmanager
def serving(folder, count):
    """Gives the API of a server of its own, with that many lessons."""
    server = Installation(folder / "server")
    with server.serving():
        with server.console() as console:
            site = Site(folder / "site", server, console)
        filler = multiprocessing.get_context("spawn").Process(
            target=fill, args=(server.env, site.slug, count)
        )
        filler.start()
        filler.join()
        assert filler.exitcode == 0
        yield site.api("agent")


def recall_seconds(api, mode, queries):
    """Each on a new connection, as a hook's is."""
    for query in queries:
        started = time.perf_counter()
        answer = api.post("/recall", {"query": query, "mode": mode})
        yield time.perf_counter() - started
        assert answer["lessons"] or mode == "push", query


@contextmanager
def mem0(python, folder):
    folder.mkdir()
    environment = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
    with subprocess.Popen(
        [python, Path(__file__).with_name("mem0_peer.py"), folder],
        env=environment | {"HOME": str(folder), "MEM0_TELEMETRY": "False"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as peer:

        def ask(texts):
            print(json.dumps(texts), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        if not ask(["\n".join(pair) for pair in lessons(MEM0_LESSONS)])["bm25"]:
            print("mem0 could not load its BM25 model, so it searches by vectors only")
        yield ask


def measure(timers):
    """In turns, so that a busy machine slows all alike. No query is asked twice in one mode."""
    queries = [query["text"] for query in rows("recall/tldr-queries.jsonl")]
    times = defaultdict(list)
    for start in range(0, len(queries), TURN):
        for name, timer in timers.items():
            times[name] += [1000 * seconds for seconds in timer(queries[start : start + TURN])]
            time.sleep(0.2)  # the embedder's threads spin for a while after their work
    return times


def main():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        python = peers.install("mem0", folder, "mem0ai==2.2.1", "fastembed") / "python"
        timers = {"mem0": running.enter_context(mem0(python, Path(folder, "mem0-data")))}
        for count in TARGETS:
            api = running.enter_context(serving(Path(folder, str(count)), count))
            timers |= {
                (count, mode): partial(recall_seconds, api, mode) for mode in ("pull", "push")
            }
        times = measure(timers)
    peer = times.pop("mem0")
    print(f"mem0 in process, {MEM0_LESSONS:>7,} lessons: {_summary(peer)}")
    for (count, mode), ours in times.items():
        line = f"{mode} over HTTP,  {count:>7,} lessons: {_summary(ours)}"
        ratio = median(ours) / median(peer)
        verdict = "met" if ratio <= TARGETS[count] else "MISSED"
        print(f"{line}, {ratio:.2f} times mem0 ({TARGETS[count]}: {verdict})")


def _summary(times):
    return f"median {median(times):.1f} ms, 95th percentile {quantiles(times, n=20)[-1]:.1f} ms"


if __name__ == "__main__":
    main()
