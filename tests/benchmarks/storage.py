"""What thinning saves, and what it, a purge, a deletion and redaction terms cost, on SQLite.

python -m tests.benchmarks.storage [--events N]
"""

# ruff: noqa: E402

import argparse
import multiprocessing
import os
import statistics
import time
import timeit
from contextlib import contextmanager
from datetime import timedelta

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # a scratch home
django.setup()

from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from learnings import retention
from learnings.ingest import capture
from learnings.ingest.schemas import EventIn
from learnings.models import Event
from selfimprove.erasure import learnings, purge
from selfimprove.inputs import redaction
from selfimprove.projects import terms
from tests.benchmarks.redaction import FIELDS
from tests.support.stock import stock
from tests.support.team import (
    Team,
    failure,
)

OUTPUT = FIELDS["1 KB of output"]
KINDS = 100


def fill(team, events):
    """Copies of real events, written straight to the database."""
    kinds = [EventIn(**failure(tool=f"tool{kind}", output=OUTPUT)) for kind in range(KINDS)]
    capture.store(kinds, by=team.owner.actor, now=timezone.now())
    for row in list(Event.objects.values()):
        Event.objects.bulk_create(
            Event(**row | {"id": None, "uid": f"claude-code:toolu_{row['id']:012}{n:012}"})
            for n in range(events // KINDS - 1)
        )
    team.project.learnings.update(count=events // KINDS, status="reviewed")


def used_bytes():
    def pragma(name):
        return connection.cursor().execute(f"PRAGMA {name}").fetchone()[0]

    return (pragma("page_count") - pragma("freelist_count")) * pragma("page_size")


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s")


def capture_times(team, keep_going):
    times = []
    while keep_going(times):
        event, start = EventIn(**failure()), time.perf_counter()
        capture.store([event], by=team.outsider.actor, now=timezone.now())
        times.append(1_000 * (time.perf_counter() - start))
        time.sleep(0.05)
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"


def redaction_ratio(project, text):
    def best():
        calls = timeit.Timer(lambda: redaction.clean(text, 8_000), timer=time.process_time)
        return min(calls.repeat(15, 200))

    find, terms.find = terms.find, lambda text: []
    without = best()
    terms.find = find
    with terms.applied(project):
        return best() / without


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    events = parser.parse_args().events
    call_command("migrate", verbosity=0)
    team = Team()
    empty = used_bytes()
    fill(team, events)
    print(f"A whole event with 1 KB of output: {(used_bytes() - empty) / events:,.0f} bytes")
    with timed(f"A purge of {events:,} events"):
        assert purge.run("not-there-at-all", by=team.admin.actor).files_rewritten

    print("Capture when idle:", capture_times(team, lambda times: len(times) < 100))
    connection.close()
    later = timezone.now() + timedelta(days=365)
    thinning = multiprocessing.get_context("fork").Process(
        target=retention.thin, args=(team.project, later)
    )
    with timed("Thinning them"):
        thinning.start()
        print("Capture meanwhile:", capture_times(team, lambda _: thinning.is_alive()))
    assert thinning.exitcode == 0
    print(f"An event after thinning: {(used_bytes() - empty) / events:,.0f} bytes")
    doomed = team.project.learnings.first()
    pairs = ((f"Step {n} of job{n % 997} broke", f"Run fix{n} first.") for n in range(events // 2))
    stock(team.project, pairs)
    with timed(f"Deleting one of {events // 2:,} learnings"):
        learnings.delete(doomed, by=team.admin.actor)

    for count in (0, 20, terms.TERMS):
        team.project.redaction_terms = "\n".join(f"customer-{n}" for n in range(count))
        ratio = redaction_ratio(team.project, OUTPUT)
        print(f"Redacting 1 KB with {count} terms: {ratio:.2f} times the cost without the feature")


if __name__ == "__main__":
    main()
