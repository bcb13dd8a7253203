"""Every page and list in a project a hundred times as large as another, and their queries.

Run as `python -m tests.benchmarks.page_speed`. Times are processor time. Filling the large one
takes some minutes.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.support.installation import ROOT, Installation

SIZES = [(500, 10_000), (50_000, 1_000_000)]  # learnings and events
ROUNDS = 9
TARGET = 2
PAGES = """
    ?view= ?view=all drafts/ lessons/ corrections/ learnings/ learnings/?sort=count
    learnings/?status=escalated learnings/?shelf=improvements learnings/?severity=critical
    learnings/?tag=tag3 learnings/?area=git learnings/?q=step77 learnings/?q=balo
    learnings/{usual}/ learnings/{busiest}/ learnings/{usual}/merge/ escalations/{busiest}/
    memory/ memory/history/ reviews/ reviews/journal/ reviews/patterns/ reviews/statistics/
    reviews/cycles/ schedules/ insights/ insights/?days=0 insights/?runtime=codex
    insights/unused/ connect/ settings/ settings/data/ system/
"""
ROUTES = """
    learnings learnings?sort=count learnings?status=promoted learnings?q=balo learnings/{busiest}
    learnings/{busiest}/events escalations drafts patterns statistics insights reviews memory
    lessons/unused
"""


class Visitor:
    """An admin, in the server's own process: HTTP would add the same time at both sizes."""

    def __init__(self, member):
        from django.test import Client

        from selfimprove.projects import tokens

        self.member = member
        token = tokens.issue(self.member, "admin")
        self.client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
        self.client.force_login(self.member.user, "django.contrib.auth.backends.ModelBackend")

    def paths(self):
        by_count = self.member.project.learnings.order_by("-count", "pk")
        ids = {"busiest": by_count[0].pk, "usual": by_count[by_count.count() // 10].pk}
        names = [f"/p/{{project}}/{page}" for page in PAGES.split()]
        names += [f"/api/v1/{route}" for route in ROUTES.split()]
        return {name: name.format(project=self.member.project.slug, **ids) for name in names}

    def get(self, path):
        response = self.client.get(path)
        assert response.status_code == 200, (path, response.status_code)


def answer(learnings, events):
    """Fill this machine's database, list the pages, and then time each that is named on stdin."""
    from selfimprove.server import startup

    startup.prepare()
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from selfimprove.projects.models import Member
    from tests.benchmarks import crowd

    visitor = Visitor(Member.objects.get())
    crowd.fill(visitor.member.project, visitor.member.user, learnings, events)
    paths = visitor.paths()
    print(json.dumps(list(paths)), flush=True)
    for name in sys.stdin:
        started = time.process_time()
        with CaptureQueriesContext(connection) as queries:
            visitor.get(paths[name.strip()])
        print(json.dumps([time.process_time() - started, len(queries)]), flush=True)


def start(folder, size):
    return subprocess.Popen(
        [sys.executable, "-m", __spec__.name, *map(str, size)],
        cwd=ROOT,
        env=Installation(Path(folder, "-".join(map(str, size)))).env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def visit(process, name):
    print(name, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def report(name, small, large):
    """Taken in turns, so that a busy machine slows both alike. Gives whether it is on target."""
    first, *rounds = [(visit(small, name), visit(large, name)) for _ in range(1 + ROUNDS)]
    times = [1000 * median(pair[size][0] for pair in rounds) for size in (0, 1)]
    is_met = times[1] <= TARGET * times[0]
    print(
        f"{name:48}{times[0]:7.0f}{times[1]:7.0f}{times[1] / times[0]:7.1f}"
        f"{1000 * first[1][0]:7.0f}{first[0][1]:7}{first[1][1]:6}{'' if is_met else '  MISSED'}"
    )
    return is_met


def main():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        processes = [stack.enter_context(start(folder, size)) for size in SIZES]
        names, _ = (json.loads(process.stdout.readline()) for process in processes)
        print(f"{'milliseconds':48}  small  large  ratio  first queries")
        met = sum(report(name, *processes) for name in names)
    print(f"{met} of {len(names)} take at most {TARGET} times as long")


if __name__ == "__main__":
    answer(*map(int, sys.argv[1:])) if sys.argv[1:] else main()
