"""The faults. Each returns once the damage is done, and any outside cause has been taken away."""

import json
import resource
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from tests.support.installation import wait_until
from tests.tools.faults.deployment import persist
from tests.tools.faults.processes import all_ended, kill

FILE_BYTES = 64 * 1024


def kill_the_web_process(deployment):
    kill(deployment.leaders("web"))


def kill_the_worker(deployment):
    family = _workers(deployment)
    kill(deployment.leaders("worker"))
    wait_until(lambda: all_ended(family))


def kill_the_workers_idle_pool(deployment):
    """django-q2 replaces them, but one took the task queue's lock with it, so the cluster hangs."""
    leaders = deployment.leaders("worker")
    kill([one for leader in leaders for one in wait_until(lambda: _pool(leader))])  # noqa: B023
    wait_until(lambda: all_ended(leaders))


def freeze_the_web_process_and_the_worker(deployment):
    frozen = [*deployment.leaders("web"), *_workers(deployment)]
    for process in frozen:
        process.suspend()
    wait_until(lambda: all_ended(frozen))


def kill_every_process(deployment):
    """On SQLite, that is the database too. Then they are started again, as systemd would."""
    kill([process for serve in deployment.serves for process in serve.everything()])
    for serve in deployment.serves:
        serve.process.wait()
        serve.start()
    deployment.wait_until_ready()


def kill_the_database(deployment, cluster, seconds):
    leaders = [*deployment.leaders("web"), *deployment.leaders("worker")]
    cluster.kill()
    refused = _be_refused(deployment)
    assert _ask(deployment, "GET", "/healthz")[0] == 503
    time.sleep(seconds)
    cluster.start()
    persist(deployment.apis[0].post, "/events", refused)
    assert not any(all_ended([leader]) for leader in leaders), "an outage was taken for a hang"


def fill_the_disk(deployment, seconds):
    """No file of any of the server's processes can be written past a small size."""
    _limit_files(deployment, FILE_BYTES)
    refused = _be_refused(deployment)
    assert _ask(deployment, "GET", "/healthz")[0] == 200  # reading still works
    time.sleep(seconds)
    _limit_files(deployment, resource.RLIM_INFINITY)
    persist(deployment.apis[0].post, "/events", refused)


def _be_refused(deployment):
    """Send events until one is refused as it should be, and give that request."""

    def refusal():
        body = {"events": [deployment.new_event()]}
        status, headers, answer = _ask(deployment, "POST", "/api/v1/events", body)
        if status == 200:
            return None
        assert (status, "detail" in answer, int(headers["Retry-After"]) > 0) == (503, True, True)
        return body

    return wait_until(refusal)


def _ask(deployment, method, path, body=None):
    headers = {"Authorization": f"Bearer {deployment.token}", "Content-Type": "application/json"}
    with closing(HTTPConnection(urlsplit(deployment.urls[0]).netloc, timeout=60)) as connection:
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.headers, json.load(response)


def _limit_files(deployment, size):
    for serve in deployment.serves:
        for process in serve.everything():  # parents first, so that a new child inherits it
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def _workers(deployment):
    leaders = deployment.leaders("worker")
    return [one for leader in leaders for one in (leader, *leader.children(recursive=True))]


def _pool(leader):
    """The two that run tasks, the monitor and the pusher, once all have started."""
    pool = [one for sentinel in leader.children() for one in sentinel.children()]
    return pool if len(pool) == 4 else None
