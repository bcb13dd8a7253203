"""Real failures, no two alike, and clients that send them as fast as a server answers."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, cycle, islice
from urllib.parse import urlsplit

from tests.support import corpus

CLIENTS = 4


def failures():
    for number, row in zip(count(), cycle(corpus.rows("grouping/tools.jsonl"))):
        yield {
            "id": f"event-{number}",
            "call_id": f"call-{number}",
            "type": "error",
            "tool": "Bash",
            "command": f"cd /srv/job-{number} && {row['command']}",
            "output": f"job {number}\n{row['text']}",
            "exit_code": row["exit_code"],
            "runtime": "claude-code",
            "session": f"session-{number // 10}",
            "repo": "example.com/acme/api",
        }


class Ours:
    path = "/api/v1/events"

    def __init__(self, site):
        self.port, self.api = urlsplit(site.url).port, site.api()
        self.headers = {
            "Authorization": f"Bearer {site.token('agent')}",
            "Content-Type": "application/json",
        }

    def body(self, events):
        return json.dumps({"events": events}).encode()

    def stored(self):
        return sum(one["count"] for one in self.api.get("/learnings", limit=1000)["items"])


def per_second(server, events, total, batch=1):
    """From the first request until the last event is stored and grouped."""
    bodies = [server.body(list(islice(events, batch))) for _ in range(total // batch)]
    expected, started = server.stored() + total, time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda first: _send(server, bodies[first::CLIENTS]), range(CLIENTS)))
    finished = time.perf_counter()
    while server.stored() != expected:
        assert finished - started < 600, "events were lost"
        time.sleep(0.2)
        finished = time.perf_counter()
    return total / (finished - started)


def _send(server, bodies):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
        for body in bodies:
            connection.request("POST", server.path, body, server.headers)
            response = connection.getresponse()
            assert response.status == 200, response.read()
            response.read()
