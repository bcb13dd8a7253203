import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.capture import events
from selfimprove.core.redaction import MARK, redact
from selfimprove.core.text import clean, clean_name
from tests.support import fake_secrets as fake
from tests.support import tool_output


def sent(command, output, **more):
    origin = {"runtime": "run", "session": "", "call_id": "1", "repo": "", "occurred_at": None}
    return events.failure(tool="sh", command=command, output=output, exit_code=1, **origin | more)


@pytest.mark.parametrize("line", tool_output.SECRETS, ids=lambda line: line[:40])
def test_a_secret_in_a_tools_output_goes(line):
    case = tool_output.build(line)
    assert case.secrets
    assert tool_output.leaks(case.secrets, str(sent(case.command, case.output))) == []


@pytest.mark.parametrize("line", tool_output.HARMLESS, ids=lambda line: line[:40])
def test_ids_digests_paths_and_code_stay(line):
    case = tool_output.build(line)
    event = sent(case.command, case.output)
    assert (event["command"], event["output"]) == (case.command, case.output.strip())


@pytest.mark.parametrize("kind", ["a20", "a40", "z32", "b30", "b32", "l32", "c32", "h32", "h48"])
def test_random_keys_go_with_no_context(kind):
    cases = [tool_output.build(f"got §{kind} here", seed) for seed in range(200)]
    assert sum(bool(tool_output.leaks(it.secrets, redact(it.output))) for it in cases) <= 2


@given(st.integers(1, 39), st.sampled_from("\u200b\u200d\u2060\ufeff\xad"))
def test_an_invisible_character_does_not_split_a_token(at, invisible):
    token = fake.github_token()
    assert clean(f"bad {token[:at]}{invisible}{token[at:]}", 100) == f"bad {MARK}"


def test_joiners_stay_in_scripts_that_need_them():
    assert clean("می\u200cخواهم", 100) == "می\u200cخواهم"


def test_a_secret_that_only_the_recovery_names_goes_from_the_whole_event():
    secret = "winter2031"
    recovery = events.Recovery("2", "sh", f"login --password {secret}", [("sh", f"echo {secret}")])
    assert secret not in str(sent(f"login {secret}", f"unexpected {secret}", recovery=recovery))


def test_a_random_id_stays_an_id():
    session = fake.noise(24)
    assert sent("ls", "", session=session)["session"] == session
    assert clean_name(fake.github_token()) == MARK
