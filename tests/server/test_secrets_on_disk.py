import json

import pytest

from selfimprove.client.api import Server
from selfimprove.core import limits
from tests.support import fake_secrets
from tests.support.installation import Installation
from tests.support.team import failure
from tests.support.transcripts import ClaudeSession

SENTENCE = "Error: the password field is required"


@pytest.mark.slow
def test_no_file_of_the_server_or_client_holds_a_secret(tmp_path):
    """Most of them go past the client's redaction, straight to the API."""
    secrets = [fake_secrets.github_token(seed) for seed in range(8)]

    def across_the_cut(secret):
        return "x " * (limits.OUTPUT_LENGTH // 4 - 15) + secret + " y" * limits.OUTPUT_LENGTH

    with Installation(tmp_path, postgresql=None).serving() as server:
        session = ClaudeSession().bash(f"deploy {secrets[0]}", across_the_cut(secrets[1]), 1)
        session.bash("./signup", SENTENCE, 1)
        transcript = session.write(tmp_path / "s1.jsonl")
        server.run("scan", transcript)
        api = Server(server.url, json.loads((server.data / "client.json").read_text())["token"])
        raw = failure(
            command=f"deploy {secrets[2]}",
            output=f"{secrets[3]} {across_the_cut(secrets[4])}",
            repo=f"https://ada:{secrets[5]}@example.com/acme/api.git",
        )
        api.post("/events", {"events": [raw, {"id": "bad", "type": secrets[6]}]})
        api.post("/learnings", {"type": "error", "context": "Tagged", "tags": [secrets[7]]})
        server.run("review")

        files = [path for path in server.home.rglob("*") if path.is_file()]
        assert any(path.name.endswith("-wal") for path in files)
        stored = b"".join(path.read_bytes() for path in files).lower()

    assert b"the password field is required" in stored
    pieces = [secret[at : at + 10] for secret in secrets for at in range(4, len(secret) - 10, 5)]
    assert [piece for piece in pieces if piece.lower().encode() in stored] == []
