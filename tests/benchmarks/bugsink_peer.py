"""Bugsink as its own guide sets up a single server, on loopback and with its quotas lifted."""

import json
import socket
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager
from uuid import uuid4

from tests.support.installation import wait_until

REQUIREMENT = "bugsink==2.6.2"
SETTINGS = """
BUGSINK["PHONEHOME"] = False
for scope in ("", "PER_PROJECT_"):
    for span in ("5_MINUTES", "HOUR", "MONTH"):
        BUGSINK[f"MAX_EVENTS_{scope}PER_{span}"] = 10**9
USE_X_REAL_IP = False
"""
NEW_PROJECT = """
from projects.models import Project
project = Project.objects.create(name="bench", retention_max_event_count=10**9)
print(project.pk, project.sentry_key.hex)
"""


class Bugsink:
    def __init__(self, port, project, key, database):
        self.port, self.database = port, database
        self.path = f"/api/{project}/envelope/"
        self.headers = {
            "X-Sentry-Auth": f"Sentry sentry_key={key}, sentry_version=7",
            "Content-Type": "application/x-sentry-envelope",
        }

    def body(self, events):
        [event] = events
        name = uuid4().hex
        failure = {"type": event["tool"], "value": event["output"].strip().rpartition("\n")[2]}
        item = {
            "event_id": name,
            "timestamp": "2026-01-01T00:00:00Z",
            "platform": "other",
            "exception": {"values": [failure]},
            "extra": {"command": event["command"], "output": event["output"]},
        }
        return "\n".join(map(json.dumps, [{"event_id": name}, {"type": "event"}, item])).encode()

    def stored(self):
        """It answers first, and stores and groups afterwards."""
        with closing(sqlite3.connect(self.database, timeout=60)) as database:
            return database.execute("SELECT count(*) FROM events_event").fetchone()[0]


@contextmanager
def serving(programs, folder):
    folder.mkdir()
    env = {"HOME": str(folder), "PATH": str(programs)}
    quiet = {"cwd": folder, "env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def run(*command):
        return subprocess.check_output(command, cwd=folder, env=env, text=True)

    run("bugsink-create-conf", "--template=singleserver", "--host=127.0.0.1", "--base-dir", folder)
    with (folder / "bugsink_conf.py").open("a") as conf:
        conf.write(SETTINGS)
    run("bugsink-manage", "migrate")
    run("bugsink-manage", "migrate", "snappea", "--database=snappea")
    project, key = run("bugsink-manage", "shell", "-c", NEW_PROJECT).split()[-2:]
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        web = ["gunicorn", f"--bind=fd://{listener.fileno()}", "--workers=2", "bugsink.wsgi"]
        for command in (web, ["bugsink-runsnappea"]):
            process = subprocess.Popen(command, pass_fds=[listener.fileno()], **quiet)
            stack.enter_context(process)
            stack.callback(process.terminate)
        wait_until((folder / "snappea" / "wakeup").exists)
        yield Bugsink(listener.getsockname()[1], project, key, folder / "db.sqlite3")
