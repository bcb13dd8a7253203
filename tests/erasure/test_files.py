"""On a real server, the database's own files keep no trace."""

import hashlib

import pytest

from tests.support.installation import POSTGRESQL
from tests.support.team import failure


def copies(site, text):
    files = list(site.server.data.glob("selfimprove.db*"))
    return sum(file.read_bytes().lower().count(text.lower().encode()) for file in files)


@pytest.mark.slow
def test_a_purged_secret_and_a_deleted_learning_leave_the_files(site):
    secret, word = hashlib.sha256(b"like a commit").hexdigest()[:40], "zqwalrusqz"
    admin, on_sqlite = site.api("admin"), not POSTGRESQL
    for batch in range(3):  # enough for pages to split, and for the index to have several segments
        events = [
            failure(command=f"tool{number % 9} {secret}", output=f"Error: {secret} {'x' * number}")
            for number in range(40)
        ]
        admin.post("/events", {"events": events})
        doomed = admin.post("/learnings", {"type": "error", "context": f"{word} {batch}"})
        assert copies(site, word) or not on_sqlite
        admin.request("DELETE", f"/learnings/{doomed['id']}")
        assert copies(site, word[2:]) == 0
    assert copies(site, secret) > 200 or not on_sqlite

    answer = admin.post("/data/purge", {"secret": secret})
    assert (answer["rows"]["events"], answer["files_rewritten"]) == (120, on_sqlite)
    assert copies(site, secret[2:10]) == copies(site, secret[-8:]) == 0
    assert secret not in site.server.log.read_text()
    assert admin.get("/learnings", q=secret)["count"] == 0
    assert admin.get("/learnings", q="tool3")["count"] > 0
