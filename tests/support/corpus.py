"""The public benchmark data, which is kept outside the repository."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("SELFIMPROVE_TEST_DATA", ROOT.parent / "shared" / "data"))
MISSING = "no benchmark data: point SELFIMPROVE_TEST_DATA at it"

needs_corpus = pytest.mark.skipif(not DATA.is_dir(), reason=MISSING)


def rows(name):
    with (DATA / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
