"""Take the manual's pictures again: `python -m tests.tools.tutorial`. It needs Chromium."""

import json
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.journeys.conftest import CHROMIUM
from tests.support.hook_payloads import payload, repository
from tests.support.installation import ROOT, Installation
from tests.tools.tutorial import history

MISTAKE = "gh pr view --json merged"


def take_pictures(server, page):
    repo = repository(server, server.home / "shop", "https://github.com/acme/shop.git")
    history.write(server.home / ".claude" / "projects" / "shop", repo)
    server.run("project", "zone", "default", "UTC")
    server.run("scan")
    server.run("review")
    page.goto(server.run("login-link").stdout.strip())
    page.screenshot(path=ROOT / "docs" / "inbox.png")

    page.locator("[data-key=a]").first.click()
    page.get_by_role("button", name="Undo").wait_for()
    call = {"tool_name": "Bash", "tool_input": {"command": MISTAKE}, "tool_use_id": "toolu_1"}
    for event, fields in (("SessionStart", {}), ("PreToolUse", call), ("UserPromptSubmit", {})):
        server.run("hook", stdin=json.dumps(payload(event, cwd=repo, **fields)))
    server.run("guard", "list")  # which sends the stop's record, if that still waits
    page.goto(f"{server.url}/p/default/guards/")
    page.set_viewport_size({"width": 1280, "height": 520})
    page.screenshot(path=ROOT / "docs" / "guards.png")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        Installation(Path(scratch), postgresql=None).serving() as installation,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        size = {"width": 1280, "height": 800}
        take_pictures(installation, browser.new_page(viewport=size, timezone_id="UTC"))
