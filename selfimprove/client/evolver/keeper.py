"""The parent of one command, which sees to it that nothing the command started is left running.

It is a process of its own, in its own session, so that it can still do that after the evolver has
been killed. In case it is killed too, it keeps a roll of those processes for the next run.
"""

import ctypes
import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from selfimprove.core import home

MODULE = "selfimprove.client.evolver.keeper"
STOPPED = 124  # as `timeout` reports it

_POLL_SECONDS = 0.02
_ROLL_SECONDS = 0.5
_GRACE_SECONDS = 2
_PR_SET_CHILD_SUBREAPER = 36


def main(command: str, seconds: float, lifeline: int, roll: Path) -> int:
    """Run one command, and end all that it started.

    Nothing is ever written to the lifeline. It becomes readable when the evolver lets go.
    """
    if sys.platform == "linux":  # a process whose parent has ended then becomes our child
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(STOPPED))
    deadline, next_roll = time.monotonic() + seconds, 0.0
    known: set[psutil.Process] = set()
    shell = subprocess.Popen(["/bin/sh", "-c", command], process_group=0)
    try:
        while time.monotonic() < deadline:
            if time.monotonic() > next_roll:
                known = _family(known | set(psutil.Process().children()))
                _write(roll, known)
                next_roll = time.monotonic() + _ROLL_SECONDS
            if select.select([lifeline], [], [], _POLL_SECONDS)[0]:
                break
            if (code := _reap(shell.pid)) is not None:
                return code
        return STOPPED
    finally:
        _end(known, children=True)
        with suppress(OSError):
            os.killpg(shell.pid, signal.SIGKILL)
        roll.unlink(missing_ok=True)


def end_survivors(roll: Path) -> None:
    """End the processes listed in a keeper's file that still run.

    A start time tells them from later owners of a pid.
    """
    survivors = set()
    with suppress(OSError, ValueError):  # its keeper has just finished with it
        for pid, started in json.loads(roll.read_bytes()):
            with suppress(psutil.Error):
                if (process := psutil.Process(pid)).create_time() == started:
                    survivors.add(process)
    _end(survivors, children=False)
    roll.unlink(missing_ok=True)


def is_an_ancestor() -> bool:
    """Whether this process runs under a keeper, whatever its environment says."""
    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            if parent.cmdline()[2:4] == ["-m", MODULE]:
                return True
    return False


def _reap(shell: int) -> int | None:
    """Collect the children that have ended, and give the shell's exit code if it is among them."""
    while (ended := os.waitpid(-1, os.WNOHANG))[0]:
        if ended[0] == shell:
            code = os.waitstatus_to_exitcode(ended[1])
            return code if code >= 0 else 128 - code
    return None


def _end(known: set[psutil.Process], *, children: bool) -> None:
    """Ask processes to end, then kill until none is left: one may start another as it dies."""
    asked: set[psutil.Process] = set()
    kill_at = time.monotonic() + _GRACE_SECONDS
    give_up = kill_at + _GRACE_SECONDS  # on one that we may not signal, or that is stuck on a disk
    while time.monotonic() < give_up:
        if not (known := _family(known | set(psutil.Process().children() if children else []))):
            return
        for process in known:
            with suppress(psutil.Error):
                if time.monotonic() > kill_at:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= known
        time.sleep(_POLL_SECONDS)


def _family(processes: set[psutil.Process]) -> set[psutil.Process]:
    """List the living among these processes and their descendants."""
    found: set[psutil.Process] = set()
    for process in processes:
        with suppress(psutil.Error):
            if process not in found and process.status() != psutil.STATUS_ZOMBIE:
                found |= {process, *process.children(recursive=True)}
    return {process for process in found if process.is_running()}


def _write(roll: Path, processes: set[psutil.Process]) -> None:
    """Save the processes' ids and start times, so that survivors can be ended later."""
    with suppress(OSError, psutil.Error):
        home.write(roll, json.dumps([[one.pid, one.create_time()] for one in processes]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])))
