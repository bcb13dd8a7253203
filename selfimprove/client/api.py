"""The server's HTTP API. Standard library only, because hooks use it."""

import http.client
import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.utils import formatdate
from functools import cached_property
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlencode, urlsplit

from selfimprove.client import config
from selfimprove.client.capture import privacy, secrets
from selfimprove.client.errors import NotConnected, Refused, Unreachable
from selfimprove.core import home, limits
from selfimprove.core.vocabulary import HOOK_HEADER

TIMEOUT_SECONDS = 60.0
_API = "/api/v1"
_RETRY_FOLDER = "retry-after"

Body = bytes | IO[bytes] | None  # JSON, or a file to upload


def base_url(url: str) -> str:
    """Return the server's own address, also when that of its API was given."""
    return url.rstrip("/").removesuffix(_API)


def _without_known_secrets(body: object) -> object:
    try:
        cwd = str(Path.cwd())
    except OSError:  # it has been removed
        cwd = ""
    return secrets.hide(body, secrets.known(cwd))


class Server:
    hook = ""  # the runtime, when a hook is asking

    def __init__(self, url: str, token: str, *, timeout: float = TIMEOUT_SECONDS) -> None:
        if not url.startswith(("http://", "https://")):
            raise NotConnected(f"The server's address must start with http:// or https://: {url}")
        if not (token.isascii() and token.isprintable()):
            raise NotConnected("The token holds characters that no token has. Copy it again.")
        self.url = base_url(url)
        self.token = token
        self.timeout = timeout

    @classmethod
    def configured(cls, *, timeout: float = TIMEOUT_SECONDS) -> "Server":
        """Return the server that this machine is connected to, or say why there is none."""
        if privacy.in_cycle():
            raise NotConnected("Nothing is sent from an evolver's cycle. Carry on without it.")
        url, token = config.address_and_token()
        if not (url and token):
            raise NotConnected(
                "This machine knows no server. Start one with `selfimprove serve`, "
                "or join one with `selfimprove connect URL`."
            )
        return cls(url, token, timeout=timeout)

    def get(self, route: str, **query: object) -> Any:
        return self.request("GET", f"{route}?{urlencode(query)}" if query else route)

    def post(self, route: str, body: object) -> Any:
        return self.request("POST", route, body)

    def request(self, method: str, route: str, body: object = None) -> Any:
        """Call a route under /api/v1 and give its JSON answer."""
        sent = None if body is None else json.dumps(_without_known_secrets(body)).encode()
        with self.stream(method, route, sent) as response:
            answer = _parse(response)
        if answer is None:
            raise self._no_result(response.status)
        return answer

    @contextmanager
    def stream(
        self, method: str, route: str, body: Body = None, *, read_timeout: float | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        """Call a route under /api/v1 and yield its successful response, unread."""
        try:
            with self._send_when_allowed(method, route, body, read_timeout) as response:
                if response.status >= 300:
                    if (answer := _parse(response)) is None or response.status >= 500:
                        raise self._no_result(response.status)
                    detail = answer.get("detail", f"HTTP {response.status}")
                    raise Refused(response.status, str(detail))
                yield response
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unreachable(
                f"No answer from {self.url} ({error}). Is `selfimprove serve` running there?"
            ) from error

    def health(self) -> dict[str, Any]:
        """Fetch the health report, which is empty if the answer is not a JSON object."""
        with self._send("GET", "/healthz", None, None) as response:
            return _parse(response) or {}

    def _no_result(self, status: int) -> Unreachable:
        """Build the error for a response that holds no result."""
        return Unreachable(
            f"{self.url} answered HTTP {status} with no result. "
            "Check the address and the server's log."
        )

    @contextmanager
    def _send_when_allowed(
        self, method: str, route: str, body: Body, read_timeout: float | None
    ) -> Iterator[http.client.HTTPResponse]:
        """Send a request, and again after a 429's wait if the timeout has room for that."""
        give_up, wait = time.monotonic() + self.timeout, _seconds_to_wait(self.token)
        while not wait or time.monotonic() + wait < give_up:
            time.sleep(wait)
            with self._send(method, f"{_API}{route}", body, read_timeout) as response:
                if response.status != http.HTTPStatus.TOO_MANY_REQUESTS:
                    yield response
                    return
                wait = _save_retry_after(self.token, response.getheader("Retry-After", ""))
        raise Unreachable(
            f"{self.url} has had too many requests. Try again in {max(1, wait):.0f} s."
        )

    @contextmanager
    def _send(
        self, method: str, path: str, body: Body, read_timeout: float | None
    ) -> Iterator[http.client.HTTPResponse]:
        address = urlsplit(self.url)
        secure = address.scheme == "https"
        connect = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        headers |= {HOOK_HEADER: self.hook} if self.hook else {}
        headers["Date"] = formatdate(usegmt=True)  # by which the server corrects a fast clock
        if not (body is None or isinstance(body, bytes)):
            size = str(body.seek(0, os.SEEK_END))
            headers |= {"Content-Type": "application/octet-stream", "Content-Length": size}
            body.seek(0)
        with closing(connect(address.netloc, timeout=self.timeout)) as connection:
            if read_timeout:
                connection.connect()
                connection.sock.settimeout(read_timeout)
            connection.request(method, f"{address.path}{path}", body, headers)
            with connection.getresponse() as response:
                yield response


class DeadlineClient(Server):
    """A client that allows `timeout` seconds for all its requests together.

    A socket's timeout covers neither a name lookup nor an answer that arrives drop by drop. So each
    request runs on a daemon thread, which is left behind when the time is up.
    """

    @cached_property
    def _deadline(self) -> float:
        return time.monotonic() + self.timeout

    def request(self, method: str, route: str, body: object = None) -> Any:
        """Call a route in a thread, and give up when the deadline passes."""
        outcome: list[Any] = []

        def ask() -> None:
            try:
                outcome.append(Server.request(self, method, route, body))
            except Exception as error:
                outcome.append(error)

        if (remaining := self._deadline - time.monotonic()) > 0:
            thread = threading.Thread(target=ask, daemon=True)
            thread.start()
            thread.join(remaining)
        if not outcome:
            raise Unreachable(
                f"No answer from {self.url} within {self.timeout:g} s. "
                "Check that `selfimprove serve` is running there and is not overloaded."
            )
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]


def _parse(response: http.client.HTTPResponse) -> dict[str, Any] | None:
    """Return a response's JSON object, or None if it is not one."""
    content = response.read()
    try:
        answer = json.loads(content)
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None


def _save_retry_after(token: str, retry_after: str) -> int:
    """Save a 429's wait on disk, as each hook is a new process, and return it in seconds.

    Our server names seconds. For a proxy's date, or nothing, the wait is one second.
    """
    seconds = int(retry_after) if retry_after.isdecimal() and len(retry_after) < 10 else 1
    seconds = min(max(1, seconds), limits.RETRY_AFTER_SECONDS)
    until = time.time() + seconds
    with suppress(OSError):
        home.folder(_RETRY_FOLDER)
        _retry_file(token).touch()
        os.utime(_retry_file(token), (until, until))
    return seconds


def _seconds_to_wait(token: str) -> float:
    try:
        left = _retry_file(token).stat().st_mtime - time.time()
    except OSError:
        return 0
    return left if 0 < left <= limits.RETRY_AFTER_SECONDS else 0  # the clock may have been set


def _retry_file(token: str) -> Path:
    """Return the file whose modification time says when this token may send again."""
    return home.location() / _RETRY_FOLDER / config.short_hash(token)
