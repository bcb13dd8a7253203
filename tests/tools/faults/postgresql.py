"""A throwaway PostgreSQL cluster on loopback, which may be killed."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.installation import wait_until
from tests.tools.faults.processes import kill


def programs():
    """The folder of the server's programs. Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(initdb).resolve().parent for initdb in found if initdb), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://faults@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        assert self._run("initdb", "-U", "faults", "-A", "trust", "-E", "UTF8", "-N").wait() == 0

    def start(self):
        self.process = self._run("postgres", "-h", "127.0.0.1", "-p", self.port, "-k", "")
        wait_until(lambda: self.is_ready() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def is_ready(self):
        return self._run("pg_isready", "-h", "127.0.0.1", "-p", self.port).wait() == 0

    def kill(self):
        """No checkpoint and no goodbye: the next start has to replay its log."""
        postmaster = psutil.Process(self.process.pid)
        postmaster.suspend()  # so that it starts no process meanwhile
        kill([*postmaster.children(recursive=True), postmaster])
        self.process.wait()

    def _run(self, program, *arguments):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [programs() / program, *map(str, arguments)],
                cwd=self.folder,
                env={"PGDATA": str(self.folder / "data"), "PGUSER": "faults", "LANG": "C.UTF-8"},
                user=self.user,
                stdout=log,
                stderr=log,
            )


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory(prefix="selfimprove-postgresql-") as folder:
        started = Cluster(Path(folder))
        started.start()
        try:
            yield started
        finally:
            if started.process.poll() is None:
                started.process.send_signal(signal.SIGINT)  # its fast shutdown
                started.process.wait()
