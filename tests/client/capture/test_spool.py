import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from selfimprove.client.api import Server
from selfimprove.client.capture import spool
from selfimprove.core import limits
from tests.support import bad_servers, fake_secrets
from tests.support.hook_payloads import (
    LOCKED,
    ask_client,
    counts,
    failed,
    hook,
    payload,
    repository,
    spooled,
)


@pytest.fixture
def fill(site, monkeypatch):
    monkeypatch.setenv("SELFIMPROVE_HOME", str(site.data))

    def fill(numbers, token=""):
        for number in numbers:
            event = {"id": f"e{number}", "type": "error", "output": LOCKED, "repo": ""}
            spool.put(event, cwd="/work/api", token=token)

    return fill


@pytest.mark.slow
def test_events_wait_out_every_kind_of_outage_and_arrive_once(site):
    outages = [
        bad_servers.silent,
        bad_servers.dripping,
        bad_servers.stopped,
        lambda: bad_servers.answering(500, b"<html>Internal Server Error</html>"),
        lambda: bad_servers.answering(200, b"{}"),
    ]
    for number, outage in enumerate(outages):
        with outage() as server:  # which lets go of the connection only after the hook has ended
            assert hook(site, failed(f"toolu_{number}"), env=server.env) is None
    assert ask_client(site, "capture.spool", "count()") == 5

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: hook(site, payload("SessionStart")), range(3)))
    site.run("scan")
    assert counts(site) == [5]
    assert spooled(site) == []


def test_the_spool_is_private_and_holds_no_secret(site, tmp_path):
    secrets = [fake_secrets.github_token(seed) for seed in range(3)] + [fake_secrets.password()]
    in_command, in_output, across_the_cut, in_remote = secrets
    repo = repository(site, tmp_path / "api", f"https://ada:{in_remote}@example.com/acme/api.git")
    start = f"the password field is required\n{in_output}\n".ljust(limits.OUTPUT_LENGTH // 2 - 35)
    output = f"{start} {across_the_cut} {'more ' * limits.OUTPUT_LENGTH}"
    with bad_servers.stopped() as server:
        hook(site, failed(command=f"deploy {in_command}", output=output, cwd=repo), env=server.env)

    [entry] = spooled(site)
    assert "the password field is required" in entry.read_text()
    everything = "".join(path.read_text() for path in site.data.rglob("*") if path.is_file())
    assert not [secret for secret in secrets if secret[:12] in everything]
    assert [path.stat().st_mode & 0o077 for path in (entry, entry.parent, site.data)] == [0, 0, 0]


def test_a_full_spool_drops_its_oldest_events(site, fill, monkeypatch):
    monkeypatch.setattr(limits, "SPOOL_EVENTS", 3)
    fill(range(5))
    ids = [json.loads(entry.read_text())["event"]["id"] for entry in spooled(site)]
    assert ids == ["e2", "e3", "e4"]
    assert "dropped its oldest: 2" in site.run("doctor").stdout
    assert "had dropped 2 events" in site.run("scan").stderr
    assert "dropped" not in site.run("doctor").stdout


def test_a_hook_drains_a_few_and_a_scan_drains_all(site, fill):
    total = limits.HOOK_DRAIN_EVENTS + 5
    fill(range(total))
    with bad_servers.tap(site) as tap:
        hook(site, payload("SessionStart"), env=tap.env)
    assert [len(batch) for batch in tap.batches()] == [limits.HOOK_DRAIN_EVENTS]

    site.run("scan")
    assert (counts(site), spooled(site)) == ([total], [])


def test_a_damaged_entry_spoils_no_other(site, fill):
    fill(range(2))
    spooled(site)[0].write_text('{"cwd": "/wo')
    assert site.json("scan")["drained"] == 1
    assert spooled(site) == []


def test_events_of_a_working_token_are_not_sent_with_another(site, fill):
    first, second = (Server(site.url, site.token("agent", user)) for user in ("ada", "grace"))
    spool.drain(first)
    fill([1], token=first.token)
    assert spool.drain(second).new == 0
    assert spool.drain(first).new == 1


def test_events_of_a_replaced_token_go_with_its_persons_next_one(site, fill):
    create = ("token", "create", "--project", site.slug, "--role", "agent", "--user", "ada")
    old, new = (Server(site.url, site.console(*create)) for _ in range(2))
    spool.drain(old)
    fill([1], token=old.token)
    assert "waiting for another token: 1" in site.run("doctor").stdout
    doctor = site.run("doctor", env={"SELFIMPROVE_TOKEN": new.token})
    assert "waiting to be sent: 1" in doctor.stdout
    assert spool.drain(new).new == 1
