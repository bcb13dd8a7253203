"""Editing other people's JSON, JSON5 and TOML without disturbing it."""

import json
import tomllib

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.client.install import json_text, toml_text

OURS = {"command": "/a b/selfimprove", "args": ["mcp"], "env": {"HOME": "/h"}}
SERVER = ("mcp_servers", "selfimprove")

words = st.text(alphabet="ab/*\"'\\{}[],: é\n", max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n", "\n\t", "\r\n  ", " // it's }, \n", '/* " ] */', "\n\n"])


@st.composite
def loosely_written(draw, opening, closing):
    """An object or a list, with any spacing and comments between its tokens."""
    members = []
    for number, value in enumerate(draw(st.lists(values, max_size=3))):
        key = draw(st.sampled_from([f"k{number}", f"'k {number}'", f'"k{number}"']))
        label = f"{key}{draw(gaps)}:{draw(gaps)}" if opening == "{" else ""
        members.append(f"{draw(gaps)}{label}{json.dumps(value)}{draw(gaps)}")
    trailing = draw(st.sampled_from(["", ","])) if members else ""
    return f"{draw(gaps)}{opening}{','.join(members)}{trailing}{draw(gaps)}{closing}{draw(gaps)}"


@given(st.dictionaries(words, values), st.sampled_from([None, 0, 2, 4, "\t"]))
def test_json_stays_json_and_comes_back_the_same(document, indent):
    text = json.dumps(document, indent=indent)
    edited = json_text.put(text, ("ours",), OURS)
    assert json.loads(edited) == document | {"ours": OURS}
    assert json_text.remove(edited, ("ours",)) == text


@given(loosely_written("{", "}"))
def test_a_json5_object_comes_back_the_same(text):
    edited = json_text.put(text, ("ours",), OURS)
    assert json5.loads(edited) == json5.loads(text) | {"ours": OURS}
    assert json_text.remove(edited, ("ours",)) == text


@given(loosely_written("[", "]"))
def test_a_json5_list_comes_back_the_same(text):
    items = json5.loads(text)
    edited = json_text.put(text, (len(items),), "ours")
    assert json5.loads(edited) == [*items, "ours"]
    assert json_text.remove(edited, (len(items),)) == text


@given(loosely_written("{", "}"))
def test_any_member_can_be_removed_and_the_others_stay(text):
    document = json5.loads(text)
    for key in document:
        others = {name: value for name, value in document.items() if name != key}
        assert json5.loads(json_text.remove(text, (key,))) == others


def test_a_new_member_follows_the_files_indentation_and_line_ends():
    text = '{\r\n\t"a": 1 // why\r\n}\r\n'
    assert json_text.put(text, ("b",), [2]) == (
        '{\r\n\t"a": 1, // why\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "# only a comment",
        'model = "x"',
        'model = "x"\n\n\n',
        'model = "x"  # mine\r\n\r\n[tui]\r\nbell = true\r\n',
        '[mcp_servers.docs]\ncommand = "d"\n\n# about the screen\n[tui]\nbell = true\n# the end\n',
        "[mcp_servers]\n",
        '[mcp_servers]\ndocs = { command = "d" }\n',
        'mcp_servers.docs.command = "d"\n',
        'mcp_servers = {docs = {command = "d"}}\n',
        '[mcp_servers.selfimprove-old]\ncommand = "d"\n',
    ],
)
def test_toml_comes_back_the_same(text):
    edited = toml_text.put(text, SERVER, OURS)
    servers = tomllib.loads(text).get("mcp_servers", {}) | {"selfimprove": OURS}
    assert tomllib.loads(edited) == tomllib.loads(text) | {"mcp_servers": servers}
    assert toml_text.remove(edited, SERVER) == text


def test_a_toml_comment_added_below_our_table_outlives_it():
    later = "\n# about the screen\n[tui]\nbell = true\n"
    edited = toml_text.put('model = "x"\n', SERVER, OURS) + later
    assert toml_text.remove(edited, SERVER) == 'model = "x"\n' + later


def test_our_header_inside_a_toml_string_is_left_alone():
    text = 'notes = """\n[mcp_servers.selfimprove]\nis ours\n"""\n'
    restored = toml_text.remove(toml_text.put(text, SERVER, OURS), SERVER)
    assert tomllib.loads(restored) == tomllib.loads(text)
