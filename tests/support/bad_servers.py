"""Loopback servers that misbehave, and a tap that shows what is sent to the real one."""

import http.client
import json
import socket
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

from tests.support.installation import REAL_HOOKS


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path.removeprefix("/api/v1"), json.loads(body or "null")))
        with suppress(ConnectionError):
            self.server.behave(self, body)

    do_GET = do_POST  # noqa: N815

    def answer(self, status, content, retry_after=None):
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self, behave):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behave = behave
        self.requests = []
        self.released = threading.Event()
        self.env = {"SELFIMPROVE_URL": f"http://127.0.0.1:{self.server_port}"}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def batches(self):
        return [body["events"] for route, body in self.requests if route == "/events"]


class StalledStub(Stub):
    """A server that never finishes an answer. Its clients have their real deadlines."""

    def __init__(self, behave):
        super().__init__(behave)
        self.env |= REAL_HOOKS


def silent():
    """Holds every connection, without a word, until the test is over."""
    return StalledStub(lambda handler, body: handler.server.released.wait())


def dripping():
    """Sends a byte often enough that no socket times out, and never finishes."""

    def drip(handler, body):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
        while not handler.server.released.wait(0.05):
            handler.wfile.write(b" ")

    return StalledStub(drip)


def answering(status, content):
    return Stub(lambda handler, body: handler.answer(status, content))


@contextmanager
def stopped():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield SimpleNamespace(
            env={"SELFIMPROVE_URL": f"http://127.0.0.1:{reserved.getsockname()[1]}"}
        )


def tap(site, lets_through=lambda stub: True):
    """Passes requests on to the real server. Those that it does not let through get a 502."""

    def forward(handler, body):
        if not lets_through(handler.server):
            return handler.answer(502, b"<h1>Bad Gateway</h1>")
        with closing(http.client.HTTPConnection(urlsplit(site.url).netloc)) as connection:
            connection.request(handler.command, handler.path, body, dict(handler.headers))
            response = connection.getresponse()
            return handler.answer(response.status, response.read())

    return Stub(forward)
