import pytest
from playwright.sync_api import expect

from tests.support.evolution import BROKEN, CHECK, MENDED, REPAIRING, Repo


@pytest.mark.slow
def test_a_failing_test_is_repaired_approved_in_the_browser_and_committed_by_sync(site, sign_in):
    repo = Repo(site.home / "sums", site.env)
    repo.leave_work_uncommitted()
    uncommitted = repo.git("status", "--porcelain")
    site.run("evolve", "setup", "--agent", REPAIRING, "--check", CHECK, cwd=repo.folder)
    site.run("evolve", cwd=repo.folder)
    site.run("sync", "--yes", cwd=repo.folder)
    assert repo.read("sums.sh") == BROKEN

    page = sign_in()
    page.get_by_role("link", name="Reviews").click()
    page.get_by_role("link", name="Cycles").click()
    expect(page.get_by_role("heading", name="Cycle #0001: repair")).to_be_visible()
    page.get_by_role("link", name="add-with-a-plus-sign").click()
    expect(page.get_by_label("What has changed")).to_contain_text(f"+{MENDED}")
    expect(page.get_by_text("1 passed")).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("applies it as a commit")).to_be_visible()

    assert "it needs a yes" in site.run("sync", cwd=repo.folder).stdout
    done = site.run("sync", cwd=repo.folder, stdin="y\n")
    assert (f"+{MENDED}" in done.stderr, "Applied patch" in done.stdout) == (True, True)
    assert repo.git("log", "--format=%s") == "Add with a plus sign\nWork"
    assert (repo.read("sums.sh"), repo.git("status", "--porcelain")) == (MENDED, uncommitted)
