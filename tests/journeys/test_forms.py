"""Typed text is never lost, and doing it twice does it once."""

import pytest
from playwright.sync_api import expect

from tests.erasure.test_files import copies
from tests.journeys.test_inbox import TITLES, is_open, press, questions  # noqa: F401
from tests.support.installation import POSTGRESQL

pytestmark = pytest.mark.slow


@pytest.mark.usefixtures("questions")
def test_a_typed_lesson_outlasts_moving_on_a_reload_an_undo_and_signing_in(site, sign_in):
    page = sign_in()
    lesson = page.get_by_label("Lesson", exact=True)
    lesson.fill("Look first.")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    is_open(page, TITLES[1])
    expect(lesson).to_have_value("")
    page.keyboard.press("k")
    expect(lesson).to_have_value("Look first.")
    page.reload()
    expect(lesson).to_have_value("Look first.")
    press(page, "Dismiss")
    is_open(page, TITLES[1])
    press(page, "Undo")
    expect(lesson).to_have_value("Look first.")

    here = page.url
    page.context.clear_cookies(name="selfimprove_session")
    press(page, "Resolve")
    page.wait_for_url("**/sign-in/**")
    page.goto(site.console("login-link"))
    page.goto(here)
    expect(lesson).to_have_value("Look first.")
    press(page, "Discard")
    page.reload()
    expect(lesson).to_have_value("")


@pytest.mark.usefixtures("questions")
def test_a_word_typed_outside_the_field_decides_nothing_and_quick_keys_lose_no_letter(sign_in):
    page = sign_in()
    page.keyboard.type("do not add sudo", delay=60)
    expect(page.get_by_role("alert")).to_contain_text("looked like typing")
    page.wait_for_timeout(1100)
    expect(page.locator("#waiting")).to_have_text("4")
    page.keyboard.type("deAsk first.")
    is_open(page, TITLES[1])
    expect(page.get_by_label("Lesson", exact=True)).to_have_value("Ask first.")


@pytest.mark.parametrize("javascript", [True, False], ids=["with htmx", "without JavaScript"])
@pytest.mark.usefixtures("questions")
def test_a_slow_double_click_decides_one(site, sign_in, javascript):
    page = sign_in(java_script_enabled=javascript)
    press(page, "Dismiss")  # so that the buttons stand where they will after the next
    is_open(page, TITLES[1])
    page.get_by_role("button", name="Dismiss").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(250)
    is_open(page, TITLES[2])
    assert len(site.api().get("/escalations")["items"]) == 2


def test_a_comment_is_kept_until_it_is_sent_and_a_reload_makes_no_second_token(site, sign_in):
    pk = site.api().post("/learnings", {"type": "error", "context": "Trouble"})["id"]
    page = sign_in()
    page.goto(f"{site.url}/p/{site.slug}/learnings/{pk}/")
    box = page.get_by_label("Your comment")
    box.fill("Seen it too.")
    page.reload()
    page.get_by_role("button", name="Comment", exact=True).dblclick()
    expect(page.locator("#comments article")).to_have_count(1)
    expect(box).to_have_value("")

    page.goto(f"{site.url}/p/{site.slug}/settings/")
    tokens = page.get_by_role("button", name="Revoke")
    before = tokens.count()
    press(page, "Make a token")
    secret = page.locator("#secret").inner_text()
    page.reload()
    expect(page.locator("#secret")).to_have_text(secret)
    expect(tokens).to_have_count(before + 1)


def test_a_double_click_erases_one_correction_from_the_files_and_undo_brings_it_back(site, sign_in):
    words = ["zqnarwhalqz", "zqwalrusqz"]
    events = [{"id": word[2], "type": "correction", "text": f"No, not {word}"} for word in words]
    site.api("agent").post("/events", {"events": events})
    page = sign_in()
    page.goto(f"{site.url}/p/{site.slug}/corrections/")
    page.locator(".detail").get_by_role("button", name="Erase").dblclick(delay=100)
    expect(page.locator(".detail blockquote")).to_contain_text(words[0])
    assert (copies(site, words[0]) > 0, copies(site, words[1])) == (not POSTGRESQL, 0)
    press(page, "Undo")
    expect(page.locator(".detail blockquote")).to_contain_text(words[1])
    expect(page.locator(".item")).to_have_count(2)
