"""A mistake in a transcript becomes a lesson that reaches the agent the next time."""

import pytest
from playwright.sync_api import expect

from tests.support.corpus import DATA, needs_corpus
from tests.support.hook_payloads import LOCKED, failed, hook
from tests.support.transcripts import ClaudeSession

pytestmark = pytest.mark.database

LESSON = "Ask the walrus before trying this again."
NO_MATCH = "String to replace not found in file."


def own_transcripts(folder):
    for name in ("monday", "tuesday"):
        session = ClaudeSession(name).say("Add a column").bash("python migrate.py", LOCKED, 1)
        session.call("Edit", {"file_path": "/work/api/models.py"}, NO_MATCH, error=True)
        session.write(folder / f"{name}.jsonl")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("transcripts", "fixed"),
    [
        pytest.param(own_transcripts, 1, id="own"),
        # Its edits that match nothing are two months apart, and so are not due.
        pytest.param(
            lambda _: DATA / "transcripts" / "claude-code", 0, id="real", marks=needs_corpus
        ),
    ],
)
def test_scan_review_resolve_and_recall(site, sign_in, tmp_path, transcripts, fixed):
    folder = transcripts(tmp_path)
    scanned = site.run("scan", folder).stdout
    assert "String to replace not found" in scanned
    assert f"{site.url}/p/{site.slug}/" in scanned
    outcome = site.json("review")
    assert outcome["fixed"] == fixed
    assert outcome["escalated"] >= 1

    first = site.api().get("/escalations")["items"][0]["learning"]
    event = site.api().get(f"/learnings/{first}/events")["items"][0]
    again = {"command": event["command"], "output": event["output"], "cwd": event["repo"]}
    assert hook(site, failed("toolu_before", session="before", **again)) is None

    page = sign_in()
    page.get_by_label("Lesson").fill(LESSON)
    page.get_by_role("button", name="Resolve", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Resolved")

    assert LESSON in hook(site, failed("toolu_after", session="after", **again))
    edit = failed("toolu_edit", session="after", tool_name="Edit", error=NO_MATCH)
    assert (hook(site, edit) or "").count("has to match the file exactly") == fixed
    assert LESSON in site.run("recall", "walrus").stdout
    page.goto(f"{site.url}/p/{site.slug}/learnings/{first}/")
    expect(page.locator(".figures")).to_contain_text("session shown in1")

    before = site.api().get("/learnings")
    assert site.json("scan", folder)["new"] == site.json("scan", "--rescan", folder)["new"] == 0
    assert site.api().get("/learnings") == before
