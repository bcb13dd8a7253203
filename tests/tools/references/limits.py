"""The page of limits, from `core/limits.py`. The comment above a limit is its reason."""

import re
from pathlib import Path

from selfimprove.core import limits
from tests.tools.references.markdown import table

TITLE = "Limits"
_GROUP = re.compile(r"((?:^# .*\n)+)((?:^[A-Z_]+\b.* = .*\n)+)", re.MULTILINE)
_LIMIT = re.compile(r"^([A-Z_]+)\b.*?(?:  # (.*))?$", re.MULTILINE)


def sections():
    yield (
        "These are fixed in [`core/limits.py`](../selfimprove/core/limits.py). "
        "Lengths are in characters."
    )
    yield table(("Limit", "Reason"), _rows())


def _rows():
    for comment, assignments in _GROUP.findall(Path(limits.__file__).read_text()):
        lines = [
            f"`{name}` = {getattr(limits, name):,}" + (f" ({note})" if note else "")
            for name, note in _LIMIT.findall(assignments)
        ]
        yield "<br>".join(lines), re.sub(r"(?m)^# ", "", comment)
