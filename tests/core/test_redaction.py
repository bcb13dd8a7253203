import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.core.redaction import MARK, redact
from selfimprove.core.redaction.spans import mask
from tests.support import fake_secrets as fake
from tests.support.corpus import ROOT
from tests.support.harmless import HARMLESS

FRAGMENTS = [
    *["password", "API_KEY", "token", "--secret", "mysql -p", "curl -u ", "Cookie: ", "https://"],
    *"=:@;&,\"'\\ \n[]{}|",
    *["'\"'\"'", "'\\''"],
    *["ann", MARK, fake.password(), fake.github_token(), fake.pem_edge("BEGIN")],
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=20).map("".join)


@pytest.mark.parametrize("text", HARMLESS, ids=lambda text: text[:40])
def test_harmless_text_stays(text):
    assert redact(text) == text


@pytest.mark.slow
@given(texts)
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once


@given(texts, texts)
def test_nothing_around_a_token_can_shield_it(before, after):
    token = fake.github_token(seed=1)
    assert token[4:] not in redact(f"{before} {token} {after}")


def test_spans_that_overlap_or_touch_become_one_mark():
    assert mask("0123456789", [(7, 8), (2, 4), (1, 3), (4, 5)]) == f"0{MARK}56{MARK}89"


def test_a_mark_is_never_split():
    assert mask(f"a{MARK}b", [(3, 5)]) == f"a{MARK}b"


def test_a_hook_compiles_no_rule_and_imports_nothing_heavy_for_plain_text():
    program = """
import sys
from selfimprove.core.redaction import redact, rule
redact("ls: cannot access 'x': No such file or directory")
print(rule.regex.cache_info().currsize, {"dataclasses", "inspect", "typing"} & set(sys.modules))
"""
    command = [sys.executable, "-S", "-c", program]
    result = subprocess.run(command, cwd=ROOT, env={}, capture_output=True, text=True, check=True)
    assert result.stdout == "0 set()\n"
