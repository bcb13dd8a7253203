import pytest

from tests.support.transcripts import ClaudeSession, CodexSession, OpenClawSession, PiSession


@pytest.fixture(params=[ClaudeSession, CodexSession, OpenClawSession, PiSession])
def session(request):
    """An empty session of each runtime."""
    return request.param()
