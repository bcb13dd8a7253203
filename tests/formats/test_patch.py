from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfimprove.core import limits
from selfimprove.formats import patch
from tests.support import fake_secrets
from tests.support.evolution import DIFF, MENDED

EMPTY_FILE = "diff --git a/new b/new\nnew file mode 100644\nindex 0000000..e69de29\n"


def test_it_lists_each_file_with_its_changed_lines():
    assert patch.loads(EMPTY_FILE + DIFF) == [("new", 0), ("sums.sh", 2)]


def test_content_that_looks_like_a_header_is_content():
    assert patch.loads(DIFF.replace(MENDED, "++ b/other\n")) == [("sums.sh", 2)]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (DIFF.replace("sums.sh", "../sums.sh"), "outside the repo"),
        (DIFF.replace("sums.sh", ".GIT/config"), "outside the repo"),
        (DIFF.replace("+++ b/sums.sh", "+++ b/other"), "not a plain git diff"),
        (DIFF + "--- a/other\n+++ b/other\n@@ -1 +1 @@\n-a\n+b\n", "not a plain git diff"),
        (DIFF.removesuffix("\n"), "not a plain git diff"),
        (DIFF.replace("100644", "120000"), "no plain text file"),
        (DIFF.replace("echo", "\u202eecho"), "control characters"),
        (DIFF.replace("echo", fake_secrets.github_token()), "looks like a secret"),
        (DIFF + " " * limits.DRAFT_LENGTH, "longer than"),
    ],
    ids=range(9),
)
def test_what_a_reader_could_not_see_or_should_not_is_refused(text, why):
    with pytest.raises(patch.InvalidPatch, match=why):
        patch.loads(text)


def test_unseen_characters_are_shown():
    assert patch.visible("+a\u200bb\r\n") == ["+a<U+200B>b␍"]


@given(st.lists(st.sampled_from((DIFF + EMPTY_FILE).splitlines(keepends=True)), max_size=12))
def test_any_shuffle_of_lines_is_refused_or_has_every_file_listed(lines):
    with suppress(patch.InvalidPatch):
        assert len(patch.loads("".join(lines))) == sum(one.startswith("diff ") for one in lines)
