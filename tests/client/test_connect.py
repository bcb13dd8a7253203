import json

import pytest

from selfimprove.client import connection
from tests.support import bad_servers
from tests.support.hook_payloads import LESSON, hook, payload, teach
from tests.support.installation import Installation, Site, wait_until
from tests.support.settings_files import write


@pytest.fixture
def laptop(tmp_path):
    """What makes a command run as on a second machine, which knows no server."""
    return {"SELFIMPROVE_HOME": str(tmp_path / "laptop")}


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "laptop" / "client.json"


@pytest.mark.parametrize("way", ["option", "variable", "stdin"])
def test_a_second_machine_joins_without_a_terminal(site, laptop, saved, way):
    teach(site)
    token = site.token("agent", "ada")
    done = site.run(
        "connect",
        f"{site.url}/",
        *(["--token", token] if way == "option" else []),
        env=laptop | ({"SELFIMPROVE_TOKEN": token} if way == "variable" else {}),
        stdin=f" {token}\r\n" if way == "stdin" else "",
    )
    assert ("as ada (agent)" in done.stdout, done.stderr) == (True, "")
    assert token not in done.stdout
    assert saved.stat().st_mode & 0o077 == 0
    assert LESSON in site.run("recall", "database is locked", env=laptop).stdout


def test_the_address_of_the_api_serves_as_that_of_the_server(site, laptop, saved):
    env = laptop | {"SELFIMPROVE_URL": f"{site.url}/api/v1"}
    done = site.run("connect", f"{site.url}/api/v1/", "--token", site.token("agent"), env=env)
    assert (done.stderr, json.loads(saved.read_text())["url"]) == ("", site.url)
    assert site.json("recall", "anything", env=env)["lessons"] == []


def test_a_token_that_is_refused_replaces_nothing(site):
    before = (site.data / "client.json").read_bytes()
    done = site.run("connect", site.url, "--token", site.token("agent")[:-1], check=False)
    assert (done.returncode, "Nothing was saved" in done.stderr) == (1, True)
    assert "selfimprove token create" in done.stderr
    assert (site.data / "client.json").read_bytes() == before


def test_with_no_token_it_says_where_to_get_one(site, laptop):
    done = site.run("connect", site.url, stdin="", env=laptop, check=False)
    assert (done.returncode, "No token was given. Make an agent token" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (bad_servers.stopped, "Is `selfimprove serve` running there?"),
        (lambda: bad_servers.answering(200, b"<h1>Welcome</h1>"), "Check the address"),
        (lambda: bad_servers.answering(200, b'{"user": 1}'), "is not a selfimprove server"),
        (lambda: bad_servers.answering(404, b'{"detail": "No."}'), "Check the address"),
    ],
    ids=["stopped", "a web site", "another API", "a wrong path"],
)
def test_an_address_that_is_not_our_servers_is_not_saved(machine, laptop, saved, other, message):
    with other() as server:
        url = server.env["SELFIMPROVE_URL"]
        done = machine.run("connect", url, "--token", "any", env=laptop, check=False)
    assert (done.returncode, message in done.stderr, saved.exists()) == (1, True, False)


def test_an_address_needs_its_scheme(site):
    done = site.run("connect", site.url.removeprefix("http://"), "--token", "any", check=False)
    assert (done.returncode, "must start with http://" in done.stderr) == (1, True)


def test_joining_keeps_exclusions_and_never_overwrites_a_damaged_config(site, laptop, saved):
    join = ["connect", site.url, "--token", site.token("agent")]
    write(saved, '{"excluded": ["/clients/acme"')
    assert str(saved) in site.run(*join, env=laptop, check=False).stderr

    write(saved, saved.read_text() + "]}")
    site.run(*join, env=laptop)
    assert json.loads(saved.read_text())["excluded"] == ["/clients/acme"]


@pytest.mark.parametrize(
    ("role", "warning"), [("viewer", "cannot capture"), ("owner", "approve their own lessons")]
)
def test_a_token_of_another_role_draws_a_warning(site, role, warning):
    assert warning in site.run("connect", site.url, "--token", site.token(role)).stderr


def test_a_variable_that_would_override_the_new_settings_is_pointed_out(site):
    stale = {"SELFIMPROVE_TOKEN": "stale"}
    done = site.run("connect", site.url, "--token", site.token("agent"), env=stale)
    assert "SELFIMPROVE_TOKEN is set to something else" in done.stderr


@pytest.mark.parametrize(
    ("url", "exposed"),
    [
        ("http://tracker.example.com", True),
        ("http://192.0.2.7:8000", True),
        ("https://tracker.example.com", False),
        ("http://localhost:8000", False),
        ("http://[::1]:8000", False),
    ],
)
def test_plain_http_is_an_exposure_only_beyond_this_machine(url, exposed):
    assert bool(connection.exposure(url)) == exposed


@pytest.mark.slow
def test_a_second_projects_command_moves_the_servers_machine_to_it(tmp_path):
    with Installation(tmp_path).serving("--web-only") as server:
        server.run("project", "create", "second")
        assert "feeds the project default" in server.run("install", "codex").stdout
        command = ("install", "codex", "--project")
        assert "no project typo" in server.run(*command, "typo", check=False).stderr
        said = server.run(*command, "second", "--dry-run").stdout
        assert "would feed second" in said
        said = server.run(*command, "second").stdout
        assert "now feeds second, and no longer default" in said
        assert "feeds the project second" in said
        assert "now feeds" not in server.run(*command, "second").stdout


@pytest.mark.slow
def test_another_machine_moves_only_with_a_token_of_that_project(site, shared_server, tmp_path):
    other = Site(tmp_path, *shared_server)
    command = ("install", "codex", "--project", other.slug)
    assert "has no token of" in site.run(*command, check=False).stderr
    assert "not of" in site.run(*command, stdin=site.token("agent"), check=False).stderr
    assert not (site.home / ".codex").exists()
    said = site.run(*command, stdin=other.token("agent")).stdout
    assert f"feeds the project {other.slug}" in said


def test_connect_turns_green_at_any_hook_and_not_for_a_revoked_token(site):
    def shell(code):
        return site.console("manage", "shell", "--verbosity=0", "-c", code)

    def green():
        return shell(
            "from django.test import Client\n"
            "browser = Client(headers={'Host': 'localhost'})\n"
            "admin = User.objects.get(username='admin')\n"
            "browser.force_login(admin, 'django.contrib.auth.backends.ModelBackend')\n"
            f"page = browser.get('/p/{site.slug}/connect/').text\n"
            f"assert 'install codex --project {site.slug}' in page\n"
            "print(page.count('label connected'))"
        )

    site.api("agent").get("/me")
    assert green() == "0"
    hook(site, payload("SessionStart"))
    wait_until(lambda: green() == "1")
    tokens = f"Token.objects.filter(member__project__slug='{site.slug}')"
    shell(f"{tokens}.update(revoked_at='2026-01-01T00:00Z')")
    assert green() == "0"
