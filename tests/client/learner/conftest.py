from tests.client.transcripts.conftest import session  # noqa: F401
