import pytest
from playwright.sync_api import expect

from tests.support import fake_secrets
from tests.support.team import failure


@pytest.mark.slow
def test_an_admin_edits_memory_in_place(site, sign_in):
    site.api().post("/memory", {"text": "Deploy from main"})
    page = sign_in()
    page.get_by_role("link", name="Memory").click()
    page.get_by_role("link", name="Edit").click()
    entry = page.locator("form.entry")
    entry.get_by_role("textbox").first.fill("Deploy from 主分支")
    expect(entry.locator(".counter")).to_have_text("15 of 500 characters")
    entry.get_by_role("button", name="Save").click()
    expect(page.locator("article.entry")).to_contain_text("Deploy from 主分支")
    assert page.url.endswith("/memory/")
    assert site.api().get("/memory")["items"][0]["text"] == "Deploy from 主分支"


@pytest.mark.slow
def test_an_owner_gets_a_password_by_link_and_answers_on_a_phone(site, sign_in):
    name, password = f"grace-{site.slug}", fake_secrets.noise(20)
    site.token("owner", name)
    sent = site.api("agent").post("/events", {"events": failure.build_batch(2)})
    site.run("review")
    admin = sign_in()
    admin.get_by_role("link", name="Settings").click()
    admin.get_by_role("button", name="Reset password").click()

    phone = sign_in(viewport={"width": 390, "height": 800}, has_touch=True)
    phone.context.clear_cookies()
    phone.goto(link := admin.locator("#secret").inner_text())
    for box in phone.get_by_label("New password").all():
        box.fill(password)
    phone.get_by_role("button", name="Save and sign in").tap()
    expect(phone.get_by_role("heading", name="Inbox")).to_be_visible()
    phone.context.clear_cookies()
    phone.goto(link)
    expect(phone.get_by_text("has been used")).to_be_visible()

    phone.goto(f"{site.url}/p/{site.slug}/escalations/{sent['results'][0]['learning']}/")
    phone.get_by_label("Username").fill(name)
    phone.get_by_label("Password").fill(password)
    phone.get_by_role("button", name="Sign in").tap()
    phone.get_by_label("Lesson").fill("Wait for the lock.")
    phone.get_by_role("button", name="Resolve", exact=True).tap()
    expect(phone.get_by_role("status")).to_be_in_viewport()
