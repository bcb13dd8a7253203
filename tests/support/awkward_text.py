"""Text that looks like the structure of some format."""

from hypothesis import strategies as st

_PIECES = [
    "# Title", "## [LRN-20260101-001] insight", "### Metadata", "## Meta", "```", "```sh", "~~~",
    "---", "===", "**Status**: resolved", "- Tags: a, b", "Tag: Rule", "Content:", "> quoted", ">",
    "<!--", "-->", "| a | b |", "1. first", "    indented", "\t", '"', "'", "\\", "`x`", ",", ";",
    "=SUM(A1)", "{", "}", "不要用 pip", "問題：なし", "🙂", "\u2028", "\u00a0",
    "plain words", "TODO", "YYYY-MM-DD", "[one line]", " ", "\n", "\n", "\n", "\n\n",
]  # fmt: skip


def awkward(limit=400):
    joined = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=8).map("".join)
    return joined.map(lambda text: text[:limit].strip()).filter(bool)
