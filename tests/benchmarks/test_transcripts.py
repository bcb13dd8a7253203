import pytest

from tests.benchmarks import transcripts
from tests.support.corpus import needs_corpus

pytestmark = needs_corpus


@pytest.mark.parametrize("name", transcripts.FOLDERS)
@pytest.mark.parametrize("measure", transcripts.TARGETS)
def test_scanning_meets_its_target(measure, name):
    score = measure(transcripts.FOLDERS[name])
    assert score.meets(transcripts.TARGETS[measure]), score
