"""Servers with clients at work on them, and the account of every event afterwards."""

import json
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from time import sleep

from selfimprove.client.api import Server
from selfimprove.client.errors import Unreachable
from tests.support.installation import ROOT, Installation, Machine, wait_until
from tests.tools.faults.postgresql import free_port
from tests.tools.faults.processes import Serve

MISCOUNTED = """
    SELECT count(*) FROM learnings_learning AS learning
    WHERE count <> (SELECT count(*) FROM learnings_event WHERE learning_id = learning.id)
"""


@dataclass(frozen=True)
class Account:
    acknowledged: int
    spooled: int
    stored: int
    lost: int
    doubled: int
    left_in_spools: int
    miscounted_learnings: int

    @property
    def is_sound(self):
        wrong = self.lost or self.doubled or self.left_in_spools or self.miscounted_learnings
        return not wrong and self.stored == self.acknowledged + self.spooled


class Deployment:
    """Each of `shape` is one `serve`, and all start at once.

    On PostgreSQL each has a machine of its own. On SQLite they have to share one.
    """

    def __init__(self, folder, postgresql, shape, env):
        self.folder, self.serves, self.urls, self.clients = folder, [], [], []
        self.first = Installation(folder / "server-0", postgresql=postgresql)
        self.database_url = self.first.env.get("DATABASE_URL")
        self.first.env |= env
        self._numbers, self._own_events = count(), []
        for number, options in enumerate(shape):
            machine = self.first
            if number and postgresql:
                machine = Machine(folder / f"server-{number}")
                machine.env |= env | {"DATABASE_URL": self.database_url}
            port = free_port()
            self.serves.append(Serve(machine, f"serve-{number}", "--port", port, *options))
            if "--worker-only" not in options:
                self.urls.append(f"http://127.0.0.1:{port}")

    def wait_until_ready(self):
        for serve in self.serves:
            serve.wait_until_ready()
        self.token = json.loads((self.first.data / "client.json").read_text())["token"]
        self.apis = [Server(url, self.token, timeout=5) for url in self.urls]

    def start_clients(self, how_many):
        for number in range(how_many):
            url = self.urls[number % len(self.urls)]
            env = {"SELFIMPROVE_URL": url, "SELFIMPROVE_TOKEN": self.token}
            client = subprocess.Popen(
                [sys.executable, "-m", "tests.tools.faults.client", f"client-{number}"],
                cwd=ROOT,
                env=Machine(self.folder / f"client-{number}").env | env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self.clients.append(client)

    def leaders(self, name):
        return [leader for serve in self.serves for leader in serve.children(name)]

    def new_event(self):
        """Whoever takes one must get it stored."""
        self._own_events.append(f"own-{next(self._numbers)}")
        return {"id": self._own_events[-1], "type": "error", "output": "Error: it broke"}

    def wait_until_it_works(self):
        """Every web process stores an event, and a worker finishes a review."""
        for api in self.apis:
            persist(api.post, "/events", {"events": [self.new_event()]})
        api = self.apis[0]
        review = persist(api.post, "/reviews", {})["id"]
        wait_until(lambda: sleep(0.1) or persist(api.get, f"/reviews/{review}")["state"] == "done")

    def settle(self):
        """Stop the clients, and look for each of their events in the database itself."""
        for client in self.clients:
            client.stdin.close()
        told = [json.load(client.stdout) for client in self.clients]
        acknowledged = [*self._own_events, *(uid for one in told for uid in one["acknowledged"])]
        spooled = [uid for one in told for uid in one["spooled"]]
        stored = Counter(uid for (uid,) in self.query("SELECT uid FROM learnings_event"))
        return Account(
            acknowledged=len(acknowledged),
            spooled=len(spooled),
            stored=stored.total(),
            lost=sum(uid not in stored for uid in acknowledged + spooled),
            doubled=sum(times > 1 for times in stored.values()),
            left_in_spools=sum(one["left"] for one in told),
            miscounted_learnings=self.query(MISCOUNTED)[0][0],
        )

    def query(self, sql):
        if self.database_url:
            import psycopg

            connection = psycopg.connect(self.database_url)
        else:
            connection = sqlite3.connect(self.first.data / "selfimprove.db", timeout=20)
        with closing(connection):
            return connection.execute(sql).fetchall()

    def close(self):
        with ExitStack() as ended:
            for client in self.clients:
                ended.enter_context(client).kill()
            for serve in self.serves:
                serve.process.terminate()
                ended.callback(serve.stop)


@contextmanager
def deployed(folder, postgresql, shape, **env):
    with closing(Deployment(folder, postgresql, shape, env)) as deployment:
        deployment.wait_until_ready()
        yield deployment


def persist(request, *arguments):
    def answer():
        try:
            return request(*arguments)
        except Unreachable:
            return sleep(0.2)

    return wait_until(answer)
