"""Serve a stand-in on a free port of this machine."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer, content_type):
    """Give the address. `answer` takes a request's path and body, and gives a text or None."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            text = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            with suppress(ConnectionError):  # a runtime that is stopped leaves its last request
                self.send_response(404 if text is None else 200)
                self.send_header("Content-Type", content_type)
                self.end_headers()
                self.wfile.write((text or "").encode())

        def do_GET(self):
            self.do_POST()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
