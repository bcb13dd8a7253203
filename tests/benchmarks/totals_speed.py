"""The cost of three pages at 100 times the events, and of a repeat in a huge group.

Run as `python -m tests.benchmarks.totals_speed`. All is timed in the server's own process, in turns
and as processor time. Each project has a database of its own, filled with a year's events.
"""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import median
from uuid import uuid4

from tests.benchmarks import page_speed
from tests.support.installation import ROOT, Installation

SIZES = [(50, 1_000), (50, 100_000), (5_000, 100_000)]  # learnings and events
PAGES = {
    "Insights": "/p/{project}/insights/",
    "The busiest learning": "/p/{project}/learnings/{busiest}/",
    "Statistics": "/p/{project}/reviews/statistics/",
    "Insights, all time": "/p/{project}/insights/?days=0",
    "Insights, one runtime": "/p/{project}/insights/?runtime=codex",
}
GROUPS = {"the database is locked": 20, "the cluster is busy": 100_000}
SESSION_EVENTS = 10
ROUNDS = 9


def pages(folder):
    with ExitStack() as stack:
        processes = [stack.enter_context(page_speed.start(folder, size)) for size in SIZES]
        for process in processes:
            process.stdout.readline()
        sizes = "".join(f"{f'{learnings:,} / {events:,}':>20}" for learnings, events in SIZES)
        print(f"{'learnings / events':28}{sizes}")
        for name, path in PAGES.items():
            rounds = [[page_speed.visit(one, path)[0] for one in processes] for _ in range(ROUNDS)]
            report(name, list(map(median, zip(*rounds, strict=True))))


def report(name, times):
    cells = (f"{1000 * one:.1f} ms, {one / times[0]:.2f}x" for one in times)
    print(f"{name:28}{''.join(f'{cell:>20}' for cell in cells)}", flush=True)


def failure(words, session):
    name = uuid4().hex
    call = {"tool": "Bash", "command": "make", "output": f"Error: {words}"}
    return {"id": name, "call_id": name, "type": "error", "session": session, **call}


def fill_group(api, words, size):
    """Store a group whose lesson is a year old. Half its sessions were shown that, in vain."""
    from django.utils import timezone

    from learnings import capture_sql
    from learnings.models import Delivery, Event, Lesson

    pk, now = api.send(failure(words, "first")), timezone.now()
    api.teach(pk, f"Wait while {words}.")
    Lesson.objects.filter(learning=pk).update(created_at=now - timedelta(days=366))
    first, lesson = Event.objects.values().get(learning=pk), Lesson.objects.get(learning=pk)
    events, deliveries = [], []
    for number in range(1, size):
        at, session = now - timedelta(days=365 * number / size), f"{pk}-{number // SESSION_EVENTS}"
        own = {"id": None, "uid": f"{pk}-{number}", "session": session, "occurred_at": at}
        events.append(Event(**first | own))
        if number % (2 * SESSION_EVENTS) == 0:
            shown = {"session": session, "moment": "failure", "at": at, "breached_at": at}
            deliveries.append(Delivery(lesson=lesson, **shown))
    capture_sql.add(events)
    Delivery.objects.bulk_create(deliveries)


def repeats():
    from selfimprove.server import startup

    startup.prepare()
    from django.db import transaction

    from learnings import totals
    from selfimprove.projects import tokens
    from selfimprove.projects.models import Member
    from tests.support.team import Api

    member = Member.objects.get()
    api = Api(tokens.issue(member, "admin"))
    api.client.defaults["HTTP_HOST"] = "localhost"
    with transaction.atomic():
        for words, size in GROUPS.items():
            fill_group(api, words, size)
        totals.recount_project(member.project)
    times = defaultdict(list)
    steps = {"A repeat": api.send, "with its lesson": api.pushed, "and in spite of it": api.send}
    for _ in range(ROUNDS):
        for words in GROUPS:
            session = uuid4().hex
            for name, step in steps.items():
                started = time.process_time()
                assert step(failure(words, session))
                times[name, words].append(time.process_time() - started)
    print(f"\n{'events in the group':28}{''.join(f'{size:>20,}' for size in GROUPS.values())}")
    for name in steps:
        report(name, [median(times[name, words]) for words in GROUPS])


def main():
    with tempfile.TemporaryDirectory() as folder:
        pages(folder)
        environment = Installation(Path(folder, "groups")).env
        command = [sys.executable, "-m", __spec__.name, "repeats"]
        subprocess.run(command, cwd=ROOT, env=environment, check=True)


if __name__ == "__main__":
    repeats() if sys.argv[1:] == ["repeats"] else main()
