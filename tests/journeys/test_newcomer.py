import pytest
from playwright.sync_api import expect

from tests.support.hook_payloads import LOCKED, failed, hook
from tests.support.transcripts import ClaudeSession


@pytest.mark.slow
def test_the_first_page_leads_to_a_first_approved_lesson(site, sign_in):
    for name in ("monday", "tuesday"):
        session = ClaudeSession(name).say("Add a column").bash("python migrate.py", LOCKED, 1)
        session.write(site.home / ".claude" / "projects" / "api" / f"{name}.jsonl")
    page = sign_in(timezone_id="Europe/Berlin", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Use Europe/Berlin").click()
    expect(page.get_by_text("runs at 23:00 in Europe/Berlin")).to_be_visible()
    expect(page.get_by_role("button", name="Use Europe/Berlin")).to_be_hidden()

    page.get_by_role("button", name="Copy selfimprove setup").click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "selfimprove setup"
    site.run("scan")
    page.get_by_role("button", name="Review now").click()  # it appears with no reload
    page.get_by_label("Lesson").fill("Stop the server first.")
    page.get_by_role("button", name="Resolve", exact=True).click()
    expect(page.get_by_role("heading", name="Nothing needs you")).to_be_visible()

    [learning] = site.api().get("/learnings")["items"]
    assert learning["lesson"]["trust"] == "approved"
    repo = site.api().get(f"/learnings/{learning['id']}/events")["items"][0]["repo"]
    assert "Stop the server first." in hook(site, failed(session="wednesday", cwd=repo))


@pytest.mark.slow
def test_the_example_is_labelled_and_one_click_removes_it(site, sign_in):
    page = sign_in()
    page.get_by_role("button", name="Open an example project").click()
    expect(page.get_by_text("This is an example project")).to_be_visible()
    example = page.url
    assert example in site.run("demo").stdout
    page.get_by_role("button", name="Remove the example").click()
    expect(page.get_by_text("Removed the example project")).to_be_visible()
    assert page.request.get(example).status == 404
