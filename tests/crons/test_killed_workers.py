"""Two real clusters on one database, a real webhook, and SIGKILL."""

import os
import re
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.notifications.test_notifications_sending import Webhook, listening
from tests.support.installation import ROOT, Installation, Site, wait_until

pytestmark = pytest.mark.database

JOBS = 200
PROCESSES = 5  # under a cluster's own: its sentinel, pusher, monitor and two workers


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    server = Installation(tmp_path_factory.mktemp("server"))
    with server.serving(), server.console() as console:
        yield server, console
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def site(own_server, tmp_path):
    return Site(tmp_path, *own_server)


@pytest.fixture
def hook():
    """It takes each message, and holds its answer back until the test lets it go."""
    with listening(Webhook) as server:
        server.answering.clear()
        yield server


@contextmanager
def another_cluster(site, days_ahead=0, *gate):
    log = site.home / "worker.log"
    with log.open("w") as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.worker_scenes", str(days_ahead), *gate],
            cwd=ROOT,
            env=site.server.env,
            stderr=errors,
            start_new_session=True,
        )
    try:
        wait_until(lambda: process.poll() is not None or running(psutil.Process(process.pid)))
        assert process.returncode is None, log.read_text()
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert "Traceback" not in log.read_text()


def servers_cluster(site):
    children = psutil.Process(site.server.process.pid).children
    return wait_until(lambda: next((it for it in children() if running(it)), None))


def running(process):
    return process if len(process.children(recursive=True)) >= PROCESSES else None


def burst(site, hook, count):
    code = f"from tests.support.worker_scenes import burst; burst{site.slug, hook.address, count}"
    site.console("manage", "shell", "-c", code)


def listed(site, status, limit=1000):
    return site.api().get("/crons", status=status, limit=limit)


def settled(site):
    """The jobs that have fired, once none is active and no message still waits to be sent."""
    if listed(site, "active", limit=0)["count"]:
        return None
    jobs = listed(site, "completed")["items"]
    return jobs if not any(delivery(job)["next_try_at"] for job in jobs) else None


def delivery(job):
    [run] = job["runs"]
    [only] = run["deliveries"]
    return only


def received(hook):
    return Counter(re.search(r"temp-[\w-]+", sent["message"])[0] for sent in hook.received)


@pytest.mark.slow
def test_each_of_200_jobs_fires_once_though_a_cluster_is_killed_among_them(site, hook):
    victim = servers_cluster(site)
    with another_cluster(site):
        burst(site, hook, JOBS)
        wait_until(lambda: hook.received and listed(site, "completed", 0)["count"] >= JOBS // 10)
        os.killpg(victim.pid, signal.SIGKILL)
        assert listed(site, "active", 0)["count"], "the kill came too late"
        hook.answering.set()
        jobs = wait_until(lambda: settled(site))

    assert len({job["id"] for job in jobs}) == JOBS
    assert {job["runs"][0]["outcome"] for job in jobs} == {"done"}
    assert set(received(hook).values()) == {1}
    for job in jobs:
        if delivery(job)["sent_at"]:
            assert job["id"] in received(hook)
        else:
            assert re.match("Outcome unknown|The service took too long", delivery(job)["error"])


@pytest.mark.slow
def test_a_job_whose_worker_dies_just_after_delivery_is_not_delivered_again(site, hook):
    second = site.json("cron", "add", "Never", "--at", "in 1 hour")["id"]
    site.run("cron", "cancel", second)
    with another_cluster(site) as other:
        clusters = servers_cluster(site), other
        burst(site, hook, 1)
        wait_until(lambda: hook.received)
        for cluster in clusters:
            os.killpg(cluster.pid, signal.SIGKILL)
    hook.answering.set()
    with another_cluster(site, days_ahead=1):
        wait_until(lambda: [it for it in site.api().get("/reviews")["items"] if it["finished_at"]])

    first, cancelled = site.json("cron", "list")["items"]
    assert received(hook) == {first["id"]: 1}
    assert (first["status"], delivery(first)["next_try_at"]) == ("completed", None)
    assert delivery(first)["error"].startswith("Outcome unknown")
    assert (cancelled["id"], cancelled["status"], cancelled["runs"]) == (second, "cancelled", [])


@pytest.mark.slow
def test_a_reminder_fires_while_many_projects_wait_for_their_reviews(tmp_path):
    server, gate = Installation(tmp_path), tmp_path / "gate"
    with server.serving("--web-only"), server.console() as console:
        sites = [Site(tmp_path / name, server, console) for name in "abcd"]
        reviews = [(site.api(), site.api().post("/reviews", {})["id"]) for site in sites]

        def states():
            return sorted(api.get(f"/reviews/{pk}")["state"] for api, pk in reviews)

        with another_cluster(sites[0], 0, gate):
            wait_until(lambda: "running" in states())
            sites[0].api().post("/crons", {"purpose": "Call Ada", "at": "now"})
            wait_until(lambda: listed(sites[0], "completed")["count"])
            assert states() == ["queued", "queued", "queued", "running"]
            gate.touch()
            wait_until(lambda: states() == ["done"] * 4)
