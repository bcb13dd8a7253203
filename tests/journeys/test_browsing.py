import pytest
from playwright.sync_api import expect

from tests.support.hook_payloads import failed, hook


@pytest.mark.slow
def test_a_teammate_adds_finds_and_reviews_a_learning(site, sign_in):
    site.api().post("/learnings", {"type": "error", "context": "Narwhal trouble"})
    page = sign_in()
    page.get_by_role("link", name="Learnings").click()
    page.get_by_role("link", name="Add a learning").click()
    page.get_by_label("What happened").fill("Walrus trouble")
    page.get_by_label("Lesson").fill("Feed it first.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Feed it first.")).to_be_visible()

    page.get_by_role("link", name="Learnings").first.click()
    page.get_by_role("searchbox").press_sequentially("walr")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert "q=wal" in page.url
    page.reload()
    expect(page.locator("tbody tr")).to_contain_text("Walrus trouble")

    page.get_by_role("link", name="Reviews").click()
    page.get_by_role("button", name="Review now").click()
    expect(page.get_by_text("Fixed by a person")).to_be_visible()
    expect(page.locator("#waiting")).to_have_text("1")


@pytest.mark.slow
def test_the_connect_page_turns_green_on_the_first_hook(site, sign_in):
    page = sign_in()
    page.get_by_role("link", name="Connect", exact=True).click()
    expect(page.get_by_text("selfimprove install claude-code")).to_be_visible()
    expect(page.locator(".connected")).to_have_count(0)
    hook(site, failed())
    expect(page.locator("#heard-claude-code .connected")).to_be_visible()
    expect(page.locator(".connected")).to_have_count(1)


@pytest.mark.slow
def test_a_teammate_narrows_goes_back_comments_and_copies(site, sign_in):
    for kind, context in (("error", "Walrus feed is late"), ("insight", "Walrus feed is cheap")):
        site.api().post("/learnings", {"type": kind, "context": context})
    page = sign_in(permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Learnings").click()
    rows = page.locator("tbody tr")
    page.locator("[name=type]").select_option("insight")
    expect(rows).to_have_count(1)
    page.keyboard.press("Tab")
    page.get_by_role("searchbox").fill("late")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.go_back()
    expect(rows).to_contain_text("is cheap")
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(page.locator("[name=type]")).to_have_value("insight")

    page.get_by_role("link", name="Walrus feed is cheap").click()
    page.locator(".similar").get_by_role("link", name="Walrus feed is late").click()
    page.get_by_label("Your comment").fill("Ask the keeper.")
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.locator("#comments article")).to_contain_text("Ask the keeper.")
    page.get_by_role("link", name="Copy as Markdown").click()
    expect(page.get_by_role("link", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("## Walrus feed is late\n")

    page.locator("summary.brand").click()
    page.get_by_role("link", name="Default", exact=True).click()
    expect(page).to_have_url(f"{site.url}/p/default/")


def test_the_api_reference_needs_no_other_host(site, sign_in):
    page = sign_in()
    page.goto(f"{site.url}/api/v1/docs")
    expect(page.get_by_text("Send Events")).to_be_visible()
