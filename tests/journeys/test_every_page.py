"""Every page, in the browser. SELFIMPROVE_TEST_SCREENSHOTS names a folder for their pictures."""

import os
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from selfimprove.client.api import Server
from tests.support import crawling

AWKWARD = f"部署之前先备份数据库 <b>배포</b> --output=/srv/{'long' * 40}"
# Only these rules depend on the theme or the width.
OF_THE_LOOK = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
LOOKS = [("light", 1280, {}), ("dark", 390, {"runOnly": OF_THE_LOOK})]
SERIOUS = """async options => (await axe.run({...options, resultTypes: ["violations"]})).violations
    .filter(one => ["serious", "critical"].includes(one.impact))
    .map(one => `${one.id}: ${one.nodes[0].html.slice(0, 200)}`)"""
SCREENSHOTS = os.environ.get("SELFIMPROVE_TEST_SCREENSHOTS")


def caller(site, token):
    server = Server(site.url, token)
    return SimpleNamespace(
        post=lambda route, **body: server.post(route, body),
        expect=lambda status, method, route, body: server.post(route, body),
    )


def faults_of(page, name):
    page.evaluate(AXE_SCRIPT)
    faults = []
    for theme, width, options in LOOKS:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        faults += page.evaluate(SERIOUS, options)
        if page.evaluate("() => document.documentElement.scrollWidth") > width:
            faults.append(f"It scrolls sideways at {width} px.")
        if SCREENSHOTS:
            file = re.sub(r"\W+", "-", f"{theme} {name}")
            page.screenshot(path=Path(SCREENSHOTS, f"{file}.png"), full_page=True)
    return faults


@pytest.mark.slow
def test_each_is_accessible_and_fits(site, sign_in):
    slug = site.json("demo")["project"]
    owner, agent = (
        site.console("token", "create", "--project", slug, "--role", role)
        for role in ("owner", "agent")
    )
    crawling.furnish(caller(site, owner), caller(site, agent), AWKWARD)
    site.run("review", env={"SELFIMPROVE_TOKEN": owner})
    page, faults = sign_in(), {}

    def links_on(path):
        page.goto(site.url + path)
        faults[path] = faults_of(page, path)
        links = page.locator(f"a[href^='/p/{slug}/']")
        return links.evaluate_all("links => links.map(link => link.pathname)")

    starts = [f"/p/{slug}/", f"/p/{slug}/schedules/jobs/"]  # only a long list links to the second
    assert crawling.crawl(starts, links_on) >= crawling.project_pages()
    for path in (f"/p/{site.slug}/", "/password/", "/sign-in/", "/password/MQ/spent/"):
        links_on(path)
    page.evaluate("() => document.querySelector('img').removeAttribute('alt')")
    assert faults_of(page, "broken on purpose")[0].startswith("image-alt")
    page.goto(f"{site.url}/p/{slug}/")
    page.get_by_role("button", name="Remove the example").click()

    assert {path: found for path, found in faults.items() if found} == {}
