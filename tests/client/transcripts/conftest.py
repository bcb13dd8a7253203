import pytest

from tests.support.transcripts import ClaudeSession, CodexSession, OpenClawSession, PiSession


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture(params=[ClaudeSession, CodexSession, OpenClawSession, PiSession])
def session(request):
    """An empty session of each runtime."""
    return request.param()
