import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.core.redaction import MARK
from selfimprove.core.text import clean, scrub, shorten
from tests.support import fake_secrets as fake

any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from("\x1b[m\r\n\0\ud800"))


def kept_and_cut(shortened):
    head, count, tail = re.split(r"\[… ([\d,]+) characters cut …\]", shortened)
    return len(head + tail), int(count.replace(",", ""))


@pytest.mark.parametrize(
    ("raw", "scrubbed"),
    [
        ("a\0b\x07c\x7f", "abc"),
        ("\x1b[1;31merror\x1b[0m\x1b(B", "error"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"),
        ("one\r\ntwo\rthree\n\tfour", "one\ntwo\nthree\n\tfour"),
        ("half \ud83d", "half \ufffd"),
        ("备份 é 👩‍💻", "备份 é 👩‍💻"),
    ],
    ids=ascii,
)
def test_scrubbing_leaves_only_what_can_be_read(raw, scrubbed):
    assert scrub(raw) == scrubbed


@given(any_text)
def test_scrubbed_text_can_be_stored_and_needs_no_second_scrub(text):
    scrubbed = scrub(text)
    assert b"\0" not in scrubbed.encode()
    assert scrub(scrubbed) == scrubbed


def test_shortened_text_keeps_its_start_and_end_and_says_how_much_went():
    shortened = shorten("start" + "." * 2_000 + "end", 40)
    assert shortened == "start..[… 1,994 characters cut …]....end"


@pytest.mark.parametrize(("limit", "shortened"), [(0, ""), (1, "…"), (5, "abcd…"), (8, "abcdefgh")])
def test_a_tiny_limit_gets_a_plain_ellipsis(limit, shortened):
    assert shorten("abcdefgh", limit) == shortened


@given(st.text(min_size=20), st.integers(0, 60))
def test_shortened_text_fits_and_needs_no_second_cut(text, limit):
    shortened = shorten(text, limit)
    assert len(shortened) <= limit
    assert shorten(shortened, limit) == shortened


def test_colour_codes_inside_a_token_do_not_hide_it():
    token = fake.github_token()
    assert clean(f"\x1b[31m{token[:4]}\x1b[0m{token[4:]}", 100) == MARK


@pytest.mark.parametrize("offset", range(0, 60, 3))
def test_a_secret_across_the_cut_leaves_no_trace(offset):
    secret = fake.noise(40)
    text = f"{'.' * offset} password={secret} {'.' * 500} password={secret} {'.' * offset}"

    cleaned = clean(text, 120)

    assert secret[:3] not in cleaned
    assert secret[-3:] not in cleaned
    assert clean(cleaned, 120) == cleaned


def test_only_the_ends_of_a_huge_text_are_read():
    text = "start " + "line\n" * 1_000_000 + " end"
    read = []

    cleaned = clean(text, 200, lambda window: read.append(window) or window)

    assert sum(map(len, read)) < 100_000
    assert cleaned.startswith("start line")
    assert cleaned.endswith("line\n end")
    assert sum(kept_and_cut(cleaned)) == len(text)


@pytest.mark.parametrize("padding", range(32_100, 32_200, 20))
def test_a_secret_across_the_edge_of_what_is_read_leaves_no_trace(padding):
    """NULs vanish, which brings the edge of each window right up to the part that is kept."""
    secret = fake.noise(100)
    nuls = "\0" * padding

    cleaned = clean(f"{nuls * 2} password={secret}{nuls}", 200)

    assert secret[-4:] not in cleaned


def test_a_huge_run_of_private_keys_leaves_no_trace():
    cleaned = clean((fake.private_key(50) + "\n") * 100, 8_000)
    assert not any(line[:8] in cleaned for line in fake.key_lines(50))
