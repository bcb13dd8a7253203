"""Keeps the web and worker processes running, and leaves none behind.

Each child leads a process group of its own, and its standard input is a socket to the supervisor.
The child sends a beat on it every second, and one that falls silent is replaced. However the
supervisor dies, the socket closes and the child ends its group.
"""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import click

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# Time for requests and tasks to finish. Whatever is cut off after that is safe to do again.
GRACE_SECONDS = 4.0
# A child that dies at once is not started again in a tight loop.
RESTART_SECONDS = 2.0
# One that has never come up will not do so by being tried for ever.
FIRST_TRIES = 3


@dataclass
class Child:
    name: str
    argument: str
    descriptors: Sequence[int] = ()
    restarts: int = field(init=False, default=0)
    _process: subprocess.Popen[bytes] = field(init=False)
    _line: socket.socket = field(init=False)
    _started: float = field(init=False)
    _silence: float = field(init=False)

    def start(self, stdout: int | None = None) -> None:
        # -P: the user's working directory may hold a package that has the name of one of ours.
        command = [sys.executable, "-P", "-m", "selfimprove.server.child", self.name]
        self._started, self._silence = time.monotonic(), 0
        self._line, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [*command, self.argument],
                stdin=theirs.fileno(),
                stdout=stdout,
                # glibc would give each thread a heap of its own, and keep each at its largest.
                env={"MALLOC_ARENA_MAX": "2", **os.environ},
                pass_fds=self.descriptors,
                start_new_session=True,
            )

    def run_once(self) -> bytes:
        """Run the child to its end, and return what it printed.

        If it fails, it has said why, and this process ends too.
        """
        self.start(subprocess.PIPE)
        with self._line:
            printed, _ = self._process.communicate()
        if self._process.returncode:
            sys.exit(1)
        return printed

    def revive(self, patience: int) -> None:
        """Restart the child if it has ended or hangs.

        Called once a poll. Polls are counted, so a machine that was asleep has no hang.
        """
        self._silence += POLL_SECONDS
        with suppress(OSError):
            if self._line.recv(1024, socket.MSG_DONTWAIT):
                self._silence = 0
        if self._silence > patience:
            self._restart("hangs")
        elif (
            self._process.poll() is not None and time.monotonic() > self._started + RESTART_SECONDS
        ):
            self._restart(f"ended ({self._process.returncode})")

    def _restart(self, reason: str) -> None:
        log.warning("The %s process %s. Restarting it.", self.name, reason)
        self.restarts += 1
        self.kill(after=0)
        self.start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self, after: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(after)
        with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of zombies
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._line.close()


def supervise(
    children: Sequence[Child],
    patience: int,
    is_ready: Callable[[], bool],
    announce: Callable[[], None],
) -> None:
    """Run the children until a signal says to stop. Announce it once they are ready."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda received, _: stops.append(received))
    for child in children:
        child.start()
    announced = False
    try:
        while not stops:
            if not announced and is_ready():
                announce()
                announced = True
            time.sleep(POLL_SECONDS)
            for child in children:
                child.revive(patience)
                if not announced and child.restarts >= FIRST_TRIES:
                    raise click.ClickException(
                        f"The {child.name} process does not start. See above."
                    )
    finally:
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.kill(after=max(0, deadline - time.monotonic()))
