import pytest

from tests.benchmarks import grouping
from tests.support.corpus import needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("name", grouping.SETS)
def test_grouping_meets_its_target(name):
    load, target = grouping.SETS[name]
    found = grouping.score(load())
    assert target.is_met_by(found), found


@pytest.mark.parametrize("sent_as", ["", "Bash"])
def test_near_misses_are_kept_apart(sent_as):
    assert grouping.merged_near_misses(sent_as) == []
