"""Start a server on this machine, and run its commands. The client never opens the database."""

import http.client
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from selfimprove.client import config
from selfimprove.client.api import Server
from selfimprove.client.errors import ClientError
from selfimprove.core import home, limits

USUAL_PORT = 8000
_PROGRAM = (sys.executable, "-P", "-m", "selfimprove")  # -P: import nothing from cwd


def is_ours() -> bool:
    """Tell whether this machine's agents use, or would use, a server on this machine."""
    saved = config.settings()
    return not os.environ.get("SELFIMPROVE_URL") and bool(
        saved.get("local") or not saved.get("url")
    )


def answers() -> bool:
    """Tell whether the server that this machine is connected to is up."""
    try:
        return "worker" in Server.configured(timeout=limits.CHECK_SECONDS).health()
    except (ClientError, OSError, http.client.HTTPException):
        return False


def saved_port() -> int:
    return urlsplit(config.address_and_token()[0]).port or USUAL_PORT


def free_port() -> int:
    """Choose the port that the server had before, or the usual one, or else any that is free."""
    with suppress(OSError), socket.create_server(("127.0.0.1", saved_port())):
        return saved_port()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def log_file() -> Path:
    return home.folder() / "serve.log"


def start(port: int) -> int:
    """Start a server that outlives this command, wait until it answers, and give its process id."""
    with log_file().open("w") as log:
        process = subprocess.Popen(
            [*_PROGRAM, "serve", f"--port={port}"],
            cwd=home.folder(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    wait(has_ended=lambda: process.poll() is not None)
    return process.pid


def wait(has_ended: Callable[[], bool] = lambda: False) -> None:
    """Wait until the server answers, or raise if it ends or takes too long."""
    give_up = time.monotonic() + limits.FIRST_START_SECONDS
    while not answers():
        if has_ended() or time.monotonic() > give_up:
            raise ClientError("The server did not start. Run `selfimprove serve` to see why.")
        time.sleep(0.2)


def run(*arguments: str) -> str:
    """Run one of the server's commands, and give what it printed."""
    done = subprocess.run([*_PROGRAM, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise ClientError(done.stderr.strip().removeprefix("Error: "))
    return done.stdout.strip()
