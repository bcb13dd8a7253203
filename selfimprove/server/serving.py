"""`selfimprove serve`: listen, say where, and run the web and worker processes.

This process never loads Django, which would stay in memory for as long as it runs.
"""

import http.client
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing

import click

from selfimprove.llm import endpoint
from selfimprove.llm.errors import Unavailable
from selfimprove.server import file_locks, supervisor
from selfimprove.server.supervisor import Child

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


def serve(host: str, port: int, patience: int, *, with_worker: bool) -> None:
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        reachable = _EVERYWHERE.get(bound, bound)
        _allow_hosts(_in_url(reachable), host, socket.gethostname() if bound in _EVERYWHERE else "")
        children = [Child("web", str(listener.fileno()), [listener.fileno()])]
        if with_worker:
            children.append(Child("worker", str(patience)))
        url = f"http://{_in_url(reachable)}:{port}"
        _run(children, url, patience, is_ready=lambda: _answers(reachable, port))


def work(patience: int) -> None:
    """Run the worker without a dashboard."""
    _run([Child("worker", str(patience))], "", patience, is_ready=lambda: True)


def _run(children: list[Child], url: str, patience: int, is_ready: Callable[[], bool]) -> None:
    """Lock and prepare the data, then supervise the child processes."""
    _check_model()
    with ExitStack() as held:
        try:
            held.enter_context(file_locks.in_use())
        except OSError as error:
            raise click.ClickException(
                f"Cannot use the data: {error}\nCheck SELFIMPROVE_HOME."
            ) from error
        step = "prepare"
        try:
            if url:
                held.enter_context(file_locks.address())
        except BlockingIOError:
            step = "join"
        greeting = Child(step, url).run_once()
        supervisor.supervise(children, patience, is_ready, lambda: click.echo(greeting, nl=False))


def _check_model() -> None:
    """Refuse to start with a model setting that could only fail in every review."""
    model, url, key = (
        os.environ.get(f"SELFIMPROVE_MODEL{end}", "") for end in ("", "_URL", "_KEY")
    )
    try:
        if model.strip():
            endpoint.parse(model, url, key)
    except Unavailable as mistake:
        raise click.ClickException(str(mistake)) from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another address with --host or --port."
        ) from error


def _in_url(address: str) -> str:
    """Put an IPv6 address in brackets, as a URL needs."""
    return f"[{address}]" if ":" in address else address


def _allow_hosts(*names: str) -> None:
    """Add host names to the environment, from which the web process reads its settings."""
    allowed = [os.environ.get("SELFIMPROVE_ALLOWED_HOSTS", ""), *names]
    os.environ["SELFIMPROVE_ALLOWED_HOSTS"] = ",".join(filter(None, allowed))


def _answers(host: str, port: int) -> bool:
    """Say whether the web process answers its health check."""
    with closing(http.client.HTTPConnection(host, port, timeout=1)) as web:
        try:
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
