"""The deployment that the docs describe, with this test as the proxy."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from tests.support.installation import ROOT, Installation

PAGE = (ROOT / "docs" / "run-a-server.md").read_text()
DOCUMENTED = dict(re.findall(r"^(SELFIMPROVE_P\w+)=(.+)$", PAGE, re.MULTILINE))
PUBLIC = DOCUMENTED["SELFIMPROVE_PUBLIC_URL"]
VISITOR = "203.0.113.7"
FORWARDED = {
    "Host": urlsplit(PUBLIC).netloc,
    "X-Forwarded-For": VISITOR,
    "X-Forwarded-Proto": "https",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("deployment"))
    installation.env |= DOCUMENTED
    with installation.serving("--web-only"):
        yield installation


def ask(server, path, headers, form=None):
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        response = connection.getresponse()
        response.read()
        return response


@pytest.mark.slow
def test_plain_http_is_left_only_to_the_api_and_the_health_check(server):
    assert ask(server, "/sign-in/", {}).headers["Location"] == f"{PUBLIC}/sign-in/"
    assert [ask(server, path, {}).status for path in ("/healthz", "/api/v1/me")] == [200, 401]
    assert "max-age" in ask(server, "/sign-in/", FORWARDED).headers["Strict-Transport-Security"]


@pytest.mark.slow
def test_django_finds_no_issue_and_a_failed_sign_in_counts_against_the_visitor(server):
    cookie = ask(server, "/sign-in/", FORWARDED).headers["Set-Cookie"].partition(";")[0]
    headers = {"Cookie": cookie, "Origin": PUBLIC}
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    form = {"username": "admin", "password": "wrong", "csrfmiddlewaretoken": cookie.split("=")[1]}
    assert ask(server, "/sign-in/", FORWARDED | headers, form).status == 200
    with server.console() as console:
        assert "no issues (0 silenced)" in console("manage", "check", "--deploy")
        [attempt] = json.loads(console("manage", "dumpdata", "axes.AccessAttempt"))
    assert attempt["fields"]["ip_address"] == VISITOR


def test_web_only_and_worker_only_exclude_each_other(machine):
    done = machine.run("serve", "--web-only", "--worker-only", check=False)
    assert (done.returncode, "With neither" in done.stderr) == (2, True)
