import json
import time

from tests.support.bad_servers import Stub
from tests.support.hook_payloads import failed, hook

NOTHING = json.dumps({"lessons": [], "text": ""}).encode()


def too_fast(retry_after, times):
    def behave(handler, body):
        handler.server.moments.append(time.monotonic())
        if len(handler.server.moments) > times:
            return handler.answer(200, NOTHING)
        return handler.answer(429, b"<h1>Slow down</h1>", retry_after)

    stub = Stub(behave)
    stub.moments = []
    stub.env["SELFIMPROVE_TOKEN"] = "any"
    return stub


def test_a_command_waits_as_long_as_it_is_told_and_then_goes_on(machine):
    with too_fast("1", times=1) as stub:
        assert machine.json("recall", "anything", env=stub.env)["lessons"] == []
    first, second = stub.moments
    assert second - first >= 1


def test_hooks_spool_and_ask_nothing_until_the_time_is_up(machine):
    with too_fast("200", times=9) as stub:
        for call in ("toolu_1", "toolu_2"):
            assert hook(machine, failed(call), env=stub.env) is None
        refusal = machine.run("recall", "anything", env=stub.env, check=False)
    assert "too many requests" in refusal.stderr
    assert len(stub.moments) == 1
    assert len(list((machine.data / "spool").glob("*.json"))) == 2
