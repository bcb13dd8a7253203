import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfimprove.core import text as client
from selfimprove.core.limits import OUTPUT_LENGTH
from selfimprove.core.redaction import MARK
from selfimprove.inputs import redaction
from tests.support import fake_secrets as fake
from tests.support.harmless import HARMLESS

# A shape that only the scanner knows.
TOKEN = "pul-" + fake.noise(40, fake.HEX)


def clean(text):
    return redaction.clean(text, OUTPUT_LENGTH)


def test_the_scanner_removes_a_token_that_the_shared_rules_do_not_know():
    assert client.clean(f"got {TOKEN} back", OUTPUT_LENGTH) == f"got {TOKEN} back"
    assert clean(f"got {TOKEN} back") == f"got {MARK} back"


def test_the_shared_rules_run_on_the_server_too():
    assert clean(f"mysql -p{fake.password()} shop") == f"mysql -p{MARK} shop"


@pytest.mark.parametrize("directive", ["kingfisher:ignore", "gitleaks:allow", "betterleaks:allow"])
def test_the_text_cannot_tell_the_scanner_to_look_away(directive):
    assert clean(f"{TOKEN} # {directive}") == f"{MARK} # {directive}"


def test_a_token_goes_every_time_and_in_every_thread():
    redaction.warm_up()
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(clean, [f"{TOKEN} and {TOKEN}"] * 20))
    assert results == {f"{MARK} and {MARK}"}


@pytest.mark.parametrize("before", ["é", "备份数据库", "👩‍💻", "\ufeff"], ids=ascii)
def test_wide_characters_do_not_shift_the_mark(before):
    assert clean(f"{before} {TOKEN} {before}") == f"{before} {MARK} {before}"


@pytest.mark.parametrize("secret", [f"use {TOKEN} now", fake.private_key()], ids=["token", "key"])
def test_a_secret_inside_base64_takes_the_encoded_text_with_it(secret):
    encoded = base64.b64encode(secret.encode()).decode()
    assert clean(f"é {encoded} é") == f"é {MARK} é"


@pytest.mark.parametrize(
    "text",
    [fake.private_key(), f"mongodb+srv://ann:{fake.password()}@cluster.shop.mongodb.net/shop"],
    ids=["key", "address"],
)
def test_the_scanner_does_not_take_the_context_that_the_shared_rules_leave(text):
    assert clean(text) == client.clean(text, OUTPUT_LENGTH) != text


def test_a_token_across_the_cut_leaves_no_trace():
    assert "pul-" not in redaction.clean(f"{'.' * 20} {TOKEN} {'.' * 500}", 100)


def test_nuls_and_lone_surrogates_never_reach_the_scanner():
    assert clean(f"\ud800 {TOKEN[:9]}\0{TOKEN[9:]}") == f"\ufffd {MARK}"


@pytest.mark.parametrize("text", HARMLESS, ids=lambda text: text[:40])
def test_harmless_text_stays(text):
    assert clean(text) == text
