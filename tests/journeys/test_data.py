"""The Data tab, in a browser with no JavaScript."""

import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_an_admin_adds_a_term_purges_a_secret_and_deletes_the_project(site, sign_in):
    api, secret = site.api("admin"), "walrus-tusk-lantern"  # nothing gives it away
    page = sign_in(java_script_enabled=False)
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Data", exact=True).click()

    page.get_by_label("Redaction terms").fill("Acme Corp\nproject-nimbus")
    page.get_by_role("button", name="Save terms").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    learning = api.post("/learnings", {"type": "error", "context": f"ACME corp saw {secret}"})
    assert learning["title"] == f"[REDACTED] saw {secret}"

    page.get_by_label("Secret", exact=True).fill(secret)
    page.get_by_role("button", name="Purge").click()
    expect(page.get_by_role("status")).to_contain_text("learnings (1)")
    assert secret not in page.url + page.content()
    assert api.get(f"/learnings/{learning['id']}")["title"] == "[REDACTED] saw [REDACTED]"

    page.get_by_label(f"Type {site.slug} to confirm").fill(site.slug)
    page.get_by_role("button", name="Delete the project").click()
    expect(page.get_by_text(f"Deleted the project {site.slug}")).to_be_visible()
    assert page.request.get(f"{site.url}/p/{site.slug}/").status == 404
