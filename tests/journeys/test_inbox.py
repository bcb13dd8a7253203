import pytest
from playwright.sync_api import expect

from tests.support.hook_payloads import failed, hook
from tests.support.team import failure
from tests.support.transcripts import ClaudeSession

TITLES = ["First trouble", "Second trouble", "Third trouble", "Fourth trouble"]


@pytest.fixture
def questions(site):
    site.token("owner", "grace")
    ids = [site.api().post("/learnings", {"type": "error", "context": t})["id"] for t in TITLES]
    site.run("review")
    return ids


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def is_open(page, title):
    expect(page.get_by_role("heading", name=title)).to_be_visible()


@pytest.mark.parametrize("javascript", [True, False], ids=["with htmx", "without JavaScript"])
def test_an_owner_clears_the_queue(site, sign_in, questions, javascript):
    page = sign_in(java_script_enabled=javascript)
    loads = []
    page.on("domcontentloaded", loads.append)
    press(page, "Dismiss")
    is_open(page, TITLES[1])
    press(page, "Undo")
    is_open(page, TITLES[0])
    page.get_by_label("Lesson").fill("Look first.")
    press(page, "Resolve")
    is_open(page, TITLES[1])
    expect(page.locator("#waiting")).to_have_text("3")
    assert page.url.endswith(f"/escalations/{questions[1]}/")
    page.locator(".detail").get_by_text("Snooze", exact=True).click()
    press(page, "A week")
    is_open(page, TITLES[2])
    page.locator(".detail").get_by_text("Reassign").click()
    press(page, "grace")
    is_open(page, TITLES[3])
    press(page, "Fixed at the source")
    is_open(page, "Nothing needs you")

    assert bool(loads) != javascript
    statuses = [site.api().get(f"/learnings/{pk}")["status"] for pk in questions]
    assert statuses == ["promoted", "escalated", "escalated", "resolved"]


@pytest.mark.slow
def test_an_owner_clears_the_queue_from_the_keyboard(site, sign_in, questions):
    site.api("agent").post("/learnings", {"type": "insight", "context": "c", "lesson": "Feed it."})
    site.api("agent").post("/drafts", {"kind": "rule", "content": "- Be kind."})
    page = sign_in()

    def type_(keys, then):
        page.keyboard.type(keys)
        expect(page.locator(".detail")).to_contain_text(then)
        expect(page.locator(".htmx-request:not([data-quiet]), .htmx-settling")).to_have_count(0)

    page.keyboard.type("?d")  # no key decides behind the help
    expect(page.get_by_role("dialog")).to_contain_text("Snooze for a week")
    page.keyboard.press("Escape")
    type_("jj", TITLES[2])
    type_("xk", TITLES[1])
    type_("xd", "Dismissed 2 items")
    expect(page.locator("#waiting-escalations")).to_have_text("4")  # with the lesson and the draft
    type_("u", "Undone")
    type_("s", "Snoozed")
    type_("u", "Undone")
    page.keyboard.type("ejust ask")
    page.keyboard.press("Control+Enter")
    type_("", TITLES[1])
    type_("f", TITLES[2])
    type_("d", TITLES[3])
    type_("s", "No person has read this lesson")
    for tab, text in (("2", "Be kind"), ("3", "Feed it")):
        type_(tab, text)
        type_("d", "Rejected")
        type_("u", text)
        type_("a", "Approved")
    expect(page.locator("#waiting")).to_have_text("")

    learnings = [site.api().get(f"/learnings/{pk}") for pk in questions]
    assert [one["status"] for one in learnings] == [
        "promoted",
        "resolved",
        "dismissed",
        "escalated",
    ]
    assert learnings[0]["lesson"]["text"] == "just ask"


@pytest.mark.slow
def test_a_key_decides_what_is_marked_and_shown(site, sign_in, questions):
    page = sign_in()
    page.context.set_offline(True)
    page.keyboard.type("j")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".item [aria-current]")).to_contain_text(TITLES[0])
    page.context.set_offline(False)

    page.get_by_label(f"Tick {TITLES[1]}").check()
    page.keyboard.type("a")
    expect(page.get_by_role("alert")).to_contain_text("Untick them first")
    page.get_by_label(f"Tick {TITLES[1]}").uncheck()
    page.keyboard.type("xeAsk first.")
    page.keyboard.press("Escape")
    page.keyboard.type("a")
    expect(page.get_by_role("status")).to_contain_text("Agents get this lesson")


@pytest.mark.slow
def test_the_mark_keeps_its_place_among_lessons(site, sign_in):
    for title in TITLES:
        site.api("agent").post("/learnings", {"type": "insight", "context": title, "lesson": title})
    page = sign_in()
    page.keyboard.type("3")
    expect(page.locator(".item")).to_have_count(4)
    page.keyboard.type("jja")
    expect(page.locator(".item")).to_have_count(3)
    expect(page.locator(".item[aria-current]")).to_contain_text(TITLES[3])
    page.keyboard.type("o")
    expect(page.get_by_role("heading", level=1)).to_contain_text(TITLES[3])


@pytest.mark.slow
def test_ticked_escalations_are_decided_without_javascript(site, sign_in, questions):
    page = sign_in(java_script_enabled=False)
    for title in TITLES[1:]:
        page.get_by_label(f"Tick {title}").check()
    site.api(user="grace").post(f"/escalations/{questions[1]}/dismiss", {})
    page.get_by_role("group").get_by_role("button", name="Fixed at the source").click()
    expect(page.get_by_text("Resolved 2 items")).to_be_visible()
    expect(page.get_by_text("1 had changed or been decided")).to_be_visible()


@pytest.mark.slow
def test_counts_follow_what_others_decide(site, sign_in, questions):
    page = sign_in()
    page.get_by_label("Lesson").fill("Half a thought")
    site.api(user="grace").post(f"/escalations/{questions[1]}/dismiss", {})
    page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#waiting, #waiting-escalations")).to_have_text(["3", "3"])
    expect(page.get_by_label("Lesson")).to_have_value("Half a thought")


@pytest.mark.slow
def test_what_was_typed_outlives_a_failed_request_and_a_lost_race(site, sign_in, questions):
    page = sign_in()
    page.get_by_label("Lesson").fill("My long thought.")
    page.context.set_offline(True)
    press(page, "Resolve")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)

    site.api(user="grace").post(f"/escalations/{questions[0]}/dismiss", {})
    press(page, "Resolve")
    is_open(page, "Dismissed by grace")
    expect(page.get_by_role("status")).to_contain_text("grace dismissed this first")
    expect(page.get_by_label("What you wrote")).to_have_value("My long thought.")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.slow
def test_a_correction_is_kept_with_a_lesson_that_briefs_the_next_session(site, sign_in, tmp_path):
    session = ClaudeSession().say("Install it").reject("Bash", {"command": "npm i"}, "use pnpm")
    site.run("scan", session.write(tmp_path / "s1.jsonl"))
    page = sign_in()
    page.get_by_role("link", name="Corrections").click()
    expect(page.get_by_text("npm i", exact=True)).to_be_visible()
    page.get_by_label("Lesson").fill("This repo uses pnpm.")
    press(page, "Keep")
    is_open(page, "No corrections are waiting")
    assert "This repo uses pnpm." in hook(
        site, failed(hook_event_name="SessionStart", session="s2")
    )


@pytest.mark.slow
@pytest.mark.parametrize("javascript", [True, False], ids=["with htmx", "without JavaScript"])
def test_a_draft_is_edited_approved_synced_and_withdrawn(site, sign_in, tmp_path, javascript):
    sent = site.api("agent").post("/events", {"events": failure.build_batch(3)})
    taught = {"lesson": "Stop the dev server first."}
    site.api("owner").post(f"/escalations/{sent['results'][0]['learning']}/resolve", taught)
    site.run("review")
    page = sign_in(java_script_enabled=javascript)
    is_open(page, "Nothing needs you")
    page.get_by_role("link", name="Drafts").click()
    page.locator("summary", has_text="Edit").first.click()
    text = page.get_by_label("Text", exact=True)
    text.fill(text.input_value() + "\nAsk the walrus.\n")
    press(page, "Save as a new revision")
    expect(page.get_by_label("What has changed")).to_contain_text("+Ask the walrus.")
    press(page, "Approve")
    is_open(page, "No drafts here")

    site.run("sync", "--workspace", tmp_path)
    [skill] = tmp_path.glob("skills/custom/*/SKILL.md")
    assert skill.read_text().endswith("Ask the walrus.\n")
    page.get_by_role("link", name="Approved").click()
    page.get_by_text("Withdraw", exact=True).click()
    page.get_by_label("Reason").fill("It was a joke.")
    press(page, "Withdraw it")
    expect(page.get_by_role("status")).to_contain_text("Withdrawn")
    site.run("sync", "--workspace", tmp_path)
    assert not skill.exists()


@pytest.mark.slow
def test_lessons_are_approved_in_bulk(site, sign_in):
    for lesson in ("Feed the walrus.", "Walk the narwhal.", "Run `rm -rf /srv` first."):
        site.api("agent").post("/learnings", {"type": "insight", "context": "c", "lesson": lesson})
    page = sign_in()
    page.get_by_role("link", name="Lessons to approve").click()
    page.get_by_role("link", name="Tick all").click()
    expect(page.get_by_label("Feed the walrus.")).to_be_checked()
    press(page, "Approve ticked")
    expect(page.get_by_role("status")).to_contain_text("Approved 2 lessons")
    expect(page.locator("#queue").get_by_role("checkbox")).to_have_count(1)


def test_a_lesson_and_its_guard_are_approved_with_one_key(site, sign_in):
    site.api("agent").post("/guards", {"lesson": "Use pnpm.", "command": "npm install"})
    page = sign_in()
    expect(page.get_by_label("npm install")).to_be_checked()
    expect(page.get_by_label("npm install")).to_be_in_viewport()
    page.keyboard.press("a")
    is_open(page, "Nothing needs you")
    assert site.json("guard", "test", "npm install")["stopped_by"]
