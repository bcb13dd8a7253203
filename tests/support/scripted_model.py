"""A model's server on loopback, which speaks OpenAI's and Anthropic's protocols from a script."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.fake_secrets import noise

PROVIDERS = ["openai", "anthropic"]
KEY = noise(24, seed="model")  # with no shape that redaction would know
LESSON = "Stop the development server before you migrate: it holds the database's lock."
INPUT_TOKENS, OUTPUT_TOKENS = 700, 80


def diagnosis(**changes):
    return {
        "fixable": True,
        "error_type": "omission",
        "root_cause": "The development server had the database open.",
        "correct_version": "make stop && python migrate.py",
        "lesson": LESSON,
        "behaviour_change": "Look for a running server first.",
        "confidence": "high",
    } | changes


@dataclass
class Says:
    """A reply with status 200. `ending` is "stop", "cut" or "refusal"."""

    text: str | None = None
    call: dict | None = None
    ending: str = "stop"
    usage: bool = True

    def render(self, provider):
        return 200, self._anthropic() if provider == "anthropic" else self._openai(), {}

    def _openai(self):
        message = {"role": "assistant", "content": self.text}
        reason = "length" if self.ending == "cut" else "stop"
        if self.call:
            function = {"name": "answer", "arguments": json.dumps(self.call)}
            message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
        if self.ending == "refusal":
            message["refusal"] = "I cannot help with that."
        choice = {"index": 0, "message": message, "finish_reason": reason}
        body = {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted"}
        if self.usage:
            body["usage"] = {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            }
        return body | {"choices": [choice]}

    def _anthropic(self):
        content = [{"type": "text", "text": self.text}] if self.text else []
        if self.call:
            content.append({"type": "tool_use", "id": "t1", "name": "answer", "input": self.call})
        reasons = {"stop": "end_turn", "cut": "max_tokens", "refusal": "refusal"}
        tokens = (INPUT_TOKENS, OUTPUT_TOKENS) if self.usage else (0, 0)
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": content,
            "stop_reason": reasons[self.ending],
            "usage": dict(zip(["input_tokens", "output_tokens"], tokens, strict=True)),
        }


@dataclass
class Fails:
    status: int
    message: str = "Try again later."
    kind: str = "error"

    def render(self, provider):
        body = {"type": "error", "error": {"type": self.kind, "message": self.message}}
        return self.status, body, {"Retry-After": "0", "X-Should-Retry": "true"}


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)

    def render(self, provider):
        return self.status, self.body, self.headers


def answers(**changes):
    return Says(json.dumps(diagnosis(**changes)))


@dataclass
class Received:
    path: str
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]


class ScriptedModel(ThreadingHTTPServer):
    """Gives its replies in turn, and the last for ever. A reply may be a function that makes it."""

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.requests, self.replies = provider, [], [answers()]
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")
        self.env = {
            "SELFIMPROVE_MODEL": f"{provider}:scripted",
            "SELFIMPROVE_MODEL_URL": self.url,
            "SELFIMPROVE_MODEL_KEY": KEY,
        }

    def script(self, *replies):
        self.replies = list(replies)

    def hang(self):
        self.closing.wait()
        return answers()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        server.requests.append(Received(self.path, headers, text))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        status, body, extra = (reply() if callable(reply) else reply).render(server.provider)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        kind = "text/html" if isinstance(body, str) else "application/json"
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **extra}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(provider="openai"):
    with ScriptedModel(provider) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


@pytest.fixture(name="model")
def configured_model(request, settings):
    """A scripted server as this process's model. `both_providers` runs a test on each."""
    with serving(getattr(request, "param", "openai")) as server:
        settings.MODEL, settings.MODEL_URL, settings.MODEL_KEY = server.env.values()
        yield server


both_providers = pytest.mark.parametrize("model", PROVIDERS, indirect=True)
