"""`selfimprove serve` and the processes under it."""

import subprocess
from contextlib import suppress

import psutil

from tests.support.installation import PATIENCE_SECONDS, wait_until


class Serve:
    """It does not wait until it is ready, so several can start at the same moment."""

    def __init__(self, machine, name, *options):
        self.machine, self.options = machine, options
        self.log = machine.home / f"{name}.log"
        self.start()

    def start(self):
        self._logged = self.log.stat().st_size if self.log.exists() else 0
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.machine.command, "serve", *map(str, self.options)],
                cwd=self.machine.home,
                env=self.machine.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def wait_until_ready(self):
        def has_announced():
            assert self.process.poll() is None, self.log.read_text()
            return b"is running" in self.log.read_bytes()[self._logged :]

        wait_until(has_announced)

    def children(self, name):
        """The leader of the web or worker processes, in a list that is empty if there is none."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                if name in child.cmdline():
                    found.append(child)
        return found

    def everything(self):
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until(lambda: all_ended(processes))


def all_ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True
