"""The product, installed outside the checkout. It downloads packages: `make test-install`."""

import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.support.installation import ROOT, Installation
from tests.support.transcripts import ClaudeSession


def wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_dashboard_and_its_worker(programs, tmp_path, source):
    pip, pins = programs / "pip", ROOT / "requirements.txt"
    subprocess.run([pip, "uninstall", "--yes", "selfimprove"], check=True)
    install = [pip, "install", "--no-compile", "--constraint", pins]
    subprocess.run([*install, source(tmp_path)], check=True)
    session = ClaudeSession()
    for name in "abc":
        session.call("Edit", {"file_path": name}, "String to replace not found", error=True)

    installation = Installation(tmp_path, [str(programs / "selfimprove")], migrated=False)
    with installation.serving() as server:
        server.run("scan", session.write(tmp_path / "s1.jsonl"))
        assert server.json("review")["fixed"] == 1
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        with browser.open(server.run("login-link").stdout.strip()) as inbox:
            assert b"To decide" in inbox.read()
        with browser.open(f"{server.url}/static/style.css") as stylesheet:
            assert b"--accent" in stylesheet.read()
        server.run("install", "openclaw")
        assert list(server.home.rglob("openclaw.plugin.json"))
        assert list(server.home.rglob("SKILL.md"))
