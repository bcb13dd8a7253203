import pytest

from tests.support.transcripts import (
    ClaudeSession,
    CodexSession,
    CopilotSession,
    GeminiSession,
    OpenClawSession,
    PiSession,
)


@pytest.fixture(
    params=[ClaudeSession, CodexSession, OpenClawSession, PiSession, GeminiSession, CopilotSession]
)
def session(request):
    """An empty session of each runtime."""
    return request.param()
