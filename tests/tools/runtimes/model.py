"""A scripted model on loopback that keeps requests. It speaks OpenAI, Anthropic and Gemini."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from tests.tools.runtimes import loopback

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


@dataclass
class Model:
    url: str = ""
    calls: list = field(default_factory=list)  # one for each request; then "Done."
    requests: list = field(default_factory=list)
    numbers: count = field(default_factory=count)
    subagent: "Model | None" = None
    parents_prompt: str = ""

    def script(self, *calls):
        """Each is a call, a list of calls, or a function that makes one from the request."""
        self.calls, self.requests = list(calls), []

    def script_subagent(self, parents_prompt, *calls):
        """Give these calls to the agent whose requests lack that prompt."""
        self.parents_prompt, self.subagent = parents_prompt, Model(calls=list(calls))
        self.subagent.numbers = self.numbers

    def answer(self, route, request):
        if self.subagent and self.parents_prompt not in json.dumps(request):
            return self.subagent.answer(route, request)
        call = None
        # A request for a title or a summary offers no tools, and is no step of the turn.
        if request.get("tools") or '"additional_tools"' in json.dumps(request):
            self.requests.append(json.dumps(request, ensure_ascii=False))
            call = self.calls.pop(0) if self.calls else None
            call = call(self.requests[-1]) if callable(call) else call
        apis = {"responses": _response, "messages": _message, "streamGenerateContent": _content}
        speak = apis.get(route.rpartition(":")[2], _chat_completion)
        together = call if isinstance(call, list) else filter(None, [call])
        calls = {f"call{next(self.numbers)}": one for one in together}
        return speak(calls, f"reply{next(self.numbers)}")


@contextmanager
def running():
    model = Model()

    def answer(path, body):
        route = path.partition("?")[0].rpartition("/")[2]
        if not body or route.endswith(("count_tokens", ":countTokens", ":generateContent")):
            return None
        return model.answer(route, json.loads(body))

    with loopback.serving(answer, "text/event-stream") as url:
        model.url = f"{url}/v1"
        yield model


def _response(calls, name):
    content = [{"type": "output_text", "text": "Done."}]
    items = [
        {"type": "custom_tool_call", "call_id": call_id} | call
        if "input" in call
        else {"type": "function_call", "call_id": call_id} | _function(call)
        for call_id, call in calls.items()
    ] or [{"type": "message", "role": "assistant", "id": name, "content": content}]
    events = [
        {"type": "response.created", "response": {"id": name}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": name, "output": items, "usage": USAGE}},
    ]
    return _events(events)


def _message(calls, name):
    blocks = [
        (
            {"type": "tool_use", "id": f"toolu_{call_id}", "name": call["name"], "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])},
        )
        for call_id, call in calls.items()
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."})]
    message = {"id": name, "type": "message", "role": "assistant", "model": "scripted"}
    events = [{"type": "message_start", "message": message | {"content": [], "usage": USAGE}}]
    for index, (block, delta) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    end = {"stop_reason": "tool_use" if calls else "end_turn"}
    events += [{"type": "message_delta", "delta": end, "usage": USAGE}, {"type": "message_stop"}]
    return _events(events)


def _events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _content(calls, name):
    parts = [
        {"functionCall": {"name": it["name"], "args": it["arguments"]}} for it in calls.values()
    ]
    content = {"role": "model", "parts": parts or [{"text": "Done."}]}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    reply = {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
    return f"data: {json.dumps(reply | {'responseId': name})}\n\n"


def _chat_completion(calls, name):
    if calls:
        tool_calls = [
            {"index": index, "id": call_id, "type": "function", "function": _function(call)}
            for index, (call_id, call) in enumerate(calls.items())
        ]
        delta, reason = {"tool_calls": tool_calls}, "tool_calls"
    else:
        delta, reason = {"content": "Done."}, "stop"
    choices = [
        {"index": 0, "delta": {"role": "assistant"} | delta},
        {"index": 0, "delta": {}, "finish_reason": reason},
    ]
    chunks = [{"id": name, "object": "chat.completion.chunk", "choices": [it]} for it in choices]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def _function(call):
    return call | {"arguments": json.dumps(call["arguments"])}
