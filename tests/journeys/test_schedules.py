import pytest
from playwright.sync_api import expect

from tests.support.installation import wait_until


@pytest.mark.slow
def test_a_reminder_is_set_fires_and_is_read_and_another_is_cancelled(site, sign_in):
    page = sign_in()
    page.goto(f"{site.url}/p/{site.slug}/schedules/")
    for purpose, when in [("Call Ada", "now"), ("Renew the domain", "tomorrow 9am")]:
        page.get_by_text("New job").click()
        page.get_by_label("When").fill(when)
        page.get_by_label("Purpose").fill(purpose)
        page.get_by_role("button", name="Set the job").click()
        expect(page.get_by_role("status")).to_contain_text("Set for")
    expect(page.locator("#active")).to_contain_text("tomorrow at 09:00")

    wait_until(lambda: site.api().get("/crons", status="completed")["count"])
    page.get_by_role("button", name="Cancel Renew the domain").click()
    expect(page.locator("#unread")).to_contain_text("Call Ada")
    page.get_by_role("button", name="Mark as read").click()
    expect(page.locator("#unread")).to_have_count(0)
    expect(page.locator("#history .label")).to_have_text(["Cancelled", "Done"])
