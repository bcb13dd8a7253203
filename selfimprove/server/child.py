"""A process of `selfimprove serve`: `prepare URL`, then `web SOCKET` and `worker PATIENCE`.

`join URL` takes the place of `prepare` while another `serve` runs on the same home.
"""

import gc
import logging
import os
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import click

from selfimprove.core import client_config, home, limits
from selfimprove.server import opening, startup

log = logging.getLogger("selfimprove.worker")

WEB_THREADS = 8
BEAT_SECONDS = 1


def main(name: str, argument: str) -> None:
    threading.Thread(target=_live_and_die_with_the_supervisor, daemon=True).start()
    if name in ("prepare", "join"):
        try:
            with opening.installation():
                click.echo(_prepare(argument) if name == "prepare" else _join(argument))
        except click.ClickException as error:
            sys.exit(f"Error: {error.message}")
    elif name == "web":
        _serve_requests(socket.socket(fileno=int(argument)))
    else:
        _work(int(argument))


def _live_and_die_with_the_supervisor() -> None:
    line = sys.stdin.fileno()
    with suppress(OSError):
        os.set_blocking(line, False)
        # The supervisor never writes, so there is something to read only when its end has closed.
        while not select.select([line], [], [], BEAT_SECONDS)[0]:
            with suppress(BlockingIOError):  # it has been stopped, as by Ctrl-Z
                os.write(line, b".")
    os.killpg(0, signal.SIGKILL)


def _prepare(url: str) -> str:
    """Note where the dashboard listens, if this `serve` has one, and give the greeting."""
    from django.conf import settings

    from selfimprove.inputs import redaction
    from selfimprove.server import first_run, greeting

    if not url:
        return greeting.of_a_worker()
    if not settings.SCANNER_CACHE_DIR.exists():
        redaction.warm_up()  # here, as compiling leaves memory behind that is never given back
    home.write(settings.ADDRESS_FILE, url)
    try:
        first_run.connect_local_client(url)
    except ValueError as error:
        click.echo(f"Left {client_config.path()} as it is, being damaged: {error}", err=True)
    return greeting.of_the_dashboard()


def _join(url: str) -> str:
    """Return the greeting for a second dashboard on the same data."""
    from selfimprove.server import greeting

    return greeting.of_a_second_dashboard(url)


def _serve_requests(listener: socket.socket) -> None:
    startup.load()
    import waitress
    from django.conf import settings

    from selfimprove.inputs import redaction
    from selfimprove.wsgi import application

    redaction.warm_up()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # waitress then finishes its requests
    proxy: dict[str, Any] = {
        "trusted_proxy": settings.PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }
    waitress.serve(
        application,
        sockets=[listener],
        threads=WEB_THREADS,
        ident="selfimprove",
        # Up to this size the API can say in JSON that a request is too large.
        max_request_body_size=2 * limits.REQUEST_BYTES,
        # Notice a client that has given up, and skip its request: it is in that client's spool.
        # After a stall, working through all of those would keep the server behind for long.
        channel_request_lookahead=1,
        **(proxy if settings.PROXY else {}),
    )


def _work(patience: int) -> None:
    """Run the worker cluster, waiting out any database outage."""
    startup.load()
    from django.db import connections

    from selfimprove.crons import liveness, worker
    from selfimprove.projects import outages

    liveness.watch(patience, on_hang=_give_up)
    # Or each forked process would copy all that is loaded, just by looking for garbage in it.
    os.register_at_fork(before=gc.freeze)
    while True:
        try:
            return worker.run()
        except Exception as error:
            if not (outage := outages.find_outage(error)):
                raise
            log.warning("The worker waits for the database: %s", outages.describe(outage))
            connections.close_all()
            time.sleep(outages.RETRY_SECONDS)


def _give_up(part: str) -> None:
    """Exit on a hang, so that the supervisor starts a new cluster."""
    log.warning("The worker's %s hangs.", part)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
