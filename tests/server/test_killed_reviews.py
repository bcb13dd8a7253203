import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.installation import ROOT, Installation

pytestmark = pytest.mark.database


@pytest.mark.slow
def test_a_review_killed_at_any_write_loses_nothing_and_doubles_nothing(tmp_path):
    env = Installation(tmp_path).env | {"SELFIMPROVE_ALLOWED_HOSTS": "testserver"}
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.support.killer"], cwd=ROOT, env=env
    )
    *killed, undisturbed = map(json.loads, printed.splitlines())
    assert len(killed) > 30
    assert [one["status"] for one in undisturbed["learnings"]] == [
        "promoted",
        "escalated",
        "promoted",
    ]

    for left in killed:
        fixable, *others = left["learnings"]
        assert others == undisturbed["learnings"][1:]
        assert left["patterns"] == 1
        if fixable["status"] == "promoted":
            assert fixable == undisturbed["learnings"][0]
            assert left["drafts"] == [["skill", 1], ["rule", 1]]
        else:  # the kill came during its one attempt
            assert (fixable["moves"], fixable["lessons"]) == (
                ["escalated", "fix-attempted", "reviewed"],
                0,
            )
            assert left["drafts"] == []  # a skill needs a lesson
        told = Counter(key.partition(":")[0] for key in left["notices"])
        escalated = sum(one["status"] == "escalated" for one in left["learnings"])
        # Only the agent's own draft asks for a decision: the others go with their lessons.
        assert (told["escalation"], told["pattern"], told["draft"]) == (escalated, 1, 1)
        assert set(left["notices"].values()) == {1}
