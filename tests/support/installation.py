"""Scratch machines, and real servers on them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from selfimprove.client.api import Server
from tests.support import head_start

ROOT = Path(__file__).parents[2]
SELFIMPROVE = [sys.executable, "-m", "selfimprove"]
POSTGRESQL = os.environ.get("SELFIMPROVE_TEST_DATABASE_URL")
PATIENCE_SECONDS = 120
PATIENT_HOOKS = {"PYTHONPATH": str(ROOT / "tests" / "support" / "patient")}
REAL_HOOKS = {"PYTHONPATH": ""}


def wait_until(condition):
    """Give the condition's first true value."""
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return value


class Machine:
    """A home folder and an environment that hold nothing of the real ones."""

    def __init__(self, folder, command=SELFIMPROVE):
        self.command = command
        self.home = Path(folder) / "home"
        self.home.mkdir(parents=True)
        self.data = self.home / "selfimprove-data"
        self.env = {
            "HOME": str(self.home),
            "SELFIMPROVE_HOME": str(self.data),
            "PATH": os.pathsep.join([str(Path(command[0]).parent), os.defpath]),
            "LANG": "C.UTF-8",
        }

    def run(self, *arguments, stdin="", cwd=None, env=None, check=True):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            input=stdin,
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        assert not (check and done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


class Installation(Machine):
    """A machine that runs `selfimprove serve`, on PostgreSQL when the tests do."""

    def __init__(self, folder, command=SELFIMPROVE, postgresql=POSTGRESQL, migrated=True):
        super().__init__(folder, command)
        self.log = self.home / "serve.log"
        ready = head_start.folder(lambda: _new_database(POSTGRESQL) if POSTGRESQL else "")
        template = "template1"
        if ready:
            self.data.mkdir(mode=0o700)
            shutil.copytree(ready / "scanner", self.data / "scanner")
        if ready and migrated and postgresql == POSTGRESQL:
            if postgresql:
                template = urlsplit((ready / "database-url").read_text()).path[1:]
            else:
                shutil.copy(ready / "selfimprove.db", self.data)
        if postgresql:
            self.env["DATABASE_URL"] = _new_database(postgresql, template)

    @contextmanager
    def serving(self, *options):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", "0", *options],
                cwd=self.home,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(lambda: "Sign in" in self.log.read_text() or self.process.poll() is not None)
            assert self.process.poll() is None, self.log.read_text()
            self.url = (self.data / "address").read_text()
            yield self
        finally:
            self.process.send_signal(signal.SIGTERM)
            self.process.wait(PATIENCE_SECONDS)

    @contextmanager
    def console(self):
        """Gives a function that runs a server command, without loading Django each time."""
        with subprocess.Popen(
            [sys.executable, "-m", "tests.support.console"],
            cwd=ROOT,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:

            def run(*arguments):
                print(json.dumps(arguments), file=process.stdin, flush=True)
                code, output = json.loads(process.stdout.readline())
                assert code == 0, output
                return output.strip()

            yield run


class Site(Machine):
    """A machine whose agents are connected to a new project on a running server."""

    def __init__(self, folder, server, console):
        super().__init__(folder)
        self.server, self.console, self.url = server, console, server.url
        self.slug = f"project-{uuid4().hex[:8]}"
        self._tokens = {}
        console("project", "create", self.slug)
        self.data.mkdir(mode=0o700)
        settings = {"url": self.url, "token": self.token("agent")}
        (self.data / "client.json").write_text(json.dumps(settings))
        (self.data / "client.json").chmod(0o600)

    def token(self, role, user=None):
        if (role, user) not in self._tokens:
            whose = ["--user", user] if user else []
            self._tokens[role, user] = self.console(
                "token", "create", "--project", self.slug, "--role", role, *whose
            )
        return self._tokens[role, user]

    def api(self, role="owner", user=None):
        return Server(self.url, self.token(role, user))


def _new_database(url, template="template1"):
    import psycopg

    name = f"selfimprove_test_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return urlsplit(url)._replace(path=f"/{name}").geturl()
