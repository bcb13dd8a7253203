import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfimprove.client.errors import Refused
from tests.support.installation import ROOT
from tests.support.team import failure

pytestmark = pytest.mark.database

LEARNINGS = 25


def winnings(site, what):
    racers = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.support.racer", what, site.slug],
            cwd=ROOT,
            env=site.server.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for _ in range(4)
    ]
    assert [racer.stdout.readline() for racer in racers] == ["ready\n"] * 4
    for racer in racers:
        print(file=racer.stdin, flush=True)
    return sorted(pk for racer in racers for pk in json.loads(racer.communicate()[0]))


def lesson_versions(site):
    return [item["lesson"]["version"] for item in site.api().get("/learnings")["items"]]


def test_four_processes_resolve_each_escalation_once(site):
    report = {"type": "error", "context": "Trouble"}
    learnings = [site.api().post("/learnings", report)["id"] for _ in range(LEARNINGS)]
    assert site.json("review")["escalated"] == LEARNINGS
    assert winnings(site, "resolve") == learnings
    assert lesson_versions(site) == [1] * LEARNINGS


@pytest.mark.slow
def test_four_processes_attempt_each_fix_once(site):
    api, report = site.api(), {"type": "request", "context": "Trouble", "correction": "Mend it."}
    learnings = [api.post("/learnings", report)["id"] for _ in range(LEARNINGS)]
    site.json("review")  # a request is reviewed, but never due
    assert winnings(site, "attempt") == learnings
    assert lesson_versions(site) == [1] * LEARNINGS


def test_concurrent_first_events_of_a_kind_make_one_learning(site):
    api, repeated = site.api("agent"), failure()
    batches = [{"events": [failure(), repeated]} for _ in range(10)]
    with ThreadPoolExecutor(10) as threads:
        list(threads.map(lambda batch: api.post("/events", batch), batches))
    assert [item["count"] for item in api.get("/learnings")["items"]] == [11]


@pytest.mark.slow
def test_deleting_a_learning_fails_nobody_who_is_using_it(site):
    api = site.api()

    def status(request):
        try:
            return api.request(*request) and 200
        except Refused as refusal:
            return refusal.status

    for number in range(LEARNINGS):
        pk = api.post("/learnings", {"type": "error", "context": "Walrus", "lesson": "Feed"})["id"]
        requests = [
            ("POST", "/recall", {"query": "walrus", "session": f"s{number}"}),
            ("DELETE", f"/learnings/{pk}"),
            ("PUT", f"/learnings/{pk}/lesson", {"text": "Feed it twice."}),
        ]
        with ThreadPoolExecutor(3) as threads:
            recalled, deleted, taught = threads.map(status, requests)
        assert (recalled, deleted) == (200, 200)
        assert taught in (200, 404, 409)
