"""Run a command as if nothing stood between it and its caller, and keep some of its output."""

import os
import re
import resource
import select
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple, NoReturn

from selfimprove.core import limits

_STDIN, _STDOUT, _STDERR = range(3)
_PIPE_BYTES = 1024 * 1024  # the most that a pipe holds, so one read empties it
_POLL_SECONDS = 0.1

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_REQUESTS_TO_STOP = (*_FROM_KEYBOARD, signal.SIGHUP, signal.SIGTERM)
_PASSED_ON = (*_REQUESTS_TO_STOP, signal.SIGUSR1, signal.SIGUSR2)


class Ending(NamedTuple):
    returncode: int  # negative for death by a signal
    output: str
    interrupted: bool = False  # it was told to stop, or its reader left

    @property
    def exit_code(self) -> int:
        """Return the exit code as a shell reports it."""
        return self.returncode if self.returncode >= 0 else 128 - self.returncode


def run(command: Sequence[str]) -> Ending:
    # Only a single pipe keeps the order in which the command wrote to its two streams.
    stderr = subprocess.STDOUT if _streams_are_one_file() else subprocess.PIPE
    try:
        # Inherited descriptors stay open, for `diff <(a) <(b)` and make's job server.
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, close_fds=False)
    except OSError as error:
        return _cannot_start(command[0], error)
    pipes = {_STDOUT: child.stdout, _STDERR: child.stderr}
    relays = [_Relay(pipe, target) for target, pipe in pipes.items() if pipe]
    with _passing_signals(child) as received:
        _relay_until_exit(child, relays)
        returncode = child.wait()

    last_words = signal.strsignal(-returncode) if returncode < 0 else None
    output = "\n".join(filter(None, [*(relay.excerpt.text() for relay in relays), last_words]))
    told_to_stop = any(number in _REQUESTS_TO_STOP for number in (*received, -returncode))
    reader_left = any(relay.cut_off for relay in relays) and re.search(
        r"(?i)broken pipe|EPIPE", output
    )
    return Ending(returncode, output, told_to_stop or bool(reader_left))


def end_alike(ending: Ending) -> NoReturn:
    """End this process as the command ended. A shell stops a loop only for a real signal."""
    if (number := -ending.returncode) > 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # keep the command's core file
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    sys.exit(ending.exit_code)


def tell(text: str) -> None:
    """Print a line on stderr, if anybody still reads it."""
    with suppress(OSError):
        _write(_STDERR, f"{text}\n".encode(errors="replace"))


class Excerpt:
    """The start and the end of a stream."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._has_gap = False

    def add(self, chunk: bytes) -> None:
        """Add output, keeping only the start and the end once it grows long."""
        self._kept += chunk
        if len(self._kept) > 2 * limits.RUN_KEPT_BYTES:
            del self._kept[limits.RUN_KEPT_BYTES : -limits.RUN_KEPT_BYTES]
            self._has_gap = True

    def text(self) -> str:
        kept = bytes(self._kept)
        if self._has_gap:
            # Half a secret cannot be recognised, so the lines that the gap runs through go too.
            # A huge line stays: its broken edge is then far from the ends that an event keeps.
            gap, reach = limits.RUN_KEPT_BYTES, limits.RUN_KEPT_BYTES // 4
            before, after = kept.rfind(b"\n", gap - reach, gap), kept.find(b"\n", gap, gap + reach)
            start, end = kept[: gap if before < 0 else before], kept[max(gap, after + 1) :]
            kept = start + b"\n[...]\n" + end
        return kept.decode(errors="replace").rstrip()


class _Relay:
    """Copies one of the command's streams to ours, and keeps an excerpt."""

    def __init__(self, pipe: IO[bytes], target: int) -> None:
        self.pipe = pipe
        self.target = target
        self.cut_off = False
        self.excerpt = Excerpt()

    def fileno(self) -> int:
        return self.pipe.fileno()

    def copy(self) -> None:
        """Pass one chunk of output on, and add it to the excerpt."""
        chunk = os.read(self.fileno(), _PIPE_BYTES)
        self.excerpt.add(chunk)
        try:
            _write(self.target, chunk)
        except OSError:
            self.cut_off = True
        if self.cut_off or not chunk:
            self.pipe.close()  # the command meets a closed pipe, just as it would without us


def _streams_are_one_file() -> bool:
    with suppress(OSError):
        return os.path.sameopenfile(_STDOUT, _STDERR)
    return False


def _relay_until_exit(child: subprocess.Popen[bytes], relays: list[_Relay]) -> None:
    def still_open() -> list[_Relay]:
        return [relay for relay in relays if not relay.pipe.closed]

    def copy(wait: float) -> None:
        """Pass on a chunk from each pipe that has output within this wait."""
        for relay in select.select(still_open(), [], [], wait)[0]:
            relay.copy()

    while still_open() and child.poll() is None:
        copy(_POLL_SECONDS)
    copy(0)  # its last output
    copy(0)  # the end of each stream
    # Whatever it left running in the background must neither hold us up nor lose its output.
    for relay in still_open():
        with suppress(OSError):
            subprocess.Popen(
                ["cat"],
                stdin=relay.pipe,
                stdout=relay.target,
                stderr=subprocess.DEVNULL,
                env={"PATH": os.defpath},
            )


@contextmanager
def _passing_signals(child: subprocess.Popen[bytes]) -> Iterator[list[int]]:
    """Pass signals on to the child during the block, and yield the list of those received."""
    received: list[int] = []

    def pass_on(number: int, _frame: object) -> None:
        received.append(number)
        # A terminal signals the command itself, and many take a second Ctrl-C as "quit at once".
        if not (number in _FROM_KEYBOARD and _in_foreground()):
            child.send_signal(number)

    before = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    for descriptor in (_STDIN, _STDOUT, _STDERR):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def _cannot_start(program: str, error: OSError) -> Ending:
    """Say why a program cannot start, and end with a shell's exit code for that."""
    missing = isinstance(error, FileNotFoundError) or not program
    reason = "command not found" if missing and "/" not in program else error.strerror
    tell(complaint := f"{program}: {reason}")
    return Ending(127 if missing else 126, complaint)


def _write(descriptor: int, data: bytes) -> None:
    """Write all of the data, also to a non-blocking descriptor."""
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:  # some callers, Node among them, hand over non-blocking pipes
            select.select([], [descriptor], [])
